"""SQLite drops a table's triggers when a migration rebuilds it. Such a migration must install them again."""

from typing import Any

from django.db import migrations

from finaudit.query_hints import describe_table

_ADD = "INSERT INTO entity_search (rowid, folded) VALUES (NEW.id, NEW.folded);"
_REMOVE = "INSERT INTO entity_search (entity_search, rowid, folded) VALUES ('delete', OLD.id, OLD.folded);"
_STATEMENTS = {
    "sqlite": [
        """CREATE VIRTUAL TABLE entity_search USING fts5(folded, content=portfolios_entity, content_rowid=id,
        tokenize='trigram case_sensitive 1', detail=none, columnsize=0)""",
        f"CREATE TRIGGER search_insert AFTER INSERT ON portfolios_entity BEGIN {_ADD} END",
        f"CREATE TRIGGER search_delete AFTER DELETE ON portfolios_entity BEGIN {_REMOVE} END",
        f"CREATE TRIGGER search_update AFTER UPDATE OF folded ON portfolios_entity BEGIN {_REMOVE} {_ADD} END",
    ],
    "postgresql": [
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        # Every search reads the whole list of pending entries, so it is kept short.
        """CREATE INDEX entity_search ON portfolios_entity USING gin (folded gin_trgm_ops)
        WITH (gin_pending_list_limit = 512)""",
    ],
}


def install(apps: Any, schema_editor: Any) -> None:
    for statement in _STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)
    for table in ("portfolios_entity", "portfolios_observation"):
        describe_table(schema_editor, table, {"portfolio_id": 2, "added_in": 10})


class Migration(migrations.Migration):
    dependencies = [("portfolios", "0001_initial")]
    operations = [migrations.RunPython(install)]

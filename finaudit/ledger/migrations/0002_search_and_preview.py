"""SQLite drops a table's triggers when a migration rebuilds it. Such a migration must install them again."""

from typing import Any

from django.db import migrations, models

_ADD = "INSERT INTO entry_search (rowid, folded) VALUES (NEW.id, NEW.folded);"
_REMOVE = "INSERT INTO entry_search (entry_search, rowid, folded) VALUES ('delete', OLD.id, OLD.folded);"
_STATEMENTS = {
    "sqlite": [
        """CREATE VIRTUAL TABLE entry_search USING fts5(folded, content=ledger_entrytext, content_rowid=id,
        tokenize='trigram case_sensitive 1', detail=none, columnsize=0)""",
        "INSERT INTO entry_search (entry_search) VALUES ('rebuild')",
        f"CREATE TRIGGER entry_search_insert AFTER INSERT ON ledger_entrytext BEGIN {_ADD} END",
        f"CREATE TRIGGER entry_search_delete AFTER DELETE ON ledger_entrytext BEGIN {_REMOVE} END",
    ],
    "postgresql": [
        """CREATE INDEX entry_search ON ledger_entrytext USING gin (folded gin_trgm_ops)
        WITH (gin_pending_list_limit = 512)""",
    ],
}


def index_texts(apps: Any, schema_editor: Any) -> None:
    for statement in _STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_initial"), ("portfolios", "0002_search")]
    operations = [
        migrations.AddField("ledger", "preview_json", models.JSONField(null=True)),
        migrations.RunPython(index_texts),
    ]

"""The database triggers that keep the trail append-only.

SQLite drops a table's triggers whenever a migration rebuilds it. Such a migration must call `install` again,
and then `allow_erasure`.
"""

from typing import Any

from django.db import connection

_SQLITE_REFUSAL = "BEGIN SELECT RAISE(ABORT, 'The trail is append-only.'); END"
_POSTGRESQL_REFUSAL = "FOR EACH STATEMENT EXECUTE FUNCTION trail_refuse()"
_POSTGRESQL_FUNCTION = """
    CREATE OR REPLACE FUNCTION trail_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN RAISE EXCEPTION 'The trail is append-only.' USING ERRCODE = 'integrity_constraint_violation'; END $$
"""
TRIGGERS = {
    "sqlite": {
        "trail_no_update": f"BEFORE UPDATE ON trail_event {_SQLITE_REFUSAL}",
        "trail_no_delete": f"BEFORE DELETE ON trail_event {_SQLITE_REFUSAL}",
        # INSERT OR REPLACE removes a row without firing the delete trigger.
        "trail_no_replace": "BEFORE INSERT ON trail_event WHEN EXISTS"
        f" (SELECT 1 FROM trail_event WHERE number = NEW.number OR rowid = NEW.rowid) {_SQLITE_REFUSAL}",
    },
    "postgresql": {
        "trail_no_update": f"BEFORE UPDATE ON trail_event {_POSTGRESQL_REFUSAL}",
        "trail_no_delete": f"BEFORE DELETE ON trail_event {_POSTGRESQL_REFUSAL}",
        "trail_no_truncate": f"BEFORE TRUNCATE ON trail_event {_POSTGRESQL_REFUSAL}",
    },
}
_INSTALLED = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": "SELECT tgname FROM pg_trigger WHERE tgenabled <> 'D'",
}


def install(apps: Any, schema_editor: Any) -> None:
    vendor = schema_editor.connection.vendor
    if vendor == "postgresql":
        schema_editor.execute(_POSTGRESQL_FUNCTION)
    for name, definition in TRIGGERS[vendor].items():
        schema_editor.execute(f"CREATE TRIGGER {name} {definition}")


def allow_erasure(apps: Any, schema_editor: Any) -> None:
    """Let through the one update that names a later erasure and keeps the event's place in the chain."""
    kept = " AND ".join(f"NEW.{name} = OLD.{name}" for name in ("number", "at", "user_name", "hash"))
    erases = f"coalesce(NEW.erased_in, 0) > coalesce(OLD.erased_in, OLD.number) AND {kept}"
    postgresql = schema_editor.connection.vendor == "postgresql"
    schema_editor.execute("DROP TRIGGER trail_no_update" + " ON trail_event" * postgresql)
    schema_editor.execute(
        f"CREATE TRIGGER trail_no_update BEFORE UPDATE ON trail_event FOR EACH ROW WHEN (NOT ({erases})) "
        + ("EXECUTE FUNCTION trail_refuse()" if postgresql else _SQLITE_REFUSAL)
    )


def missing_triggers() -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(_INSTALLED[connection.vendor])
        installed = {name for (name,) in cursor.fetchall()}
    return [name for name in TRIGGERS[connection.vendor] if name not in installed]

from typing import Any

from django.db import migrations


def drop_search(apps: Any, editor: Any) -> None:
    """PostgreSQL's index goes with its table. SQLite's is a table of its own."""
    if editor.connection.vendor == "sqlite":
        for name in ("TRIGGER entry_search_insert", "TRIGGER entry_search_delete", "TABLE entry_search"):
            editor.execute(f"DROP {name}")


class Migration(migrations.Migration):
    dependencies = [("ledger", "0008_lines_into_files")]

    operations = [
        migrations.RunPython(drop_search),
        migrations.DeleteModel("EntryText"),
        migrations.DeleteModel("Hit"),
        migrations.DeleteModel("Line"),
    ]

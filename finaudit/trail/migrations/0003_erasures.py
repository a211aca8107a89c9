from typing import Any

from django.db import migrations, models

from finaudit.trail.triggers import allow_erasure, install


def renew_triggers(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "sqlite":  # which has rebuilt the table
        install(apps, schema_editor)
    allow_erasure(apps, schema_editor)


class Migration(migrations.Migration):
    dependencies = [("trail", "0002_triggers")]
    operations = [
        migrations.AddField(
            "event",
            "erased_in",
            models.BigIntegerField(null=True, help_text="The last event that erased some of its text."),
        ),
        migrations.AddField(
            "event", "erasure_proof", models.CharField(max_length=64, db_default="", default="")
        ),
        migrations.AlterField(
            "event",
            "portfolio",
            models.ForeignKey(
                "portfolios.portfolio",
                models.DO_NOTHING,
                null=True,
                related_name="events",
                db_index=False,
                db_constraint=False,
            ),
        ),
        migrations.RunPython(renew_triggers),
    ]

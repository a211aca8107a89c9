from typing import Any

from django.db import migrations, models


def name_columns(apps: Any, schema_editor: Any) -> None:
    rankings = apps.get_model("risk", "Ranking").objects
    for pk, has_losses, summary in list(rankings.values_list("pk", "has_losses", "run__summary")):
        facts = summary["facts"] or {}
        has = {
            "expected_loss": has_losses,
            "predicted": facts.get("numeric"),
            "classes": facts.get("classes"),
        }
        rankings.filter(pk=pk).update(model_columns=["score", "band", "reasons", *filter(has.get, has)])


class Migration(migrations.Migration):
    dependencies = [("risk", "0004_covering_indexes")]
    operations = [
        migrations.AddField(
            "ranking",
            "model_columns",
            models.JSONField(default=list, help_text="The names of the columns that its model gave."),
        ),
        migrations.RemoveField("ranking", "has_changes"),
        migrations.RunPython(name_columns),
    ]

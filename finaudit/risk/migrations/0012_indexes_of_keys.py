from typing import Any

from django.db import migrations, models

from finaudit.query_hints import describe_table


def describe(apps: Any, schema_editor: Any) -> None:
    describe_table(schema_editor, "risk_score", {"ranking_id": 2, "period_end": 2, "industry": 20})


class Migration(migrations.Migration):
    dependencies = [("risk", "0011_keys_and_rulers")]
    operations = [
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                fields=["entity", "ranking", "is_listed", "period_end", "priority", "position"],
                name="score_entity",
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                condition=models.Q(("is_listed", True)),
                fields=["ranking", "position", "is_listed", "priority", "period_end", "entity"],
                name="score_listed",
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(fields=["ranking", "period_end", "position", "entity"], name="score_period"),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                fields=["ranking", "name_position", "is_listed", "priority", "period_end", "entity"],
                name="score_name",
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                fields=["ranking", "change_position", "is_listed", "priority", "period_end", "entity"],
                name="score_change",
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                fields=["ranking", "industry", "position", "is_listed", "priority", "period_end", "entity"],
                name="score_industry",
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                condition=models.Q(("distress_position__isnull", False)),
                fields=["ranking", "distress_position", "is_listed", "priority", "period_end", "entity"],
                name="score_distress",
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                condition=models.Q(("misstatement_position__isnull", False)),
                fields=["ranking", "misstatement_position", "is_listed", "priority", "period_end", "entity"],
                name="score_misstatement",
            ),
        ),
        migrations.RunPython(describe),
    ]

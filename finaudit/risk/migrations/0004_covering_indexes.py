from typing import Any

from django.db import migrations, models

from finaudit.query_hints import describe_table


def describe(apps: Any, schema_editor: Any) -> None:
    describe_table(schema_editor, "risk_score", {"ranking_id": 2, "band": 3, "period_end": 2, "is_listed": 2})


class Migration(migrations.Migration):
    dependencies = [
        ("portfolios", "0002_search"),
        ("risk", "0003_table_shape"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="score",
            name="score_entity",
        ),
        migrations.RemoveIndex(
            model_name="score",
            name="score_position",
        ),
        migrations.RemoveIndex(
            model_name="score",
            name="score_listed",
        ),
        migrations.RemoveIndex(
            model_name="score",
            name="score_period",
        ),
        migrations.RemoveIndex(
            model_name="score",
            name="score_name",
        ),
        migrations.RemoveIndex(
            model_name="score",
            name="score_change",
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                fields=[
                    "entity",
                    "ranking",
                    "is_listed",
                    "period_end",
                    "band",
                    "position",
                    "name_position",
                    "change_position",
                ],
                name="score_entity",
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(fields=["ranking", "position", "entity"], name="score_position"),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                condition=models.Q(("is_listed", True)),
                fields=["ranking", "position", "is_listed", "band", "period_end", "entity"],
                name="score_listed",
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                fields=["ranking", "period_end", "position", "band", "entity"], name="score_period"
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                fields=["ranking", "name_position", "is_listed", "band", "period_end", "entity"],
                name="score_name",
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                fields=["ranking", "change_position", "is_listed", "band", "period_end", "entity"],
                name="score_change",
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                fields=["ranking", "band", "change_position", "is_listed", "period_end"],
                name="score_band_change",
            ),
        ),
        migrations.RunPython(describe),
    ]

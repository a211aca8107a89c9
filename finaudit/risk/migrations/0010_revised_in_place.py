import django.db.models.deletion
from django.db import migrations, models

import finaudit.risk.models.scores


class Migration(migrations.Migration):
    dependencies = [
        ("portfolios", "0007_archiving"),
        ("risk", "0009_rank_afresh"),
    ]

    operations = [
        migrations.CreateModel(
            name="Ruler",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=10)),
                ("marks", models.JSONField(help_text="In order, keys with the number of rows before each.")),
            ],
        ),
        migrations.RemoveIndex(
            model_name="score",
            name="score_band",
        ),
        migrations.RemoveIndex(
            model_name="score",
            name="score_entity",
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
        migrations.RemoveIndex(
            model_name="score",
            name="score_band_change",
        ),
        migrations.RemoveIndex(
            model_name="score",
            name="score_industry",
        ),
        migrations.RemoveIndex(
            model_name="score",
            name="score_distress",
        ),
        migrations.RemoveIndex(
            model_name="score",
            name="score_misstatement",
        ),
        migrations.RemoveField(
            model_name="score",
            name="band",
        ),
        migrations.RemoveField(
            model_name="score",
            name="period_rank",
        ),
        migrations.RenameField("score", "previous_band", "band_before"),
        migrations.RemoveField(
            model_name="score",
            name="rank",
        ),
        migrations.AddField(
            model_name="ranking",
            name="previous_cutoffs",
            field=models.JSONField(default=dict, help_text="Before the last revision."),
        ),
        migrations.AddField(
            model_name="ranking",
            name="rescored",
            field=models.PositiveIntegerField(default=0, help_text="Entities, over all its revisions."),
        ),
        migrations.AddField(
            model_name="ranking",
            name="revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="ranking",
            name="rows",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="ranking",
            name="sha256",
            field=models.CharField(
                default="", help_text="The snapshot's, chained with each change.", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="ranking",
            name="updated_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="ranking",
            name="version",
            field=models.PositiveIntegerField(default=0, help_text="Of the data that it shows."),
        ),
        migrations.AddField(
            model_name="ranking",
            name="watched",
            field=models.JSONField(help_text="The counts that `muted` follows from.", null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="open_band",
            field=models.CharField(
                blank=True,
                choices=[
                    ("high", "High"),
                    ("medium", "Medium"),
                    ("low", "Low"),
                    ("not assessed", "Not assessed"),
                ],
                default="",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="score",
            name="open_score",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="priority",
            field=models.FloatField(help_text="What the order and the bands go by.", null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="revision",
            field=models.PositiveIntegerField(default=0, help_text="Of the ranking, when it was written."),
        ),
        migrations.AlterField(
            model_name="ranking",
            name="drift",
            field=models.JSONField(help_text="The findings on its snapshot."),
        ),
        migrations.AlterField(
            model_name="ranking",
            name="scores_file",
            field=models.FileField(blank=True, max_length=255, upload_to=""),
        ),
        migrations.AlterField(
            model_name="score",
            name="change_position",
            field=finaudit.risk.models.scores.OrderKey(default=""),
        ),
        migrations.AlterField(
            model_name="score",
            name="distress_position",
            field=finaudit.risk.models.scores.OrderKey(null=True),
        ),
        migrations.AlterField(
            model_name="score",
            name="misstatement_position",
            field=finaudit.risk.models.scores.OrderKey(null=True),
        ),
        migrations.AlterField(
            model_name="score",
            name="name_position",
            field=finaudit.risk.models.scores.OrderKey(default=""),
        ),
        migrations.AlterField(
            model_name="score",
            name="position",
            field=finaudit.risk.models.scores.OrderKey(default=""),
        ),
        migrations.AlterField(
            model_name="score",
            name="reasons",
            field=models.JSONField(help_text="Up to three, unless its band was low. See `with_reasons`."),
        ),
        migrations.AddField(
            model_name="ruler",
            name="ranking",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rulers",
                to="risk.ranking",
            ),
        ),
        migrations.AddConstraint(
            model_name="ruler",
            constraint=models.UniqueConstraint(fields=("ranking", "name"), name="one_ruler"),
        ),
    ]

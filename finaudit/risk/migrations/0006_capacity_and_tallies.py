import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("risk", "0005_ranking_columns"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="ranking",
            name="ladder",
        ),
        migrations.AddField(
            model_name="ranking",
            name="capacity",
            field=models.PositiveIntegerField(
                help_text="The size of the high band, where chosen.", null=True
            ),
        ),
        migrations.AddField(
            model_name="ranking",
            name="old_until",
            field=models.DateField(help_text="Latest figures from this day or earlier are old.", null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="exposure",
            field=models.FloatField(null=True),
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_listed", models.BooleanField()),
                ("period_end", models.DateField(null=True)),
                ("band", models.CharField(max_length=12)),
                ("rows", models.PositiveIntegerField()),
                ("expected_loss", models.FloatField(default=0)),
                ("exposure", models.FloatField(default=0)),
                ("with_exposure", models.PositiveIntegerField(default=0)),
                (
                    "ranking",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tallies", to="risk.ranking"
                    ),
                ),
            ],
        ),
    ]

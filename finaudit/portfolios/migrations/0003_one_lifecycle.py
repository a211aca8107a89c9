from typing import Any

from django.db import migrations, models


def keep_mappings(apps: Any, editor: Any) -> None:
    """Every import so far was of figures, and went in by its own mapping."""
    imports = apps.get_model("portfolios", "Import").objects
    imports.filter(state__in=["applied", "undone"]).update(figures_mapping=models.F("options"))


class Migration(migrations.Migration):
    dependencies = [
        ("portfolios", "0002_search"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="about",
            field=models.JSONField(
                default=dict, help_text="What the user said of the file, such as whose it is."
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="engagement_id",
            field=models.BigIntegerField(help_text="Its closed team hides the import too.", null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="figures_mapping",
            field=models.JSONField(help_text="How it went into the portfolio's columns.", null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="kind",
            field=models.CharField(default="figures", max_length=20),
        ),
        migrations.AddField(
            model_name="import",
            name="preview",
            field=models.JSONField(default=dict, help_text="What a draft's page shows beside the report."),
        ),
        migrations.AddField(
            model_name="import",
            name="questions",
            field=models.JSONField(default=list, help_text="Those that are open."),
        ),
        migrations.AddField(
            model_name="import",
            name="scratch",
            field=models.CharField(
                blank=True,
                help_text="A file that ends with the import, and that no backup takes.",
                max_length=255,
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="second_file",
            field=models.FileField(
                blank=True, help_text="Such as a ledger's trial balance.", max_length=255, upload_to=""
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="second_name",
            field=models.CharField(blank=True, max_length=255),
        ),
        migrations.AlterField(
            model_name="import",
            name="state",
            field=models.CharField(
                choices=[
                    ("reading", "Being read"),
                    ("draft", "Not confirmed"),
                    ("running", "In progress"),
                    ("review", "Changes to confirm"),
                    ("applied", "Imported"),
                    ("unchanged", "Nothing new"),
                    ("failed", "Not imported"),
                    ("undone", "Undone"),
                    ("purged", "Purged"),
                ],
                default="draft",
                max_length=10,
            ),
        ),
        migrations.RunPython(keep_mappings, migrations.RunPython.noop),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("peers", "0001_initial")]

    operations = [
        migrations.RenameField("segmentation", "findings", "findings_json"),
        migrations.AlterField(
            "segmentation",
            "findings_json",
            models.TextField(help_text="Members that do not fit, and the check of industries."),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("portfolios", "0006_reports"),
    ]

    operations = [
        migrations.AddField(
            model_name="portfolio",
            name="archived_at",
            field=models.DateTimeField(help_text="From then on it is read-only.", null=True),
        ),
    ]

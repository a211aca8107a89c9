import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("api", "0002_delivery_indexes"),
        ("portfolios", "0007_archiving"),
    ]

    operations = [
        migrations.AddField(
            model_name="receipt",
            name="portfolio",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="portfolios.portfolio",
            ),
        ),
    ]

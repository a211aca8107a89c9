from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("cases", "0006_portfolios_of_notifications")]
    operations = [
        migrations.AlterField(
            "notification",
            "portfolio",
            models.ForeignKey("portfolios.portfolio", models.CASCADE, related_name="+"),
        )
    ]

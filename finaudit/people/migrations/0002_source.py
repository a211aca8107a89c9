import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("people", "0001_initial"), ("portfolios", "0003_one_lifecycle")]

    operations = [
        migrations.AddField(
            model_name="messageimport",
            name="source",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="portfolios.import",
            ),
        ),
    ]

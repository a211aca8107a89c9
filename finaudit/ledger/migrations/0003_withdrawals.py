from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ledger", "0002_search_and_preview"), ("cases", "0004_names_from_the_trail")]
    operations = [
        migrations.AddField(
            "sample", "withdrawn_because", models.CharField(blank=True, db_default="", max_length=500)
        ),
        migrations.AddField(
            "sample",
            "withdrawn_by",
            models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"),
        ),
        migrations.AddField("sample", "withdrawn_at", models.DateTimeField(null=True)),
        migrations.RemoveConstraint("attachment", "attached_once"),
        migrations.AddField(
            "attachment",
            "evidence",
            models.ForeignKey("cases.Evidence", models.PROTECT, null=True, related_name="+"),
        ),
    ]

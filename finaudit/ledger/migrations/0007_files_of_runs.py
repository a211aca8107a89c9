from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ledger", "0006_ledgers_as_imports")]

    operations = [
        migrations.AddField("run", f"{name}_{part}", field, preserve_default=False)
        for name in ("lines", "ranking")
        for part, field in (
            ("file", models.FileField(default="", max_length=255, upload_to="")),
            ("sha256", models.CharField(default="", max_length=64)),
        )
    ]

import django.db.models.deletion
from django.db import migrations, models

MOVED = ("author", "date_order", "error", "job_id", "name", "sha256", "state", "upload", "version", "zone")


class Migration(migrations.Migration):
    dependencies = [("people", "0003_mail_as_imports")]

    operations = [
        migrations.RemoveConstraint(model_name="messageimport", name="mailbox_is_not_kept"),
        *(migrations.RemoveField(model_name="messageimport", name=name) for name in MOVED),
        migrations.AlterField(
            model_name="messageimport",
            name="source",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="messages", to="portfolios.import"
            ),
        ),
    ]

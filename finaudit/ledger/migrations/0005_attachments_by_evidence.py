from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ledger", "0004_evidence_of_attachments")]
    operations = [
        migrations.RemoveField("attachment", "case"),
        migrations.AlterField(
            "attachment", "evidence", models.ForeignKey("cases.Evidence", models.PROTECT, related_name="+")
        ),
        migrations.AddConstraint(
            "attachment",
            models.UniqueConstraint(fields=("ledger", "entry_row", "evidence"), name="attached_once"),
        ),
    ]

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("people", "0005_pay_medians")]

    operations = [
        migrations.AlterModelTable("Profile", "people_profile"),
        migrations.RenameModel("Profile", "PayAndMail"),
        migrations.RenameField("PayAndMail", "is_case", "is_known_failure"),
    ]

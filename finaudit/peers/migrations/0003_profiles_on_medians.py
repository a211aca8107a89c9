from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("peers", "0002_findings_as_text"),
    ]

    operations = [
        migrations.AddField(
            model_name="peergroup",
            name="memories",
            field=models.JSONField(
                default=list,
                help_text="If auditors have edited it, a sample of its rows under each recent setting.",
            ),
        ),
        migrations.AddField(
            model_name="profile",
            name="categories",
            field=models.JSONField(
                default=list, help_text="The share of each level, here and in all groups."
            ),
        ),
        migrations.AddField(
            model_name="segmentation", name="outdated", field=models.BooleanField(default=True)
        ),
        migrations.AlterField(
            model_name="segmentation",
            name="outdated",
            field=models.BooleanField(
                default=False,
                help_text="Formed by a release whose profiles used means and left out categories.",
            ),
        ),
        migrations.AlterField(
            model_name="cohort",
            name="spreads",
            field=models.BinaryField(help_text="As `packing.pack_spreads` writes them."),
        ),
    ]

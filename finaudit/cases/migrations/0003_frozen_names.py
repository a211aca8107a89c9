import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("cases", "0002_search"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="activity",
            name="user_name",
            field=models.TextField(blank=True, db_default="", help_text="The name and email at the time."),
        ),
        migrations.AddField(
            model_name="addendum",
            name="author_name",
            field=models.TextField(db_default="", help_text="The name and email at the time."),
        ),
        migrations.AddField(
            model_name="case",
            name="names",
            field=models.JSONField(
                default=dict,
                help_text="By id, the submitter's name and email at submission, and all others' at approval.",
            ),
        ),
        migrations.AddField(
            model_name="dismissal",
            name="version",
            field=models.PositiveIntegerField(default=0, help_text="That of the figures which were ranked."),
        ),
        migrations.CreateModel(
            name="Seal",
            fields=[
                (
                    "engagement",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="seal",
                        serialize=False,
                        to="cases.engagement",
                    ),
                ),
                ("portfolio_name", models.CharField(max_length=120)),
                ("time_zone", models.CharField(max_length=64)),
                ("names", models.JSONField(default=dict)),
                ("entity_names", models.JSONField(default=dict)),
                (
                    "dismissals",
                    models.ManyToManyField(blank=True, related_name="seals", to="cases.dismissal"),
                ),
                ("team", models.ManyToManyField(blank=True, related_name="+", to=settings.AUTH_USER_MODEL)),
            ],
        ),
    ]

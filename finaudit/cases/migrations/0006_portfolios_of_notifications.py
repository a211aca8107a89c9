from typing import Any

from django.db import migrations
from django.db.models import OuterRef


def fill(apps: Any, schema_editor: Any) -> None:
    own = apps.get_model("cases", "Engagement").objects.filter(pk=OuterRef("engagement"))
    apps.get_model("cases", "Notification").objects.update(portfolio=own.values("portfolio"))


class Migration(migrations.Migration):
    dependencies = [("cases", "0005_areas_and_misstatements")]
    operations = [migrations.RunPython(fill)]

from typing import Any

from django.db import migrations


def count_again(apps: Any, schema_editor: Any) -> None:
    """Stored medians leave out nil pay, unlike those of reasons. A directory that is behind is rebuilt."""
    apps.get_model("people", "Directory").objects.update(version=0)


class Migration(migrations.Migration):
    dependencies = [("people", "0004_only_what_is_kept")]

    operations = [migrations.RunPython(count_again, migrations.RunPython.noop)]

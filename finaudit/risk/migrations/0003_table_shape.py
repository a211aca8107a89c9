from typing import Any

from django.db import migrations

from finaudit.query_hints import describe_table


def describe(apps: Any, schema_editor: Any) -> None:
    describe_table(schema_editor, "risk_score", {"ranking_id": 2, "band": 3, "period_end": 2})


class Migration(migrations.Migration):
    dependencies = [("risk", "0002_immutable_runs")]
    operations = [migrations.RunPython(describe)]

from typing import Any

from django.db import migrations

import finaudit.cases.models.case
from finaudit.portfolios.search.searchable_text import fold


def fold_cases(apps: Any, schema_editor: Any) -> None:
    cases = apps.get_model("cases", "Case").objects
    for pk, key, name in list(cases.values_list("pk", "entity__key", "entity_name")):
        cases.filter(pk=pk).update(folded=fold(key, name))


class Migration(migrations.Migration):
    dependencies = [("cases", "0001_initial")]
    operations = [
        migrations.AddField(
            "case", "folded", finaudit.cases.models.case.FoldedEntity(db_default="", editable=False)
        ),
        migrations.RunPython(fold_cases),
    ]

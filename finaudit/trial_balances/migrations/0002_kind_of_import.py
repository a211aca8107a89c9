from typing import Any

from django.db import migrations


def name_the_kind(apps: Any, editor: Any) -> None:
    imports = apps.get_model("portfolios", "Import").objects
    trials = apps.get_model("trial_balances", "TrialBalance").objects.exclude(upload=None)
    for pk, key, upload in trials.values_list("pk", "entity_key", "upload"):
        imports.filter(pk=upload).update(kind="trial_balance", about={"entity_key": key, "trial": pk})
        # Its options were those of the statements as figures, which only `figures_mapping` needs.
        imports.filter(pk=upload, state__in=["draft", "running", "review", "failed"]).update(options={})


class Migration(migrations.Migration):
    dependencies = [("trial_balances", "0001_initial"), ("portfolios", "0003_one_lifecycle")]

    operations = [migrations.RunPython(name_the_kind, migrations.RunPython.noop)]

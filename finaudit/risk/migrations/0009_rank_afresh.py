from typing import Any

from django.db import migrations
from django.utils import timezone

from finaudit.query_hints import describe_table


def describe(apps: Any, schema_editor: Any) -> None:
    describe_table(schema_editor, "risk_score", {"ranking_id": 2, "band": 3, "period_end": 2, "industry": 20})


def rank_afresh(apps: Any, schema_editor: Any) -> None:
    """Each ranking without outcomes stands until a worker has made a new one, by the present signs."""
    now, current = timezone.now(), apps.get_model("risk", "Ranking").objects.filter(is_current=True)
    for portfolio, summary in list(current.values_list("portfolio", "run__summary")):
        if summary["method"] != "supervised":
            apps.get_model("jobs", "Job").objects.create(
                kind="risk.train",
                label="Training",
                queue="long",
                portfolio_id=portfolio,
                lock=f"ranking:{portfolio}",
                created_at=now,
                run_after=now,
            )


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("risk", "0008_concerns_side_by_side")]
    operations = [migrations.RunPython(describe), migrations.RunPython(rank_afresh)]

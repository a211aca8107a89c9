from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import Count, Sum


def tally(apps: Any, schema_editor: Any) -> None:
    tallies = apps.get_model("risk", "Tally")
    for ranking in apps.get_model("risk", "Ranking").objects.filter(is_current=True):
        groups = ranking.scores.values("is_listed", "period_end", "band").order_by("period_end")
        found = list(groups.annotate(rows=Count("pk"), loss=Sum("expected_loss")))
        tallies.objects.bulk_create(
            [tallies(ranking=ranking, expected_loss=row.pop("loss") or 0, **row) for row in found], 500
        )
        ends = [row["period_end"] for row in found if row["is_listed"] for _ in range(row["rows"])]
        if ends and all(ends):
            ranking.old_until = ends[len(ends) * 9 // 10] - timedelta(359)
            ranking.save(update_fields=["old_until"])


class Migration(migrations.Migration):
    dependencies = [("risk", "0006_capacity_and_tallies")]
    operations = [migrations.RunPython(tally)]

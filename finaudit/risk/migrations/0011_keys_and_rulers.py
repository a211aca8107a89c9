from collections import defaultdict
from typing import Any

from django.db import migrations

from finaudit.risk import orders

_CONCERNS = ("distress", "misstatement")
_STEP = 1000


def convert(apps: Any, schema_editor: Any) -> None:
    """Only the current rankings need rows: the others have their files."""
    apps.get_model("jobs", "Job").objects.filter(
        kind__in=["cases.high_band", "api.announce_bands"], state__in=["queued", "running"]
    ).delete()
    superseded = apps.get_model("risk", "Score").objects.filter(ranking__is_current=False)
    superseded._raw_delete(superseded.db)
    apps.get_model("risk", "Tally").objects.filter(ranking__is_current=False).delete()
    for ranking in apps.get_model("risk", "Ranking").objects.select_related("snapshot"):
        snapshot, ranking.updated_at = ranking.snapshot, ranking.published_at
        ranking.version, ranking.sha256, ranking.rows = snapshot.version, snapshot.sha256, snapshot.rows
        ranking.save()
        if ranking.is_current:
            _give_keys(ranking, schema_editor.connection)


def _give_keys(ranking: Any, connection: Any) -> None:
    import numpy as np

    fields = ("pk", "entity", "period_end", "is_listed", "entity__name", "entity__key")
    numbers = ("expected_loss" if ranking.has_losses else "score", "score", "previous_score", *_CONCERNS)
    if not (rows := list(ranking.scores.values_list(*fields, *numbers))):
        return
    ids, entities, ends, listed, names, keys, *values = zip(*rows, strict=True)
    priority, score, previous, *concerns = (np.array(each, float) for each in values)
    ends = tuple(str(end or "") for end in ends)
    ties = np.array(entities), np.array(ends, object)
    positions = orders.falling(priority, *ties)
    columns = {
        "priority": values[0],
        "position": positions,
        "name_position": orders.by_name((n or k for n, k in zip(names, keys, strict=True)), positions),
        "change_position": orders.falling(np.nan_to_num(score - previous), *ties),
    }
    for name, own in zip(_CONCERNS, concerns, strict=True):
        if name in ranking.model_columns:
            columns[f"{name}_position"] = orders.falling(own, *ties)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE risk_score SET {', '.join(f'{name} = %s' for name in columns)} WHERE id = %s",
            list(zip(*columns.values(), ids, strict=True)),
        )
    lists = defaultdict(list)
    for key, is_listed, end in sorted(zip(positions, listed, ends, strict=True)):
        for name in ["all", *[""] * is_listed, *[end] * bool(end)]:
            lists[name].append(key)
    for name, own_keys in lists.items():
        marks = [(own_keys[at], at) for at in range(_STEP, len(own_keys), _STEP)]
        ranking.rulers.create(name=name, marks=[(orders.FIRST, 0), *marks, (orders.LAST, len(own_keys))])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("risk", "0010_revised_in_place")]
    operations = [migrations.RunPython(convert)]

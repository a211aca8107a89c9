"""Rank numbers, which are not stored: one change would shift them all.

A list's ruler says how many rows stand before every thousandth key. The rest is a short count in an index.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import Any

from django.db import connection

from finaudit.risk.models import ALL, LISTED, Ranking, Ruler, Score, in_list
from finaudit.risk.orders import FIRST, LAST, end_of

STEP = 1000
Marks = list[tuple[str, int]]
Placed = tuple[str, bool, Any]
"""A score's `position`, `is_listed` and `period_end`."""


class Places:
    """Of the listed entities, of `ALL` rows, or of those of one period's end."""

    def __init__(self, ranking: Ranking, name: str = LISTED) -> None:
        self.ranking, self.name = ranking, name
        self.scores: Any = ranking.scores.filter(in_list(name)).order_by("position")

    @cached_property
    def _marks(self) -> Marks:
        found = self.ranking.rulers.filter(name=self.name).values_list("marks", flat=True).first()
        return found or [(FIRST, 0), (LAST, 0)]

    def before(self, keys: Iterable[str]) -> dict[str, int]:
        """How many rows stand before each key. Neighbours are counted from one another."""
        keys, marks = sorted(set(keys)), self._marks
        nearest = [marks[bisect_right(marks, key, key=itemgetter(0)) - 1] for key in keys]
        starts = [max(mark, earlier) for (mark, _), earlier in zip(nearest, [FIRST, *keys], strict=False)]
        counts, found = self._count(list(zip(starts, keys, strict=True))), dict[str, int]()
        for key, start, (mark, ahead) in zip(keys, starts, nearest, strict=True):
            found[key] = (ahead if start == mark else found[start]) + counts[key]
        return found

    def of_all(self) -> dict[str, int]:
        """As `before`, for every key of the list."""
        return {key: ahead for ahead, key in enumerate(self.scores.values_list("position", flat=True))}

    def reaching(self, least: float | None = None) -> int:
        """How many rows have at least this priority; by default, any."""
        end = end_of() if least is None else end_of(least)
        return self.before([end])[end]

    def priority_at(self, rank: int) -> float:
        mark, ahead = self._marks[bisect_left(self._marks, rank, key=itemgetter(1)) - 1]
        return self.scores.filter(position__gte=mark).values_list("priority", flat=True)[rank - ahead - 1]

    def _count(self, spans: list[tuple[str, str]]) -> dict[str, int]:
        if not spans:
            return {}
        only = {LISTED: "AND is_listed", ALL: ""}.get(self.name, "AND period_end = %s")
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT column2, (SELECT count(*) FROM {Score._meta.db_table} WHERE ranking_id = %s {only}"
                " AND position >= column1 AND position < column2)"
                f" FROM (VALUES {', '.join(['(%s, %s)'] * len(spans))}) AS spans",
                [self.ranking.pk, *[self.name] * ("%s" in only), *(key for span in spans for key in span)],
            )
            return dict(cursor.fetchall())

    def follow(self, gone: list[str], new: list[str]) -> None:
        """Correct the ruler for the rows of these sorted keys, once they are deleted and stored."""
        moved = [(key, ahead + bisect_left(new, key) - bisect_left(gone, key)) for key, ahead in self._marks]
        marks = moved[:1]
        for (start, ahead), (end, behind) in pairwise(moved):
            if behind - ahead > 2 * STEP:
                between = self.scores.filter(position__gte=start, position__lt=end)
                keys = list(between.values_list("position", flat=True)) if self._marks[-1][1] else new
                marks += [(keys[at], ahead + at) for at in range(STEP, len(keys), STEP)]
            if end == LAST or behind > marks[-1][1]:
                marks.append((end, behind))
        Ruler.objects.update_or_create(ranking=self.ranking, name=self.name, defaults={"marks": marks})


def follow(ranking: Ranking, gone: Iterable[Placed], new: Iterable[Placed]) -> None:
    """Keep every ruler true."""
    before, after = by_list(gone), by_list(new)
    for name in before.keys() | after.keys():
        if before[name] != after[name]:
            Places(ranking, name).follow(before[name], after[name])


def by_list(rows: Iterable[Placed]) -> dict[str, list[str]]:
    keys = defaultdict(list)
    for key, is_listed, period_end in sorted(rows, key=itemgetter(0)):
        keys[ALL].append(key)
        if is_listed:
            keys[LISTED].append(key)
        if period_end:
            keys[str(period_end)].append(key)
    return keys


def with_ranks(scores: Sequence[Score], name: str = LISTED) -> list[Score]:
    """Set the `rank` of these scores of one ranking, within a list that holds them."""
    ahead = Places(scores[0].ranking, name).before(score.position for score in scores) if scores else {}
    for score in scores:
        score.rank = None if score.score is None else ahead[score.position] + 1
    return list(scores)

"""Keeping a ranking's tallies, and what follows from them, in step with its scores."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import Any

from django.db.models import Count, Sum

from finaudit.risk.models import ANY_BAND, BAND_CHOICES, Ranking, ScoreQuerySet, Tally

# Years of 52 weeks end up to six days early.
OLD_AFTER = timedelta(days=359)


class Tallying:
    """Gathers what rows add to the tallies and take from them, until `save`."""

    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking
        self._changes: dict[tuple[Any, ...], Counter[str]] = defaultdict(Counter)

    def move(self, scores: ScoreQuerySet, *, out_of: str = "", into: str = "") -> None:
        """These rows leave one band, enter one, or both."""
        sums = Count("pk"), Sum("expected_loss", default=0), Sum("exposure", default=0), Count("exposure")
        groups = scores.order_by().values_list("is_listed", "period_end", "industry")
        for is_listed, period_end, industry, *amounts in groups.annotate(
            **{f"sum_{place}": each for place, each in enumerate(sums)}
        ):
            named = dict(zip(Tally.SUMS, amounts, strict=True))
            if out_of:
                self._changes[is_listed, period_end, out_of, industry].subtract(named)
            if into:
                self._changes[is_listed, period_end, into, industry].update(named)

    def add(self, scores: ScoreQuerySet) -> None:
        for band in ANY_BAND:
            self.move(scores.in_bands(self.ranking, band), into=band)

    def remove(self, scores: ScoreQuerySet) -> None:
        for band in ANY_BAND:
            self.move(scores.in_bands(self.ranking, band), out_of=band)

    def save(self, labels: dict[str, str]) -> None:
        """Also sets, without saving them, the ranking's fields that sum up. `labels` name new periods."""
        ranking = self.ranking
        stored = {tuple(row[1:5]): row for row in ranking.tallies.values_list("pk", *Tally.BY, *Tally.SUMS)}
        fresh = []
        for group, change in self._changes.items():
            if group in stored:
                change.update(dict(zip(Tally.SUMS, stored[group][5:], strict=True)))
            if change["rows"]:
                fresh.append(Tally(ranking=ranking, **dict(zip(Tally.BY, group, strict=True)), **change))
        Tally.objects.filter(pk__in=[stored[group][0] for group in stored.keys() & self._changes]).delete()
        Tally.objects.bulk_create(fresh, batch_size=500)

        rows = {group: row[5] for group, row in stored.items()}
        rows |= {group: change["rows"] for group, change in self._changes.items()}
        bands, listed = Counter[str](), Counter[Any]()
        for (is_listed, period_end, band, _), count in rows.items():
            bands[band] += count * is_listed
            listed[period_end] += count * is_listed
        ends = sorted({str(group[1]) for group, count in rows.items() if count and group[1]}, reverse=True)
        labels = dict(ranking.periods) | labels
        ranking.rows, ranking.periods = sum(rows.values()), [[end, labels[end]] for end in ends]
        ranking.counts = {band: bands[band] for band in BAND_CHOICES}
        ranking.old_until = _old_until({end: count for end, count in listed.items() if end})


def _old_until(listed: dict[date, int]) -> date | None:
    """A year before the newest tenth of the list, so that one early report does not make all others old."""
    older = sum(listed.values()) * 9 // 10
    for end in sorted(listed):
        if (older := older - listed[end]) < 0:
            return date.fromordinal(max(1, end.toordinal() - OLD_AFTER.days))
    return None

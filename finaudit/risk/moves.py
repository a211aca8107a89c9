"""The entities whose band changed when a ranking was published or revised."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, F, When

from finaudit.risk.models import Ranking, ScoreQuerySet, band_under
from scoring.results.bands import Band


@dataclass(frozen=True)
class Moves:
    """Ask it inside the transaction that publishes: the next revision writes over what it reads.

    Attributes:
        among: Parts of the ranking that hold every such entity once.
        is_first: No ranking came before, so nobody has really moved.
        lost_entities: Some may have left the ranking altogether.
        of_small_change: A few entities were scored again, as may happen every few seconds.
    """

    ranking: Ranking
    among: Sequence[ScoreQuerySet]
    is_first: bool = False
    lost_entities: bool = True
    of_small_change: bool = False

    def _parts(self) -> Iterator[Any]:
        ranking = self.ranking
        was = Case(
            When(revision=ranking.revision, then="band_before"),
            default=band_under(ranking.previous_cutoffs or ranking.cutoffs),
        )
        for scores in self.among:
            latest = scores.filter(is_latest=True).with_bands(ranking).annotate(previous_band=was)
            yield latest.exclude(previous_band=F("band"))

    def changes(self) -> list[dict[str, Any]]:
        """Riskiest first. An entity with no earlier band counts if it enters the high or medium one."""
        names = {"key": F("entity__key"), "period": F("period_label")}
        found = [
            row
            for part in self._parts()
            for row in part.exclude(previous_band="", band__in=[Band.LOW, Band.NOT_ASSESSED]).values(
                "position", "entity", "score", "band", "previous_band", **names
            )
        ]
        return sorted(found, key=lambda row: row.pop("position"))

    def newly_high(self) -> int:
        """Of the listed entities."""
        return sum(p.filter(is_listed=True).in_bands(self.ranking, Band.HIGH).count() for p in self._parts())

    def may_touch_the_high_band(self) -> bool:
        return self.lost_entities or any(
            part.filter(band=Band.HIGH).exists() or part.filter(previous_band=Band.HIGH).exists()
            for part in self._parts()
        )

"""How many rows each band holds under a filter, and what they add up to, at the same cost at any size."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Any, Self

from django.db.models import Count, QuerySet, Sum

from finaudit.risk.case_states import case_states, hidden_by_default
from finaudit.risk.filters import RankingFilter
from finaudit.risk.models import ANY_BAND, BAND_CHOICES, Ranking, Tally
from finaudit.risk.outlook import outlook


@dataclass(frozen=True)
class BandTotal:
    """`with_exposure` counts the rows whose exposure is not blank."""

    rows: int = 0
    expected_loss: float = 0
    exposure: float = 0
    with_exposure: int = 0

    @property
    def without_exposure(self) -> int:
        return self.rows - self.with_exposure

    def __add__(self, other: "BandTotal") -> "BandTotal":
        return BandTotal(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __sub__(self, other: "BandTotal") -> "BandTotal":
        rest = BandTotal(*(a - b for a, b in zip(astuple(self), astuple(other), strict=True)))
        return rest if rest.rows else BandTotal()


@dataclass(frozen=True)
class RankingOverview:
    """What stands above the list.

    Attributes:
        bands: Under the filter, whichever band it picks. None for a search that matches too many to add up.
        shown: Of the rows that the filter picks, likewise.
        whole: Of the whole list with its dismissed entities, whose money is no less at risk.
        high, listed: The size of the high band and of the assessed list, as they stand without any filter.
    """

    ranking: Ranking
    bands: dict[str, BandTotal] | None
    shown: BandTotal | None
    whole: BandTotal
    high: int
    listed: int

    @classmethod
    def of(cls, chosen: RankingFilter) -> Self:
        ranking, band = chosen.ranking, chosen.cleaned_data["band"]
        tallied = _of_tallies(ranking.tallies.filter(is_listed=True))
        listed = ranking.scores.with_bands(ranking).filter(is_listed=True)
        plain = _less(tallied, hidden_by_default(listed, chosen.user))
        bands = _by_band(chosen) if chosen.chosen.keys() - {"band", "sort"} else plain
        shown = bands and (bands[band] if band else _sum(bands))
        assessed = sum(plain[name].rows for name in BAND_CHOICES)
        return cls(ranking, bands, shown or None, _sum(tallied), plain["high"].rows, assessed)

    @property
    def high_share(self) -> float:
        return self.high / max(self.listed, 1)

    @property
    def columns(self) -> list[tuple[str, BandTotal]]:
        """Each band that has an exposure, the rows shown if they are not all, and the whole."""
        bands = [(ANY_BAND[name], total) for name, total in (self.bands or {}).items() if total.with_exposure]
        shown = [("Rows shown", self.shown)] if self.shown and self.shown != self.whole else []
        return [*bands, *shown, ("Whole list", self.whole)]

    @property
    def outlook(self) -> str:
        return outlook(self.ranking, self.high, self.listed)


def _by_band(chosen: RankingFilter) -> dict[str, BandTotal] | None:
    """A filter either picks few rows, which are read, or hides few, which are taken from the tallies."""
    case, user = chosen.cleaned_data["case"], chosen.user
    if chosen.matches.are_many:
        return None
    if chosen.matches.words or case not in ("", "none"):
        return _of_scores(chosen.in_any_band().with_bands(chosen.ranking))
    scores = chosen.ranking.scores.with_bands(chosen.ranking).filter(chosen.tallied)
    shown = _less(_of_tallies(chosen.ranking.tallies.filter(chosen.tallied)), hidden_by_default(scores, user))
    by_case = case_states().by_case
    return _less(shown, by_case(by_case(scores, user, "any"), user, "")) if case else shown


def _less(totals: dict[str, BandTotal], scores: QuerySet[Any]) -> dict[str, BandTotal]:
    return {band: totals[band] - less for band, less in _of_scores(scores).items()}


def _sum(bands: dict[str, BandTotal]) -> BandTotal:
    return sum(bands.values(), BandTotal())


def _of_tallies(tallies: QuerySet[Any]) -> dict[str, BandTotal]:
    return _totals(tallies.values_list("band").annotate(*(Sum(name) for name in Tally.SUMS)))


def _of_scores(scores: QuerySet[Any]) -> dict[str, BandTotal]:
    sums = Count("pk"), Sum("expected_loss"), Sum("exposure"), Count("exposure")
    return _totals(scores.order_by().values_list("band").annotate(*sums))


def _totals(rows: Iterable[tuple[Any, ...]]) -> dict[str, BandTotal]:
    found = {band: BandTotal(*(value or 0 for value in values)) for band, *values in rows}
    return dict.fromkeys(ANY_BAND, BandTotal()) | found

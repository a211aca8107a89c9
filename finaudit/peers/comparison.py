"""One entity against its peers in the same period, and the analytical review that follows from it."""

import math
from dataclasses import dataclass
from datetime import date

from clustering.figure import SIZE_FAMILY, Figure
from clustering.settings import NOISE
from clustering.spread import Spread
from finaudit.peers.amounts import ExpectedAmount, implied
from finaudit.peers.models import PeerBasis, PeerGroup, Placement, Segmentation
from finaudit.peers.packing import unpack, unpack_spreads
from finaudit.portfolios.models import Entity

FEWEST_PEERS = 3
DEFAULT_THRESHOLD = 25.0


@dataclass(frozen=True)
class FigureStanding:
    """One figure among the peers, who never include the entity itself.

    `low` and `high` are the 10th and 90th percentiles.
    """

    figure: Figure
    value: float
    peers: int
    percentile: float
    median: float
    low: float
    high: float

    @property
    def shown(self) -> dict[str, str]:
        return {name: self.figure.show(getattr(self, name)) for name in ("value", "median", "low", "high")}

    @property
    def place(self) -> int:
        """The percentile as people say it."""
        return min(max(round(self.percentile), 0), 100)

    @property
    def is_unusual(self) -> bool:
        """In the top or bottom 5%, which takes about twenty to tell."""
        return self.peers >= 19 and abs(self.percentile - 50) >= 45

    @property
    def is_outside(self) -> bool:
        return not self.low <= self.value <= self.high


@dataclass(frozen=True)
class ReviewLine:
    """ISA 520: the expected value is the peers' median. `relative` is None where that is zero."""

    standing: FigureStanding
    difference: float
    relative: float | None
    exceeds: bool
    amount: ExpectedAmount | None

    @property
    def result(self) -> str:
        if not self.exceeds:
            return "Within threshold"
        return "Over, and outside peers’ range" if self.standing.is_outside else "Over threshold"

    @property
    def shown_difference(self) -> str:
        text = self.standing.figure.show(self.difference)
        return ("+" if self.difference > 0 else "") + text.replace("%", " pts")


@dataclass(frozen=True)
class PeerComparison:
    """`history` holds the entity's placements, latest first, and `placement` the one that is compared."""

    segmentation: Segmentation
    placement: Placement
    history: list[Placement]
    group: PeerGroup
    basis: PeerBasis
    peer_count: int
    standings: list[FigureStanding]

    @property
    def peers_name(self) -> str:
        names = {PeerBasis.GROUP: self.group.name, PeerBasis.INDUSTRY: self.placement.industry}
        return names.get(self.basis, str(self.basis.label))

    def most_unusual(self, count: int) -> list[FigureStanding]:
        """The furthest out of each family first, since the ratios of one family say much the same."""
        ranked = sorted(self.standings, key=lambda each: -abs(each.percentile - 50))
        leaders = {each.figure.family or each.figure.name: each for each in reversed(ranked)}.values()
        return sorted(ranked, key=lambda each: each not in leaders)[:count]

    def neighbours(self) -> list[Placement]:
        """The most similar observation of each of the most similar other entities, nearest first."""
        rows = unpack(self.placement.neighbours, "i")
        found = self.segmentation.placements.filter(row__in=rows).select_related("entity")
        return sorted(found, key=lambda neighbour: rows.index(neighbour.row))

    def review(self, threshold: float) -> list[ReviewLine]:
        """`threshold` is the difference accepted, as a percentage of the expected value."""
        lines, own = [], dict(zip(self.segmentation.figures, unpack(self.placement.values), strict=True))
        # Peers set an expectation for a ratio, but none for how large an entity should be.
        for each in (each for each in self.standings if each.figure.family != SIZE_FAMILY):
            difference = each.value - each.median
            relative = difference / abs(each.median) if each.median else None
            exceeds = difference != 0 if relative is None else round(100 * abs(relative), 9) > threshold
            amount = implied(each.figure, each.value, each.median, own)
            lines.append(ReviewLine(each, difference, relative, exceeds, amount))
        return lines


def compare(
    entity: Entity, *, period_end: date | None = None, basis: str = PeerBasis.GROUP
) -> PeerComparison | None:
    """By default the latest period. None where the active segmentation lacks the entity or that period.

    Noise has no group and some entities no industry; their peers are then the whole portfolio.
    """
    segmentation = Segmentation.objects.active_in(entity.portfolio)
    if segmentation is None:
        return None
    history = sorted(entity.placements.filter(segmentation=segmentation), key=lambda each: -each.row)
    placement = next((each for each in history if period_end in (None, each.period_end)), None)
    if placement is None:
        return None
    keys = {
        PeerBasis.GROUP: "" if placement.number == NOISE else str(placement.number),
        PeerBasis.INDUSTRY: placement.industry,
        PeerBasis.PORTFOLIO: PeerBasis.PORTFOLIO.value,
    }
    basis = PeerBasis(basis) if keys[PeerBasis(basis)] else PeerBasis.PORTFOLIO
    cohort = segmentation.cohorts.get(period=placement.period, basis=basis, key=keys[basis])
    standings = [
        _standing(figure, value, spread.without(value))
        for figure, value, spread in zip(
            segmentation.figures.values(),
            unpack(placement.values),
            unpack_spreads(cohort.spreads),
            strict=True,
        )
        if not math.isnan(value) and spread.count > FEWEST_PEERS
    ]
    group = entity.portfolio.peer_groups.get(number=placement.number)
    return PeerComparison(segmentation, placement, history, group, basis, cohort.size - 1, standings)


def _standing(figure: Figure, value: float, peers: Spread) -> FigureStanding:
    median, low, high = map(peers.quantile, (0.5, 0.1, 0.9))
    return FigureStanding(figure, value, peers.count, peers.percentile(value), median, low, high)

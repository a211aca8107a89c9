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
from scoring.results.words import counted

FEWEST_PEERS = 3
# Unless the user chooses, a comparison widens until it has this many peers.
ENOUGH_PEERS = 10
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
    """`history` holds the entity's placements, latest first, and `placement` the one that is compared.

    `peer_counts` has the number of peers by each basis that it has, and `widened` says that its group was
    passed over for having too few.
    """

    segmentation: Segmentation
    placement: Placement
    history: list[Placement]
    group: PeerGroup
    basis: PeerBasis
    peer_counts: dict[PeerBasis, int]
    widened: bool
    standings: list[FigureStanding]

    @property
    def peer_count(self) -> int:
        return self.peer_counts[self.basis]

    @property
    def peers_in_words(self) -> str:
        """Such as "the 17 others in the industry “Retail”, 2024"."""
        among = {
            PeerBasis.GROUP: f"the peer group “{self.group.name}”",
            PeerBasis.INDUSTRY: f"the industry “{self.placement.industry}”",
            PeerBasis.PORTFOLIO: "the portfolio",
        }[self.basis if self.peer_count != self.peer_counts[PeerBasis.PORTFOLIO] else PeerBasis.PORTFOLIO]
        when = self.placement.period and f", {self.placement.period}"
        return f"the {counted(self.peer_count, 'other')} in {among}{when}"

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


def compare(entity: Entity, *, period_end: date | None = None, basis: str = "") -> PeerComparison | None:
    """By default the latest period. None where the active segmentation lacks the entity or that period.

    Without a `basis`, or with one that the entity lacks, the peers are the first of its group, its industry
    and the portfolio to hold enough. A group that is the whole portfolio comes after the industry.
    """
    segmentation = Segmentation.objects.active_in(entity.portfolio)
    if segmentation is None:
        return None
    history = sorted(entity.placements.filter(segmentation=segmentation), key=lambda each: -each.row)
    placement = next((each for each in history if period_end in (None, each.period_end)), None)
    if placement is None:
        return None
    keys = {each: key for each in PeerBasis if (key := _key(placement, each))}
    cohorts = segmentation.cohorts.filter(period=placement.period)
    sizes = cohorts.filter(basis__in=keys, key__in=keys.values()).values_list("basis", "key", "size")
    by_key = {(each, key): size - 1 for each, key, size in sizes}
    counts = {each: by_key[each, key] for each, key in keys.items()}
    order = sorted(keys, key=lambda each: counts[each] == counts[PeerBasis.PORTFOLIO])
    default = next((each for each in order if counts[each] >= ENOUGH_PEERS), PeerBasis.PORTFOLIO)
    chosen = PeerBasis(basis) if basis in keys else default
    group_size = counts.get(PeerBasis.GROUP, ENOUGH_PEERS)
    widened = basis not in keys and group_size < min(ENOUGH_PEERS, counts[chosen])

    # A period may hold several of the entity's observations. The cohort has the last of them.
    among = next(p for p in history if (p.period, _key(p, chosen)) == (placement.period, keys[chosen]))
    spreads = unpack_spreads(cohorts.get(basis=chosen, key=keys[chosen]).spreads, len(segmentation.figures))
    figures = zip(
        segmentation.figures.values(), unpack(placement.values), unpack(among.values), spreads, strict=True
    )
    standings = [standing for each in figures if (standing := _standing(*each))]
    group = entity.portfolio.peer_groups.get(number=placement.number)
    return PeerComparison(segmentation, placement, history, group, chosen, counts, widened, standings)


def _key(placement: Placement, basis: PeerBasis) -> str:
    """Of its cohort. Empty for noise, which has no group, and where no industry is declared."""
    if basis == PeerBasis.GROUP:
        return "" if placement.number == NOISE else str(placement.number)
    return placement.industry if basis == PeerBasis.INDUSTRY else basis.value


def _standing(figure: Figure, value: float, in_spread: float, spread: Spread) -> FigureStanding | None:
    own = None if math.isnan(in_spread) else in_spread
    peers = spread.count - (own is not None)
    if math.isnan(value) or peers < FEWEST_PEERS:
        return None
    low, median, high = spread.levels(own)
    return FigureStanding(figure, value, peers, spread.percentile(value, own), median, low, high)

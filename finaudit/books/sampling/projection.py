"""From what a sample's items showed to the projected misstatement and its upper limit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from finaudit.books.sampling.plans import Plan, SamplingMethod, poisson_factor, upper_rate
from scoring.errors import DataError


@dataclass(frozen=True)
class SampleDesign:
    """All that a projection must know of the population. Amounts are minor units.

    `largest_unseen` pairs a number of unselected items with the most that so many of them are worth.
    """

    size: int
    count: int
    book_value: int
    interval: float
    largest_unseen: Sequence[tuple[int, int]]

    def worth(self, items: int) -> int:
        """The most that this many unselected items can be worth together."""
        enough = (value for count, value in self.largest_unseen if count >= items)
        return next(enough, self.largest_unseen[-1][1] if self.largest_unseen else 0)


@dataclass(frozen=True)
class Examined:
    book: int
    audited: int
    weight: float


@dataclass(frozen=True)
class Projection:
    """Minor units, with overstatement positive. Understatements lower `projected` but never `upper`.

    The rest is None for a monetary-unit sample. The two rates are shares of the items. `by_ratio` applies the
    sample's share of misstated value to the book value, where `projected` applies its average error to the
    items. `upper_if_even` holds if large items are misstated no more often than small ones.
    """

    errors: int
    found: int
    projected: int
    upper: int
    upper_understatement: int | None
    within_tolerable: bool
    rate: float | None = None
    upper_rate: float | None = None
    by_ratio: int | None = None
    upper_if_even: int | None = None


def project(plan: Plan, design: SampleDesign, items: Sequence[Examined]) -> Projection:
    if plan.method is SamplingMethod.TOP:
        raise DataError("A targeted selection is not a sample, so it cannot be projected.")
    wrong = [item for item in items if item.audited != item.book]
    found = sum(item.book - item.audited for item in wrong)
    projected = round(sum(item.weight * (item.book - item.audited) for item in wrong))
    if plan.method is SamplingMethod.MONETARY_UNIT:
        upper, under = (_stringer(plan, design, wrong, sign) for sign in (1, -1))
        within = max(upper, under) <= plan.tolerable * design.book_value
        understated = any(item.audited > item.book for item in wrong)
        return Projection(len(wrong), found, projected, upper, under if understated else None, within)
    upper = max(_worst_case(plan, design, wrong), projected)
    rate = sum(item.weight for item in wrong) / design.count
    highest = (
        max(upper_rate(len(wrong), design.size, plan.confidence), rate) if design.largest_unseen else rate
    )
    seen = sum(item.weight * item.book for item in items)
    by_ratio = round(projected * design.book_value / seen) if seen else projected
    even = min(max(_even_case(plan, design, wrong), projected, by_ratio), upper)
    within = highest <= plan.tolerable
    return Projection(len(wrong), found, projected, upper, None, within, rate, highest, by_ratio, even)


def _stringer(plan: Plan, design: SampleDesign, wrong: Sequence[Examined], sign: int) -> int:
    """The Stringer bound on overstatement (sign 1) or understatement (-1), with the large items' errors."""
    errors = [(sign * (item.book - item.audited), item.book) for item in wrong]
    certain = sum(error for error, book in errors if error > 0 and book >= design.interval)
    taints = sorted(
        (error / book for error, book in errors if error > 0 and book < design.interval), reverse=True
    )
    factors = [poisson_factor(count, plan.confidence) for count in range(len(taints) + 1)]
    bound = factors[0] + sum(taint * (factors[at + 1] - factors[at]) for at, taint in enumerate(taints))
    if not design.worth(design.count):
        return sum(error for error, _ in errors if error > 0)
    return certain + math.ceil(bound * design.interval)


def _worst_case(plan: Plan, design: SampleDesign, wrong: Sequence[Examined]) -> int:
    """The Stringer bound for items that all had the same chance, whatever their amount.

    Such a sample limits how many items are misstated, and by what share, but cannot tell which ones. So the
    limit puts them among the largest that were not seen. Normal-theory limits assume otherwise, and fall far
    short of their confidence when errors are rare or amounts skewed.
    """
    limit = float(sum(max(item.book - item.audited, 0) for item in wrong))
    for seen, (taint, rate) in enumerate(_layers(plan, design, wrong)):
        limit += taint * design.worth(math.ceil(rate * design.count) - seen)
    return math.ceil(limit)


def _even_case(plan: Plan, design: SampleDesign, wrong: Sequence[Examined]) -> int:
    """The same with the errors in items of average amount: the upper error rate applied to the book value."""
    return math.ceil(design.book_value * sum(taint * rate for taint, rate in _layers(plan, design, wrong)))


def _layers(plan: Plan, design: SampleDesign, wrong: Sequence[Examined]) -> list[tuple[float, float]]:
    """Slices of an item's value, from the top, each with the upper rate of the items overstated that far."""
    taints = sorted(
        (1 - item.audited / item.book for item in wrong if item.audited < item.book), reverse=True
    )
    return [
        (more - less, upper_rate(seen, design.size, plan.confidence))
        for seen, (more, less) in enumerate(pairwise([1.0, *taints, 0.0]))
    ]

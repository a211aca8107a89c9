"""The search for two figures whose quotient or difference says what neither says alone."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import special

from scoring.features.accounts import Amount
from scoring.features.feature import Feature
from scoring.features.ranks import correlations, medians
from scoring.features.table import FeatureTable
from scoring.learners.additive import Additive
from scoring.learners.contract import TrainingRows
from scoring.ranker import Reason
from scoring.running.blocks import blocks

_MOST = 20
_MOST_PER_FIGURE = 4
_BINS = 12
_LEADERS = 40
_NEIGHBOURS = 6
_ROWS = 20_000
_COMPARABLE_SIZES = 20
# At most this many pairs may clear the bar by luck. A useless pair costs less than a missed one.
_FALSE_ALARMS = 3
_SMOOTH = np.cos(np.pi * np.outer(np.arange(_BINS) + 0.5, [1, 2]) / _BINS) * (2 / _BINS) ** 0.5


@dataclass(frozen=True)
class Pair(Feature):
    """Two figures that a model reads together."""

    noun: ClassVar[str]

    def say_blank(self) -> str:
        return f"{self.label} cannot be computed"

    def reason_from(
        self, value: float, sides: Sequence[Feature], values: Sequence[float], remark: str = ""
    ) -> Reason:
        """Names both figures. Their ratio or difference is added only where they share a unit."""
        said = [
            side.say_blank() if math.isnan(own) else side.say(own)
            for side, own in zip(sides, values, strict=True)
        ]
        if _comparable(*sides) and math.isfinite(value) and self.peer_value:
            sentence = f"{' and '.join(said)}{remark}: a {self.noun} of {self.show(value)}"
            sentence += f" (portfolio: {self.peer_value})"
            return Reason(self.code, self.label, sentence, self.columns, self.show(value), self.peer_value)
        shown = " and ".join(side.reason(own).value for side, own in zip(sides, values, strict=True))
        peers, label = " and ".join(side.peer_value for side in sides), " with ".join(self.columns)
        return Reason(
            self.code,
            label,
            f"{' while '.join(said)}{remark} (portfolio: {peers})",
            self.columns,
            shown,
            peers,
        )


@dataclass(frozen=True)
class Quotient(Pair):
    noun = "ratio"


@dataclass(frozen=True)
class Difference(Pair):
    noun = "difference"


def _comparable(first: Feature, second: Feature) -> bool:
    """Most columns state no unit, so figures of very different sizes are taken to be in different ones."""
    if isinstance(first, Amount) and isinstance(second, Amount):
        return True
    small, large = sorted((abs(first.peer), abs(second.peer)))
    return first.unit == second.unit and large <= _COMPARABLE_SIZES * small


@dataclass(frozen=True, eq=False)
class Pairs:
    """`left` and `right` are places in the table."""

    features: tuple[Feature, ...]
    left: np.ndarray
    right: np.ndarray

    @cached_property
    def _divides(self) -> np.ndarray:
        return np.array([type(feature) is Quotient for feature in self.features], bool)

    def apply(self, table: FeatureTable) -> tuple[np.ndarray, np.ndarray]:
        left, right = table.values[:, self.left], table.values[:, self.right]
        values = np.where(self._divides, _divide(left, right), left - right)
        return values, table.muted[:, self.left] | table.muted[:, self.right]


def find_pairs(table: FeatureTable, sample: TrainingRows) -> Pairs:
    """The pairs that explain a first model's errors better than the luckiest of as much noise would."""
    figures = np.flatnonzero([is_plain_figure(feature) for feature in table.features])
    if len(figures) < 2:
        return Pairs((), figures[:0], figures[:0])
    matrix, target = sample.matrix[:_ROWS], sample.target[:_ROWS]
    first = Additive(steps=15).fit(TrainingRows(matrix, target, sample.entities[:_ROWS], sample.seed))
    effects = np.vstack([first.contributions(matrix[rows]) for rows in blocks(*matrix.shape)])
    expected = special.expit(first.intercept + effects.sum(axis=1))
    left, right = figures[_candidates(matrix[:, figures], effects[:, figures].std(axis=0))]
    gains = _gains(np.ascontiguousarray(table.values[:_ROWS].T), left, right, target, expected)

    noise = -special.ndtri(_FALSE_ALARMS / (2 * gains.size))
    chosen: list[int] = []
    uses: Counter[int] = Counter()
    for pair in np.argsort(-gains.max(axis=0), kind="stable"):
        if gains[:, pair].max() < noise or len(chosen) == _MOST:
            break
        if max(uses[left[pair]], uses[right[pair]]) < _MOST_PER_FIGURE:
            uses.update((left[pair], right[pair]))
            chosen.append(pair)
    features = [_describe(table, left[p], right[p], divides=gains[0, p] >= gains[1, p]) for p in chosen]
    return Pairs(tuple(features), left[chosen], right[chosen])


def is_plain_figure(feature: Feature) -> bool:
    return type(feature) in (Feature, Amount)


def _candidates(matrix: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Two rows of places: all pairs of the strongest figures, and each figure with those most like it."""
    likeness = correlations(matrix)
    np.fill_diagonal(likeness, -1)
    wanted = np.zeros(likeness.shape, bool)
    np.put_along_axis(wanted, np.argsort(-likeness, axis=1, kind="stable")[:, :_NEIGHBOURS], True, axis=1)
    leaders = np.argsort(-strength, kind="stable")[:_LEADERS]
    wanted[np.ix_(leaders, leaders)] = True
    pairs = np.array(np.nonzero(np.triu(wanted | wanted.T, 1)))
    # The figure that is less often zero makes the better denominator.
    zeros = np.count_nonzero(matrix == 0, axis=0)
    return np.where(zeros[pairs[1]] > zeros[pairs[0]], pairs[::-1], pairs)


def _gains(
    columns: np.ndarray, left: np.ndarray, right: np.ndarray, target: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """For quotients and for differences: the z-score of a pattern in the errors along each candidate.

    It is the greater of two chi-squared tests over equal bins: for any pattern, and for a smooth one.
    """
    errors = target - expected
    # Half the variance is the observed one, so that a few surprising cases cannot pass for a pattern.
    moments = (errors + 0.5j * (expected * (1 - expected) + errors**2)).astype(np.complex64)
    starts = np.arange(_BINS) * len(target) // _BINS
    gains, step = np.empty((2, len(left))), 1 + 100_000 // len(target)
    for start in range(0, len(left), step):
        some = slice(start, start + step)
        first, second = columns[left[some]], columns[right[some]]
        for operation, values in enumerate((_divide(first, second), first - second)):
            sums = np.add.reduceat(moments.take(_order(values)), starts, axis=1)
            surprise = sums.real / np.sqrt(sums.imag + 0.5)
            gains[operation, some] = np.maximum(_z_score(surprise), _z_score(surprise @ _SMOOTH))
    return gains


def _z_score(deviates: np.ndarray) -> np.ndarray:
    """Of the sum of squares in each row, by the approximation of Wilson and Hilferty."""
    variance = 2 / (9 * deviates.shape[1])
    return (np.cbrt((deviates**2).mean(axis=1)) - 1 + variance) / variance**0.5


def _order(values: np.ndarray) -> np.ndarray:
    """A stable argsort of each row, several times faster: it sorts the positions inside the values' bits."""
    bits = values.view(np.int64)
    keys = (bits ^ ((bits >> 63) & np.int64(2**63 - 1))) & ~0xFFFF | np.arange(values.shape[1])
    keys.sort(axis=1)
    return keys & 0xFFFF


def _divide(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return left / np.where(right == 0, np.nan, right)


def _describe(table: FeatureTable, left: int, right: int, *, divides: bool) -> Feature:
    first, second = table.features[left], table.features[right]
    above, below = table.values[:, [left]], table.values[:, [right]]
    peer = float(medians(_divide(above, below) if divides else above - below)[0])
    kind, word = (Quotient, "to") if divides else (Difference, "less")
    unit = first.unit if first.unit == second.unit and not divides else ""
    label = f"{first.label} {word} {second.label}"
    return kind(first.code, label, first.columns + second.columns, peer, unit)

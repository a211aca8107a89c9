"""Outliers in any table: values far out in their column, at odds with the others, or in rare categories."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtri

from scoring.concerns.peers import Ranks, VariableEvidence, assessment_of, grouped, peer_sets, total_of
from scoring.concerns.variables import PeerVariables, Values, Variables
from scoring.dataset import Dataset
from scoring.features.ranks import pearson
from scoring.inputs.rows import period_days
from scoring.ranker import Assessment, Muted, Reason

# Relations between columns are trusted only with this many peers for each column.
_PEERS_PER_COLUMN = 5
# Keeps two nearly equal columns from making an outlier of every small difference between them.
_RIDGE = 0.02
# In squared standard deviations. Below this a value adds little, so many dull columns drown no stark one.
_ORDINARY = 4
# The points for each unit of a warning's weight: about those of a figure 3.5 standard deviations out.
_WARNING = 10
# Where nearly all peers have the same share, such as nil, another is measured in steps of this size.
_SHARE_STEP = 0.1
_REMARKS = {0: "", 1: ", high given the other figures", -1: ", low given the other figures"}


@dataclass(frozen=True, eq=False)
class UnusualPeriod:
    """`contrasts` turns a row's normal scores into how far each is from what the others predict."""

    spread: PeerVariables
    contrasts: np.ndarray | None
    totals: Ranks | None = None
    #: For each number, the reach to use where the bulk of peers has one value; 0 if it has none.
    steps: tuple[float, ...] = ()

    def deviations(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        """In standard deviations: each number on its own, and given the others."""
        ranks, scores = self.spread.ranks, self.spread.normal_scores(values)
        # A rank cannot tell the highest value from a wild one, so the distance past the bulk is added.
        low, middle, high = (ranks.quantiles(level)[:, None] for level in (0.1, 0.5, 0.9))
        reach = np.where(values.numbers > middle, high - middle, middle - low)
        reach = np.maximum(reach, (high - low) / 4)
        reach = np.where(reach > 0, reach, np.array(self.steps or [0])[:, None])
        reach = np.where(reach > 0, reach, np.abs(middle))
        reaches = np.abs(values.numbers - middle) / np.where(reach > 0, reach, np.inf)
        alone = np.abs(scores) + np.log(np.fmax(reaches / 2, 1))
        if self.contrasts is None:
            return alone, np.zeros_like(alone)
        # A blank would pass for a typical value at odds with its relatives, so they go unjudged.
        blank = np.isnan(values.numbers)
        judged = ~blank & (np.abs(self.contrasts) @ blank < 0.5)
        return alone, judged * (self.contrasts @ scores)

    def points(self, values: Values, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each variable's points; and for numbers, 1 or -1 where only the others make it high or low."""
        alone, given_others = self.deviations(_without_warnings(values, weights))
        rare = [
            _rarity(counts)[codes] for counts, codes in zip(self.spread.counts, values.codes, strict=True)
        ]
        squares = np.vstack([np.maximum(alone, np.abs(given_others)), *rare]) ** 2
        at_odds = np.sign(given_others) * (np.abs(given_others) > np.maximum(alone, 2))
        points, warns = np.maximum(squares - _ORDINARY, 0) + 0.1 * squares, np.flatnonzero(weights)
        points[warns] = _WARNING * weights[warns, None] * (values.numbers[warns] > 0)
        return points, at_odds


def _without_warnings(values: Values, weights: np.ndarray) -> Values:
    """A warning counts by its weight. It is not ranked, and no other figure stands in for it in a reason."""
    if not weights.any():
        return values
    return replace(values, numbers=np.where(weights[:, None] > 0, np.nan, values.numbers))


def _rarity(counts: np.ndarray) -> np.ndarray:
    """For each code, the deviation that is as rare as being in so small a category. Blank is not rare."""
    ordered = np.sort(counts)
    as_rare = np.cumsum(ordered)[np.searchsorted(ordered, counts, side="right") - 1]
    rarity = -ndtri(np.maximum(as_rare, 0.5) / (2 * counts.sum()))
    rarity[0] = 0
    return rarity * (counts[1:].sum() > 0)


@dataclass(frozen=True, eq=False)
class UnusualRanker:
    variables: Variables
    groups: list[list[int]]
    periods: tuple[UnusualPeriod, ...]

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        variables = Variables.of(dataset)
        values = variables.read(dataset)
        periods, weights = [], variables.warning_weights
        steps = tuple(_SHARE_STEP * is_share for is_share in variables.shares)
        for day, rows in peer_sets(period_days(dataset)):
            peers = values.take(rows)
            spread = variables.spread(day, _without_warnings(peers, weights))
            correlation, contrasts = pearson(spread.normal_scores(peers)), None
            if len(rows) >= _PEERS_PER_COLUMN * np.count_nonzero(spread.ranks.counts):
                precision = np.linalg.inv(correlation + _RIDGE * np.eye(len(correlation)))
                contrasts = (precision / np.sqrt(precision.diagonal())[:, None]).astype(np.float32)
            period = UnusualPeriod(spread, contrasts, steps=steps)
            periods.append(replace(period, totals=Ranks.of(total_of(period.points(peers, weights)[0])[None])))
        return cls(variables, grouped(variables.groups(correlation)), tuple(periods))

    def assess(self, dataset: Dataset, muted: Muted) -> Assessment:
        values = self.variables.read(dataset)
        at_odds = np.zeros((len(values.numbers) + len(values.codes), len(dataset)), dtype=np.int8)

        def weigh(number: int, rows: np.ndarray) -> VariableEvidence:
            period = self.periods[number]
            assert period.totals is not None
            points, odds = period.points(values.take(rows), self.variables.warning_weights)
            at_odds[: len(values.numbers), rows] = odds
            return VariableEvidence(points, period.totals.percentile)

        def reason(number: int, row: int, variable: int) -> Reason:
            remark = _REMARKS[at_odds[variable, row]]
            return self.variables.reason(dataset, values, self.periods[number].spread, row, variable, remark)

        taken_on = [period.spread.day for period in self.periods]
        return assessment_of(taken_on, period_days(dataset), self.groups, weigh, reason, values.coverage)

"""Who a row is compared with, and where it stands among them. Peers are never of a later period."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.special import ndtr

from scoring.inputs.rows import rows_by_label
from scoring.ranker import Assessment, Attribution, Coverage, Reason
from scoring.running.blocks import blocks

# Peers are the rows of the last twelve months, and of earlier periods too until there are this many.
_ENOUGH_PEERS = 100
_YEAR_DAYS = 355
# With many distinct dates, peers are taken afresh once this share of them is new.
_RENEWAL = 0.2
# Quantiles lie closest in the tails, where the order matters most.
_LEVELS = ndtr(np.linspace(-4.5, 4.5, 181))
_MEDIAN = len(_LEVELS) // 2


def peer_sets(days: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each day on which peers are taken, with their positions. No later row changes an earlier set."""
    order = np.argsort(days, kind="stable")
    dates, starts, counts = np.unique(days[order], return_index=True, return_counts=True)
    due = 0.0
    for date, stop in zip(dates.tolist(), (starts + counts).tolist(), strict=True):
        if stop >= due:
            first = min(
                np.searchsorted(dates, date - _YEAR_DAYS),
                np.searchsorted(starts, max(stop - _ENOUGH_PEERS, 0), side="right") - 1,
            )
            peers = order[starts[first] : stop]
            due = stop + _RENEWAL * len(peers)
            yield date, peers


def rows_by_set(taken_on: list[int], days: np.ndarray) -> Iterable[tuple[int, np.ndarray]]:
    """Each peer set's number, with the rows that it is the latest for."""
    numbers = np.maximum(np.searchsorted(taken_on, days, side="right") - 1, 0)
    return rows_by_label(numbers).items()


@dataclass(frozen=True, eq=False)
class Ranks:
    """The frozen distributions of several variables. Arrays of values are variables by rows.

    Attributes:
        knots: Quantiles of each variable.
        shares: The share of peers below each knot, with ties counted as half.
        counts: How many peers had a value.
    """

    knots: np.ndarray
    shares: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        knots = np.full((len(values), len(_LEVELS)), np.nan)
        shares, counts = knots.copy(), np.zeros(len(values), dtype=int)
        for number, variable in enumerate(values):
            known = np.sort(variable[np.isfinite(variable)])
            if count := len(known):
                knots[number] = known[(_LEVELS * count).astype(int)]
                below, through = (np.searchsorted(known, knots[number], side) for side in ("left", "right"))
                shares[number], counts[number] = (below + through) / (2 * count), count
        return cls(knots, shares, counts)

    @property
    def medians(self) -> np.ndarray:
        return self.knots[:, _MEDIAN]

    def quantiles(self, level: float) -> np.ndarray:
        return self.knots[:, np.searchsorted(_LEVELS, level)]

    def share_below(self, values: np.ndarray) -> np.ndarray:
        """Strictly between 0 and 1; NaN for a blank, and where no peer had a value."""
        return np.array([self.share_of(*pair) for pair in enumerate(values)]).reshape(values.shape)

    def share_of(self, variable: int, values: np.ndarray) -> np.ndarray:
        shares = np.interp(values, self.knots[variable], self.shares[variable])
        return np.where(np.isnan(values), np.nan, shares)

    def percentile(self, totals: np.ndarray) -> np.ndarray:
        """For the ranks of one variable. Beyond the highest peer it still rises, towards 1."""
        top, share = self.knots[0, -1], self.shares[0, -1]
        beyond = np.maximum(totals - top, 0)
        return np.interp(totals, self.knots[0], self.shares[0]) + (1 - share) * beyond / (
            beyond + abs(top) + 1
        )


@dataclass(frozen=True, eq=False)
class VariableEvidence:
    """What each variable says about some rows, and the rising function that turns its sum into a score.

    `parts` are as in `Assessment`.
    """

    points: np.ndarray
    to_score: Callable[[np.ndarray], np.ndarray]
    parts: dict[str, np.ndarray] = field(default_factory=dict)


def assessment_of(
    taken_on: list[int],
    days: np.ndarray,
    groups: list[list[int]],
    weigh: Callable[[int, np.ndarray], VariableEvidence],
    reason: Callable[[int, int, int], Reason],
    coverage: Coverage,
) -> Assessment:
    """Scores, and their parts: the distance from the score of no evidence, shared out by points.

    Args:
        groups: The variables that make each reason.
        weigh: The evidence for a peer set's number and the positions of its rows.
        reason: The words for a peer set's number, a row and a variable.
    """
    scores, of_parts = np.full(len(days), np.nan), dict[str, np.ndarray]()
    for number, all_rows in rows_by_set(taken_on, days):
        for block in blocks(len(all_rows), sum(map(len, groups))):
            evidence = weigh(number, rows := all_rows[block])
            scores[rows] = evidence.to_score(total_of(evidence.points))
            for name, found in evidence.parts.items():
                if name not in of_parts:
                    of_parts[name] = np.full(len(days), np.nan)
                of_parts[name][rows] = found
    for found in (scores, *of_parts.values()):
        found[~coverage.assessed] = np.nan

    def attribute(asked: np.ndarray) -> Attribution:
        base, sets = np.zeros(len(asked)), np.zeros(len(asked), dtype=int)
        parts = np.zeros((sum(map(len, groups)), len(asked)))
        for number, places in rows_by_set(taken_on, days[asked]):
            evidence = weigh(number, asked[places])
            totals = total_of(evidence.points)
            base[places], sets[places] = evidence.to_score(np.zeros(1))[0], number
            rise = np.nan_to_num(scores[asked[places]] - base[places])
            parts[:, places] = evidence.points * rise / np.where(totals == 0, np.inf, totals)
        amounts = np.column_stack([parts[group].sum(axis=0) for group in groups])

        def describe(place: int, group: int) -> Reason:
            members = groups[group]
            leading = (parts[members, place] * np.sign(amounts[place, group])).argmax()
            return reason(int(sets[place]), int(asked[place]), members[leading])

        def moved(before: int, now: int) -> np.ndarray:
            """By the change in points, on today's scale. A share of the score can grow as its sign fades."""
            then, today = (weigh(int(sets[place]), asked[[place]]) for place in (before, now))
            totals = np.concatenate([total_of(then.points), total_of(today.points)])
            slope = np.diff(today.to_score(totals))[0] / (np.diff(totals)[0] or np.inf)
            return np.array([(today.points - then.points)[group].sum() * slope for group in groups])

        return Attribution(base, amounts, describe, moved=moved)

    return Assessment(scores, attribute, coverage=coverage, parts=of_parts)


def total_of(points: np.ndarray) -> np.ndarray:
    """Rounded, because the order of a sum depends on the number of rows and must not break a tie."""
    return points.sum(axis=0).round(9)


def grouped(labels: list[str]) -> list[list[int]]:
    """The positions of each distinct label."""
    groups: dict[str, list[int]] = {}
    for position, label in enumerate(labels):
        groups.setdefault(label, []).append(position)
    return list(groups.values())

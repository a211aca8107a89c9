"""What each cut-off would flag and find, and which cut-off to suggest."""

from bisect import bisect_right
from dataclasses import dataclass


@dataclass(frozen=True)
class Confusion:
    """The validation rows, split at a cut-off. A share of nothing is 0."""

    cutoff: float
    found: int
    false_alarms: int
    missed: int
    cleared: int
    precision: float
    recall: float
    specificity: float
    f1: float
    accuracy: float
    workload: float


@dataclass(frozen=True)
class Curves:
    """Lists of one length, by falling cut-off: from flagging no row to flagging all.

    A row is flagged when its score is at least the cut-off. ROC is `recall` over `false_alarm_rate`,
    precision-recall is `precision` over `recall`, and gains is `recall` over `workload`. Long curves are
    thinned, least at the top of the ranking; every point is exact. `Curves(**that)` reads the JSON back.
    """

    cutoffs: list[float]
    flagged: list[int]
    found: list[int]
    recall: list[float]
    precision: list[float]
    false_alarm_rate: list[float]
    workload: list[float]

    def at(self, point: int) -> Confusion:
        rows, failures, flagged, found = (
            self.flagged[-1],
            self.found[-1],
            self.flagged[point],
            self.found[point],
        )
        cleared = rows - failures - (flagged - found)
        return Confusion(
            *(self.cutoffs[point], found, flagged - found, failures - found, cleared),
            precision=found / max(flagged, 1),
            recall=self.recall[point],
            specificity=1 - self.false_alarm_rate[point],
            f1=2 * found / (flagged + failures),
            accuracy=(found + cleared) / rows,
            workload=self.workload[point],
        )

    def for_capacity(self, share: float) -> int:
        """The point that flags the most rows within this share of them."""
        return max(bisect_right(self.workload, share) - 1, 0)

    def for_costs(self, miss: float, false_alarm: float) -> int:
        """The point at which misses and false alarms together would have cost least."""
        costs = [
            false_alarm * (flagged - found) - miss * found
            for flagged, found in zip(self.flagged, self.found, strict=True)
        ]
        return costs.index(min(costs))

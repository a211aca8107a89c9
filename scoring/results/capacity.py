"""The bands of the list that an auditor works down, perhaps for a team that can examine only so many."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from scoring.results.bands import Cutoffs
from scoring.settings import Settings

_LEAST_TO_SET_BANDS = 20


@dataclass(frozen=True, eq=False)
class Worklist:
    """`rows` marks those on the list: by default, the rows to score. `capacity` is the high band's size."""

    rows: np.ndarray | None = None
    capacity: int | None = None

    def cutoffs(
        self, priority: np.ndarray, known: np.ndarray, settings: Settings, fixed: Cutoffs | None = None
    ) -> Cutoffs:
        """Without a capacity, the `fixed` ones or the settings' shares. A short list borrows other rows."""
        assessed = ~np.isnan(priority)
        lists = [rows & assessed for rows in (self.rows, ~known) if rows is not None]
        least = 1 if self.capacity else _LEAST_TO_SET_BANDS
        values = priority[next((rows for rows in lists if rows.sum() >= least), assessed)]
        if self.capacity:
            return cutoffs_for(self.capacity, values, settings.medium_share)
        return fixed or Cutoffs.at_shares(values, settings.high_share, settings.medium_share)


class Falling(Protocol):
    """Priorities from the highest down, which need not be in memory."""

    def __len__(self) -> int: ...

    def at(self, rank: int) -> float:
        """The highest has the rank 1."""

    def reaching(self, least: float) -> int: ...


@dataclass(frozen=True, eq=False)
class _Sorted:
    rising: np.ndarray

    def __len__(self) -> int:
        return len(self.rising)

    def at(self, rank: int) -> float:
        return float(self.rising[-rank])

    def reaching(self, least: float) -> int:
        return int((self.rising >= least).sum())


def cutoffs_for(capacity: int, values: np.ndarray | Falling, medium_share: float) -> Cutoffs:
    """The high band is the top `capacity` of the values, and the medium band that share of them below it.

    >>> cutoffs_for(2, np.array([0.9, 0.1, 0.7, 0.4, 0.5]), 0.2)
    Cutoffs(high=0.7, medium=0.5)
    """
    falling = _Sorted(np.sort(values[~np.isnan(values)])) if isinstance(values, np.ndarray) else values
    high = _least_of_first(falling, capacity)
    return Cutoffs(high, min(high, _least_of_first(falling, capacity + round(medium_share * len(falling)))))


def _least_of_first(falling: Falling, count: int) -> float:
    """Equal values share a band. They go to the side that leaves it nearer its size, but not empty."""
    least = falling.at(min(count, len(falling)))
    above, reaching = falling.reaching(math.nextafter(least, math.inf)), falling.reaching(least)
    all_alike = not above and reaching == len(falling) > count
    left_out = all_alike or (above and count - above < reaching - count)
    return math.nextafter(least, math.inf) if left_out else least

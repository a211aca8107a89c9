"""Bands for a team that can examine only so many."""

import math

import numpy as np

from scoring.bands import Cutoffs


def cutoffs_for(capacity: int, values: np.ndarray, medium_share: float) -> Cutoffs:
    """The high band is the top `capacity` of the values, and the medium band that share of them below it.

    >>> cutoffs_for(2, np.array([0.9, 0.1, 0.7, 0.4, 0.5]), 0.2)
    Cutoffs(high=0.7, medium=0.5)
    """
    falling = np.sort(values[~np.isnan(values)])[::-1]
    high = _least_of_first(falling, capacity)
    return Cutoffs(high, min(high, _least_of_first(falling, capacity + round(medium_share * len(falling)))))


def _least_of_first(falling: np.ndarray, count: int) -> float:
    """Equal values share a band. They go to the side that leaves it nearer its size, but not empty."""
    least = float(falling[min(count, len(falling)) - 1])
    above, reaching = (falling > least).sum(), (falling >= least).sum()
    all_alike = not above and reaching == len(falling) > count
    left_out = all_alike or (above and count - above < reaching - count)
    return math.nextafter(least, math.inf) if left_out else least

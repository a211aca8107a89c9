"""High, medium, low and not assessed. Importing this loads nothing heavy."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import numpy as np


class Band(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    NOT_ASSESSED = "not assessed"

    @property
    def label(self) -> str:
        return self.capitalize()


@dataclass(frozen=True)
class Cutoffs:
    """The least values in the high and medium bands: of expected loss if there is one, else of the score."""

    high: float
    medium: float

    @classmethod
    def at_shares(cls, values: "np.ndarray", high: float, medium: float) -> Self:
        """Cut-offs that put these shares of the values in each band. NaN is no value."""
        values = values[values == values]
        return cls(_least_of_top(values, high), _least_of_top(values, high + medium))

    def bands(self, values: "np.ndarray") -> list[Band]:
        """NaN is not assessed."""
        order, steps = tuple(Band), (values < self.high).astype(int) + (values < self.medium)
        return [order[step] for step in (steps + 3 * (values != values)).tolist()]


def _least_of_top(values: "np.ndarray", share: float) -> float:
    count = max(1, round(share * len(values)))
    least = float(values[values.argpartition(-count)[-count]])
    # Equal values share a band, and a crowd of them is no reason to look at any one.
    crowded = (values >= least).sum() > 2 * count
    return math.nextafter(least, math.inf) if crowded else least

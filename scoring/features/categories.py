"""A category as one number: the rate of the outcome at its level, drawn towards the overall rate."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.features.feature import Category
from scoring.features.table import FeatureTable

# With more parts, trees learn to read a part's own outcomes from the small differences between them.
_PARTS = 3


@dataclass(frozen=True, eq=False)
class Rates:
    """For the categories at `places` in a table: by how much each level's rate exceeds the overall one."""

    places: list[int]
    excess: tuple[np.ndarray, ...]

    @classmethod
    def of(cls, table: FeatureTable, rows: np.ndarray | slice, target: np.ndarray) -> Self:
        """From these rows, for each of which `target` has an entry."""
        sizes = {p: len(f.levels) + 1 for p, f in enumerate(table.features) if isinstance(f, Category)}
        excess = (_excess(_slots(table.values[rows, place]), target, size) for place, size in sizes.items())
        return cls(list(sizes), tuple(excess))

    @classmethod
    def learn(cls, table: FeatureTable, target: np.ndarray) -> tuple[Self, np.ndarray]:
        """Also returns the encoded training rows, each from the outcomes of other entities only."""
        rates, parts = cls.of(table, slice(None), target), table.entities % _PARTS
        encoded = np.zeros((len(table), len(rates.places)))
        for part in np.unique(parts):
            own = parts == part
            for column, excess in enumerate(cls.of(table, ~own, target[~own]).excess):
                encoded[own, column] = excess[_slots(table.values[own, rates.places[column]])]
        return rates, encoded

    def encode(self, matrix: np.ndarray) -> None:
        for place, excess in zip(self.places, self.excess, strict=True):
            matrix[:, place] = excess[_slots(matrix[:, place])]


def _slots(codes: np.ndarray) -> np.ndarray:
    """Blank comes first, then the levels."""
    return np.fmax(codes + 1, 0).astype(int)


def _excess(slots: np.ndarray, target: np.ndarray, size: int) -> np.ndarray:
    """Empirical Bayes: a level keeps less of its own rate the less the levels differ beyond chance."""
    if len(np.unique(target)) < 2:
        return np.zeros(size)
    counts = np.bincount(slots, minlength=size)
    sums = np.bincount(slots, target - target.mean(), size)
    used = counts > 0
    beyond_chance = (sums[used] ** 2 / counts[used]).sum() / target.var() - (used.sum() - 1)
    return sums / (counts + len(slots) / max(beyond_chance, 1) + 2)

"""How far a report's topics lie from its industry's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.inputs.rows import industries_of

_LEAST_ENTITIES = 3


def industry_names(dataset: Dataset) -> list[str]:
    """Each row's, or ""."""
    places, names = industries_of(dataset)
    return [names[place] for place in places.tolist()]


@dataclass(frozen=True, eq=False)
class IndustryTopics:
    """The mean shares of each industry that has three entities or more. Each entity counts once."""

    names: tuple[str, ...]
    shares: np.ndarray

    @classmethod
    def learn(cls, shares: np.ndarray, keys: Sequence[str], industries: Sequence[str]) -> Self:
        index = pd.MultiIndex.from_arrays([industries, keys])
        by_industry = pd.DataFrame(shares, index).dropna().groupby(level=[0, 1]).mean().groupby(level=0)
        means = by_industry.mean()[by_industry.size() >= _LEAST_ENTITIES].drop("", errors="ignore")
        return cls(tuple(means.index), means.to_numpy())

    def usual(self, industries: Sequence[str]) -> np.ndarray:
        """The shares of each of these, or blanks."""
        blank = np.full((1, self.shares.shape[1]), np.nan)
        return np.vstack([self.shares, blank])[pd.Index(self.names, object).get_indexer(industries)]

    def distances(self, shares: np.ndarray, industries: Sequence[str]) -> np.ndarray:
        """The share of each report that would have to change topic to match its industry."""
        return np.abs(shares - self.usual(industries)).sum(axis=1) / 2

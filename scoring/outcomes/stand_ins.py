"""What the other columns can tell of a muted one.

A model credits a large loan only beside the income. Once the income is muted, the loan's size must also
speak for the income that usually goes with it. No outcome is read: the muted features' part in the log-odds
of the usual rows is regressed on the other features' ranks and parts.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from scoring.features.feature import Category
from scoring.features.ranks import quantiles
from scoring.features.table import FeatureTable

_STEPS = 32
_MOST_TERMS = 40
_RIDGE = 0.01
# A rank's weight is held back as much as that of a feature whose part varies by so many log-odds.
_RANK_SIZE = 0.1


@dataclass(frozen=True, eq=False)
class Ladder:
    """`edges` cut each feature of a table into equal steps. `usual` has the usual rows' steps, in halves."""

    edges: np.ndarray
    usual: np.ndarray

    @classmethod
    def of(cls, usual: FeatureTable) -> Self:
        edges = quantiles(usual.values, np.arange(1, _STEPS) / _STEPS)
        return cls(edges, _half_steps(edges, usual))

    def ranks(self, table: FeatureTable | None = None) -> np.ndarray:
        """On a bell curve, by default of the usual rows. Blanks and categories are 0."""
        steps = self.usual if table is None else _half_steps(self.edges, table)
        return _RANK_SIZE * special.ndtri(np.arange(2 * _STEPS) / (2 * _STEPS))[steps]


def _half_steps(edges: np.ndarray, table: FeatureTable) -> np.ndarray:
    steps = np.full(table.values.shape, _STEPS, np.int8)
    for place, feature in enumerate(table.features):
        if not isinstance(feature, Category):
            values = table.values[:, place]
            below, within = (np.searchsorted(edges[place], values, side) for side in ("left", "right"))
            steps[:, place] = np.where(np.isnan(values), _STEPS, below + within + 1)
    return steps


def weights_for(lost: np.ndarray, terms: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """A weight for each of the centred `terms`, of which the `usable` most like `lost` get any."""
    together, sizes = (lost - lost.mean()) @ terms, np.square(terms).sum(axis=0)
    likeness = np.where(usable & (sizes > 1e-9), together**2 / np.maximum(sizes, 1e-9), 0)
    chosen = np.argsort(-likeness, kind="stable")[: min(_MOST_TERMS, np.count_nonzero(likeness))]
    weights = np.zeros(terms.shape[1])
    if len(chosen):
        ridge = _RIDGE * sizes[chosen].mean() * np.eye(len(chosen))
        weights[chosen] = np.linalg.solve(terms[:, chosen].T @ terms[:, chosen] + ridge, together[chosen])
    return weights

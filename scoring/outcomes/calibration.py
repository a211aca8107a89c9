"""From the learners' margins to one probability."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# Above zero, so that a model no better than chance still orders the rows and is never turned upside down.
_LEAST_WEIGHT = 0.01
# How firmly the weights are drawn towards a plain average. It matters only with few outcomes.
_PRIOR = 4.0
# A score of exactly 0 or 1 would claim a certainty that no model has, and tie the rows that reach it.
_LARGEST_MARGIN = 30


def logistic(margins: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-margins.clip(-_LARGEST_MARGIN, _LARGEST_MARGIN)))


@dataclass(frozen=True, eq=False)
class Blend:
    """A logistic regression on held-out margins: the only thing that is learnt across folds."""

    intercept: float
    weights: np.ndarray

    @classmethod
    def fit(cls, margins: np.ndarray, outcome: np.ndarray) -> Self:
        from scipy import optimize

        count = margins.shape[1]
        design = np.column_stack([np.ones(len(margins)), margins])
        start = np.array([np.log(outcome.sum() / (1 - outcome).sum()), *[1 / count] * count])
        firmness = np.array([0, *[_PRIOR] * count])

        def cost(terms: np.ndarray) -> tuple[float, np.ndarray]:
            blended, pull = design @ terms, firmness * (terms - start)
            value = (np.logaddexp(0, blended) - outcome * blended).sum() + pull @ (terms - start) / 2
            return value, (logistic(blended) - outcome) @ design + pull

        bounds = [(None, None), *[(_LEAST_WEIGHT, None)] * count]
        terms = optimize.minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(float(terms[0]), terms[1:])

    def margin(self, margins: np.ndarray) -> np.ndarray:
        """The log-odds of each row."""
        return self.intercept + (margins * self.weights).sum(axis=1)

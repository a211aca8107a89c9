"""Models that weigh and add their columns. scikit-learn fits them, and scoring needs only the weights."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring.learners.contract import TrainingRows

#: Held while liblinear fits. All threads share its random numbers, so results would otherwise vary.
LIBLINEAR = threading.Lock()
#: liblinear penalises the intercept like a weight. Scaled by this, it is nearly free.
FREE_INTERCEPT = 10
# A column with a larger standard deviation is narrowed to this: no solver converges on raw amounts.
_WIDEST = 10


@dataclass(frozen=True, eq=False)
class FittedLinear:
    """`level` is the margin at `centre`. Only a plain logistic regression has `errors` and an `aic`."""

    level: float
    weights: np.ndarray
    centre: np.ndarray
    log_odds: bool = False
    errors: np.ndarray | None = None
    aic: float | None = None

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        return self.level + self.contributions(matrix).sum(axis=1)

    def contributions(self, matrix: np.ndarray) -> np.ndarray:
        return (matrix - self.centre) * self.weights


def standardised(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """With each column's centre and scale. A constant column becomes zeros."""
    centre, spread = matrix.mean(axis=0), matrix.std(axis=0)
    varies = spread > 1e-12 * np.abs(centre)
    scale = np.where(varies, spread, 1)
    return (matrix - centre) / scale * varies, centre, scale


def coefficients_of(estimator: Any, sample: TrainingRows) -> FittedLinear:
    """Fit one of scikit-learn's linear models, and keep only its coefficients."""
    centre, scale = sample.matrix.mean(axis=0), np.maximum(sample.matrix.std(axis=0) / _WIDEST, 1)
    estimator.fit((sample.matrix - centre) / scale, sample.target, sample_weight=sample.weights)
    return FittedLinear(float(np.ravel(estimator.intercept_)[0]), np.ravel(estimator.coef_) / scale, centre)


@dataclass(frozen=True)
class LeastSquares:
    """Ridge regression."""

    strength: float

    def fit(self, sample: TrainingRows) -> FittedLinear:
        from sklearn.linear_model import Ridge  # The default model loads this module, and needs no more.

        return coefficients_of(Ridge(self.strength), sample)

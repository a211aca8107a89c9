"""Models that weigh and add their columns, and the one solver that they share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scoring.learners.contract import TrainingRows

Loss = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]
"""From margins and targets to each row's loss, with its first and second derivative in the margin."""

_MOST_STEPS = 40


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


@dataclass(frozen=True, eq=False)
class Problem:
    """A sum of losses to minimise. `design` is a column of ones and then the columns, standardised.

    Standardising serves the arithmetic alone: penalties and results are those of the columns as given.
    """

    design: np.ndarray
    target: np.ndarray
    weights: np.ndarray
    loss: Loss
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, sample: TrainingRows, loss: Loss) -> Self:
        centre, spread = sample.matrix.mean(axis=0), sample.matrix.std(axis=0)
        scale = np.where(spread > 1e-12 * np.abs(centre), spread, np.inf)
        design = np.column_stack([np.ones(len(sample.target)), (sample.matrix - centre) / scale])
        return cls(design, sample.target, sample.row_weights, loss, centre, scale)

    def only(self, terms: np.ndarray) -> Self:
        """With these columns of the design, of which the first must be 0."""
        return replace(self, design=self.design[:, terms], scale=self.scale[terms[1:] - 1])

    def evaluate(self, terms: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The total loss, its gradient, and each row's curvature."""
        losses, slopes, curvatures = self.loss(self.design @ terms, self.target)
        return float(self.weights @ losses), (self.weights * slopes) @ self.design, self.weights * curvatures

    def hessian(self, curvatures: np.ndarray) -> np.ndarray:
        rooted = self.design * np.sqrt(curvatures)[:, None]
        return rooted.T @ rooted

    def solve(self, ridge: float, start: np.ndarray | None = None) -> np.ndarray:
        """Newton's method on the loss plus `ridge / 2` times the sum of the squared weights."""
        penalty = np.append(0, ridge / self.scale**2)
        terms = np.zeros(len(penalty)) if start is None else start
        value, gradient, curvatures = self.evaluate(terms)
        for _ in range(_MOST_STEPS):
            value, gradient = value + penalty @ terms**2 / 2, gradient + penalty * terms
            step = np.linalg.solve(self.hessian(curvatures) + np.diag(penalty + 1e-8), gradient)
            if gradient @ step < 1e-7:
                return terms - step
            for length in 0.5 ** np.arange(30):
                tried = terms - length * step
                reached = self.evaluate(tried)
                if reached[0] + penalty @ tried**2 / 2 < value:
                    break
            else:
                break
            terms, (value, gradient, curvatures) = tried, reached
        return terms

    def fitted(self, terms: np.ndarray) -> FittedLinear:
        return FittedLinear(float(terms[0]), terms[1:] / self.scale, self.centre)


def fit_linear(sample: TrainingRows, loss: Loss, ridge: float) -> FittedLinear:
    problem = Problem.of(sample, loss)
    return problem.fitted(problem.solve(ridge))


def _squared(margins: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (margins - target) ** 2 / 2, margins - target, np.ones(len(target))


@dataclass(frozen=True)
class LeastSquares:
    """Ridge regression."""

    strength: float

    def fit(self, sample: TrainingRows) -> FittedLinear:
        return fit_linear(sample, _squared, self.strength)

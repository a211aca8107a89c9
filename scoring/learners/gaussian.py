"""Models that take each outcome's rows for a bell-shaped cloud."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from scoring.learners.contract import TrainingRows
from scoring.learners.linear import FittedLinear


@dataclass(frozen=True)
class Discriminant:
    """Both clouds have one shape. `shrinkage` draws its correlations towards zero."""

    shrinkage: float

    def fit(self, sample: TrainingRows) -> FittedLinear:
        means = np.array([sample.matrix[sample.target == answer].mean(axis=0) for answer in (0, 1)])
        within = sample.matrix - means[sample.target.astype(int)]
        scale = _spreads(sample.matrix)
        shape = (within / scale).T @ (within / scale) / len(within)
        shape = (1 - self.shrinkage) * shape + np.diag(self.shrinkage * np.diag(shape) + 1e-9)
        weights = np.linalg.solve(shape, (means[1] - means[0]) / scale) / scale
        centre = sample.matrix.mean(axis=0)
        level = special.logit(sample.mean) + (centre - means.mean(axis=0)) @ weights
        return FittedLinear(float(level), weights, centre, log_odds=True)


@dataclass(frozen=True, eq=False)
class FittedBayes:
    """`means` and `variances` have a row for "no" and one for "yes". `usual` is the mean evidence."""

    prior: float
    means: np.ndarray
    variances: np.ndarray
    usual: np.ndarray

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        return self.prior + self.usual.sum() + self.contributions(matrix).sum(axis=1)

    def contributions(self, matrix: np.ndarray) -> np.ndarray:
        no, yes = ((matrix - m) ** 2 / v + np.log(v) for m, v in zip(self.means, self.variances, strict=True))
        return (no - yes) / 2 - self.usual


@dataclass(frozen=True)
class NaiveBayes:
    """Each cloud has its own spreads, widened by `smoothing` times the column's variance."""

    smoothing: float

    def fit(self, sample: TrainingRows) -> FittedBayes:
        sides = [sample.matrix[sample.target == answer] for answer in (0, 1)]
        means = np.array([rows.mean(axis=0) for rows in sides])
        variances = (
            np.array([rows.var(axis=0) for rows in sides]) + self.smoothing * _spreads(sample.matrix) ** 2
        )
        prior = float(special.logit(sample.mean))
        evidence = FittedBayes(prior, means, variances, np.zeros(means.shape[1])).contributions(sample.matrix)
        return FittedBayes(prior, means, variances, evidence.mean(axis=0))


def _spreads(matrix: np.ndarray) -> np.ndarray:
    return np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), 1)

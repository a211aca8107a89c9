"""Models that take each outcome's rows for a bell-shaped cloud."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from scoring.learners.contract import TrainingRows
from scoring.learners.linear import FittedLinear, standardised

# Without any, columns that are sums of others would get arbitrary weights.
_LEAST_SHRINKAGE = 1e-9


@dataclass(frozen=True)
class Discriminant:
    """Both clouds have one shape. `shrinkage` draws its correlations towards zero."""

    shrinkage: float

    def fit(self, sample: TrainingRows) -> FittedLinear:
        columns, centre, scale = standardised(sample.matrix)
        model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=max(self.shrinkage, _LEAST_SHRINKAGE))
        model.fit(columns, sample.target)
        return FittedLinear(float(model.intercept_[0]), model.coef_[0] / scale, centre, log_odds=True)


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
        columns, centre, scale = standardised(sample.matrix)
        model = GaussianNB(var_smoothing=0).fit(columns, sample.target)
        means, variances = centre + scale * model.theta_, scale**2 * (model.var_ + self.smoothing)
        fitted = FittedBayes(float(special.logit(sample.mean)), means, variances, np.zeros(len(centre)))
        return replace(fitted, usual=fitted.contributions(sample.matrix).mean(axis=0))

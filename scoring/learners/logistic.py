"""Logistic regression: plain, with an L1 or L2 penalty, or stepwise.

scikit-learn fits the weights. It has no standard errors and no selection by AIC, so those are here.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from sklearn.linear_model import LogisticRegression

from scoring.learners.contract import TrainingRows
from scoring.learners.linear import FREE_INTERCEPT, LIBLINEAR, FittedLinear, coefficients_of, standardised

_MOVES_TRIED = 3
_MOST_MOVES = 100
_RARE_FLAG = 0.1
# Too little to move a weight that the rows determine. It keeps finite one that separates the outcomes.
_NO_PENALTY = 1e-6


@dataclass(frozen=True)
class Logistic:
    """The penalty is `strength` times the sum of the weights' sizes (L1), or half their squares (L2)."""

    strength: float
    penalty: str = "l2"
    stepwise: bool = False

    def fit(self, sample: TrainingRows) -> FittedLinear:
        if self.penalty == "none":
            return self._plain(sample)
        if self.penalty == "l2":
            return replace(coefficients_of(_ridge(self.strength), sample), log_odds=True)
        lasso = LogisticRegression(
            C=1 / self.strength,
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=FREE_INTERCEPT,
            random_state=sample.seed,
        )
        with LIBLINEAR:
            return replace(coefficients_of(lasso, sample), log_odds=True)

    def _plain(self, sample: TrainingRows) -> FittedLinear:
        columns, centre, scale = standardised(sample.matrix)
        design = replace(sample, matrix=np.column_stack([np.ones(len(columns)), columns]))
        used = np.setdiff1d(_independent(design.matrix), _flags_without_cases(design))
        if self.stepwise:
            used = _stepwise(design, used)
        terms, aic = _refit(design, used)
        errors = np.zeros(len(terms))
        errors[used] = np.diag(_inverse(_derivatives(design, terms)[1], used)) ** 0.5
        return FittedLinear(float(terms[0]), terms[1:] / scale, centre, True, errors[1:] / scale, aic)


def _ridge(strength: float) -> LogisticRegression:
    return LogisticRegression(C=1 / strength, solver="newton-cholesky", tol=1e-7)


def _independent(design: np.ndarray) -> np.ndarray:
    """The columns that are no sum of earlier ones. The others have no weight of their own to estimate."""
    left, kept = design.T @ design / len(design), []
    for column in range(len(left)):
        if left[column, column] > 1e-8:
            kept.append(column)
            left = left - np.outer(left[column], left[column]) / left[column, column]
    return np.array(kept)


def _flags_without_cases(design: TrainingRows) -> np.ndarray:
    """Rare flags that no failure has. With no penalty their weights run to minus infinity, and swamp all."""
    matrix = design.matrix
    raised = matrix == matrix.max(axis=0)
    is_flag = (raised | (matrix == matrix.min(axis=0))).all(axis=0) & (raised.mean(axis=0) < _RARE_FLAG)
    return np.flatnonzero(is_flag & ~raised[design.target == 1].any(axis=0))


def _refit(
    design: TrainingRows, used: np.ndarray, start: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """All terms, zero unless used, and the AIC. The first column of the design is the intercept's."""
    terms = np.zeros(design.matrix.shape[1])
    terms[0] = special.logit(design.mean)
    if len(slopes := used[1:]):
        start = terms if start is None else start
        model = _ridge(_NO_PENALTY).set_params(warm_start=True)
        model.intercept_, model.coef_ = start[:1], start[None, slopes]
        model.fit(design.matrix[:, slopes], design.target, sample_weight=design.weights)
        terms[used] = np.append(model.intercept_, model.coef_)
    margins = design.matrix @ terms
    deviance = 2 * design.row_weights @ (np.logaddexp(0, margins) - design.target * margins)
    return terms, float(deviance + 2 * len(used))


def _derivatives(design: TrainingRows, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gradient and the Hessian of the log loss."""
    chances, weights = special.expit(design.matrix @ terms), design.row_weights
    rooted = design.matrix * np.sqrt(weights * chances * (1 - chances))[:, None]
    return (weights * (chances - design.target)) @ design.matrix, rooted.T @ rooted


def _inverse(hessian: np.ndarray, used: np.ndarray) -> np.ndarray:
    return np.linalg.inv(hessian[np.ix_(used, used)] + 1e-8 * np.eye(len(used)))


def _stepwise(design: TrainingRows, allowed: np.ndarray) -> np.ndarray:
    """From the intercept alone, add or drop one term at a time while the AIC falls.

    Refitting every move would take minutes, so score and Wald tests name the few that are worth it.
    """
    used = allowed[:1]
    terms, aic = _refit(design, used)
    for _ in range(_MOST_MOVES):
        gradient, hessian = _derivatives(design, terms)
        inverse = _inverse(hessian, used)
        unexplained = np.diag(hessian) - ((hessian[:, used] @ inverse) * hessian[:, used]).sum(axis=1)
        gains = gradient**2 / np.maximum(unexplained, 1e-8) - 2
        gains[used] = 2 - terms[used] ** 2 / np.diag(inverse)
        for move in sorted(allowed[1:], key=lambda term: -gains[term])[:_MOVES_TRIED]:
            tried = np.setxor1d(used, [move])
            reached, lower = _refit(design, tried, terms)
            if lower < aic:
                used, terms, aic = tried, reached, lower
                break
        else:
            break
    return used

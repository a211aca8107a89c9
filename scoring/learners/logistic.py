"""Logistic regression: plain, with an L1 or L2 penalty, or stepwise."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special

from scoring.learners.contract import TrainingRows
from scoring.learners.linear import FittedLinear, Problem

_MOVES_TRIED = 3
_MOST_MOVES = 100
_RARE_FLAG = 0.1


def _deviance(margins: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    chances = special.expit(margins)
    return np.logaddexp(0, margins) - target * margins, chances - target, chances * (1 - chances)


@dataclass(frozen=True)
class Logistic:
    """The penalty is `strength` times the sum of the weights' sizes (L1), or half their squares (L2)."""

    strength: float
    penalty: str = "l2"
    stepwise: bool = False

    def fit(self, sample: TrainingRows) -> FittedLinear:
        problem = Problem.of(sample, _deviance)
        start = np.append(special.logit(sample.mean), np.zeros(len(problem.scale)))
        if self.penalty == "none":
            return self._plain(problem, start)
        solve = _lasso if self.penalty == "l1" else Problem.solve
        return replace(problem.fitted(solve(problem, self.strength, start)), log_odds=True)

    def _plain(self, problem: Problem, start: np.ndarray) -> FittedLinear:
        used = np.setdiff1d(_independent(problem.design), _flags_without_cases(problem))
        if self.stepwise:
            used, start = _stepwise(problem, used, start)
        terms, aic = _refit(problem, used, start)
        errors = np.zeros(len(terms))
        errors[used] = np.diag(_inverse(problem.hessian(problem.evaluate(terms)[2]), used)) ** 0.5
        return replace(problem.fitted(terms), log_odds=True, errors=errors[1:] / problem.scale, aic=aic)


def _lasso(problem: Problem, strength: float, start: np.ndarray) -> np.ndarray:
    """Each term is split into a positive and a negative part, whose bounds give exact zeros."""
    penalty = np.tile(np.append(0, strength / problem.scale), 2)

    def cost(parts: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient, _ = problem.evaluate(np.subtract(*parts.reshape(2, -1)))
        return value + penalty @ parts, np.append(gradient, -gradient) + penalty

    parts, options = np.append(start, -start).clip(0), {"maxiter": 400, "ftol": 1e-11}
    bounds = optimize.Bounds(0, np.inf)
    found = optimize.minimize(cost, parts, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return np.subtract(*found.x.reshape(2, -1))


def _independent(design: np.ndarray) -> np.ndarray:
    """The columns that are no sum of earlier ones. The others have no weight of their own to estimate."""
    left, kept = design.T @ design / len(design), []
    for column in range(len(left)):
        if left[column, column] > 1e-8:
            kept.append(column)
            left = left - np.outer(left[column], left[column]) / left[column, column]
    return np.array(kept)


def _flags_without_cases(problem: Problem) -> np.ndarray:
    """Rare flags that no case has. Without a penalty their weights run to minus infinity, and swamp all."""
    design = problem.design
    raised = design == design.max(axis=0)
    is_flag = (raised | (design == design.min(axis=0))).all(axis=0) & (raised.mean(axis=0) < _RARE_FLAG)
    return np.flatnonzero(is_flag & ~raised[problem.target == 1].any(axis=0))


def _refit(problem: Problem, used: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, float]:
    """All terms, zero unless used, and the AIC."""
    terms = np.zeros(len(start))
    terms[used] = problem.only(used).solve(0, start[used])
    return terms, 2 * problem.evaluate(terms)[0] + 2 * len(used)


def _inverse(hessian: np.ndarray, used: np.ndarray) -> np.ndarray:
    return np.linalg.inv(hessian[np.ix_(used, used)] + 1e-8 * np.eye(len(used)))


def _stepwise(problem: Problem, allowed: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the intercept alone, add or drop one term at a time while the AIC falls.

    Refitting every move would take minutes, so score and Wald tests name the few that are worth it.
    """
    used = allowed[:1]
    terms, aic = _refit(problem, used, terms)
    for _ in range(_MOST_MOVES):
        _, gradient, curvatures = problem.evaluate(terms)
        hessian = problem.hessian(curvatures)
        inverse = _inverse(hessian, used)
        unexplained = np.diag(hessian) - ((hessian[:, used] @ inverse) * hessian[:, used]).sum(axis=1)
        gains = gradient**2 / np.maximum(unexplained, 1e-8) - 2
        gains[used] = 2 - terms[used] ** 2 / np.diag(inverse)
        for move in sorted(allowed[1:], key=lambda term: -gains[term])[:_MOVES_TRIED]:
            tried = np.setxor1d(used, [move])
            reached, lower = _refit(problem, tried, terms)
            if lower < aic:
                used, terms, aic = tried, reached, lower
                break
        else:
            break
    return used, terms

"""How good a ranking is, with intervals."""

import numpy as np

from scoring.results.report import (
    Capture,
    ClassResult,
    ClassValidation,
    Estimate,
    LossValidation,
    NumberValidation,
)

TOP_SHARES = (0.01, 0.05, 0.10)
_RESAMPLES = 200


class ScoredOutcomes:
    """Scores with their outcomes, of both kinds. Weights are given in `order`, highest score first."""

    def __init__(self, scores: np.ndarray, outcomes: np.ndarray) -> None:
        self.order = np.argsort(-scores, kind="stable")
        scores, self._outcomes = scores[self.order], outcomes[self.order]
        self._last_of_tie = np.flatnonzero(np.append(np.diff(scores), 1))
        self._squared = (scores.clip(0, 1) - self._outcomes) ** 2
        self._surprise = -np.log(np.where(self._outcomes == 1, scores, 1 - scores).clip(1e-15))

    def figures(self, weights: np.ndarray) -> np.ndarray:
        """AUC, average precision, Brier score, log loss and the share of failures in each of `TOP_SHARES`."""
        seen, found = (
            np.append(0, w.cumsum()[self._last_of_tie]) for w in (weights, weights * self._outcomes)
        )
        total, failures = seen[-1], found[-1]
        if failures in (0, total):
            return np.full(4 + len(TOP_SHARES), np.nan)
        auc = np.trapezoid(found, seen - found) / (failures * (total - failures))
        precision = np.diff(found) @ (found[1:] / np.maximum(seen[1:], 1)) / failures
        top = np.interp([reviewed(share, total) for share in TOP_SHARES], seen, found) / failures
        return np.array(
            [auc, precision, weights @ self._squared / total, weights @ self._surprise / total, *top]
        )


def reviewed(share: float, rows: float) -> int:
    return max(1, round(share * rows))


def auc_of(scores: np.ndarray, outcomes: np.ndarray) -> float:
    return float(ScoredOutcomes(scores, outcomes).figures(np.ones(len(scores)))[0])


def resampled(scores: np.ndarray, outcomes: np.ndarray, entities: np.ndarray, seed: int) -> np.ndarray:
    """`ScoredOutcomes.figures` for each resample of whole entities. A seed draws the same for any scores."""
    ranked = ScoredOutcomes(scores, outcomes)
    _, entity = np.unique(entities[ranked.order], return_inverse=True)
    count, random = entity.max() + 1, np.random.default_rng(seed)
    draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES))
    return np.array([ranked.figures(times[entity]) for times in draws])


def estimate(
    scores: np.ndarray, outcomes: np.ndarray, entities: np.ndarray, usual_rate: float, seed: int
) -> tuple[list[Estimate], tuple[Capture, ...]]:
    """AUC, average precision, Brier score and log loss; and what the top of the ranking finds.

    The intervals come from resampling whole entities. The baseline gives every row the `usual_rate`.
    """
    ranked, ones = ScoredOutcomes(scores, outcomes), np.ones(len(scores))
    low, high = np.nanpercentile(resampled(scores, outcomes, entities, seed), [2.5, 97.5], axis=0)
    values, baselines = ranked.figures(ones), ScoredOutcomes(usual_rate * ones, outcomes).figures(ones)
    table = np.column_stack([values, np.minimum(low, values), np.maximum(high, values), baselines])
    estimates = [Estimate(*row) for row in table.tolist()]
    return estimates[:4], tuple(
        Capture(share, reviewed(share, len(scores)), round(recall.value * float(outcomes.sum())), recall)
        for share, recall in zip(TOP_SHARES, estimates[4:], strict=True)
    )


def loss_errors(expected: np.ndarray, actual: np.ndarray, usual_loss: float) -> LossValidation:
    errors = [guess - actual for guess in (expected, 0, usual_loss)]
    rmse, rmse_of_zero, rmse_of_mean = (float(np.sqrt(np.mean(error**2))) for error in errors)
    mae, mae_of_zero, mae_of_mean = (float(np.abs(error).mean()) for error in errors)
    order = np.argsort(expected, kind="stable")
    tenths = np.array_split(order, min(10, len(expected)))
    top = [actual[order[-reviewed(share, len(order)) :]].sum() / (actual.sum() or 1) for share in TOP_SHARES]
    predicted, observed = ([float(values[rows].mean()) for rows in tenths] for values in (expected, actual))
    return LossValidation(
        rmse,
        rmse_of_zero,
        rmse_of_mean,
        mae,
        mae_of_zero,
        mae_of_mean,
        predicted,
        observed,
        list(map(float, top)),
    )


def number_errors(predicted: np.ndarray, actual: np.ndarray, usual: float) -> NumberValidation:
    found = loss_errors(predicted, actual, usual)
    r_squared = float(1 - found.rmse**2 / actual.var())
    return NumberValidation(
        found.rmse, found.rmse_of_mean, found.mae, found.mae_of_mean, r_squared, found.predicted, found.actual
    )


def class_errors(
    names: tuple[str, ...],
    risky: tuple[str, ...],
    chances: np.ndarray,
    actual: np.ndarray,
    taught: np.ndarray,
) -> ClassValidation:
    """`chances` are rows by classes. `actual` and `taught` are codes: of those rows, and of training."""
    count = len(names)
    confusion = np.bincount(actual.astype(int) * count + chances.argmax(axis=1), minlength=count**2)
    confusion, shares = confusion.reshape(count, count), np.bincount(taught, minlength=count) + 0.5
    rows, right = confusion.sum(axis=1).tolist(), np.diag(confusion)
    precision, recall = ((right / np.maximum(confusion.sum(axis=axis), 1)).tolist() for axis in (0, 1))
    aucs = [auc_of(chances[:, c], (actual == c) * 1.0) if rows[c] else None for c in range(count)]
    return ClassValidation(
        classes=tuple(
            map(ClassResult, names, [name in risky for name in names], rows, precision, recall, aucs)
        ),
        confusion=confusion.tolist(),
        log_loss=float(-np.log(chances[np.arange(len(actual)), actual].clip(1e-15)).mean()),
        log_loss_of_shares=float(-np.log(shares[actual] / shares.sum()).mean()),
        accuracy=float(right.sum() / len(actual)),
        accuracy_of_commonest=float(np.mean(actual == shares.argmax())),
    )

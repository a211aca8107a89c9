"""Choosing the rows that a run reports on, and reporting on them."""

import numpy as np

from scoring.features.ranks import percentiles
from scoring.folds import Training
from scoring.metrics import estimate, loss_errors
from scoring.report import Validation

_LATER_SHARE = 0.25
_LEAST_ON_EACH_SIDE = 5


def earlier_rows(training: Training) -> np.ndarray | None:
    """The rows before the period from which about a quarter of the rows remain, to train on.

    None where no period leaves enough of both outcomes on either side.
    """
    days, period = np.unique(training.days, return_inverse=True)
    counts = np.array([np.bincount(period, training.certain & (training.outcome == a)) for a in (0, 1)])
    before = counts.cumsum(axis=1) - counts
    after = counts.sum(axis=1, keepdims=True) - before
    possible = np.flatnonzero(np.minimum(before, after).min(axis=0) >= _LEAST_ON_EACH_SIDE)
    if not len(possible):
        return None
    later_share = after[:, possible].sum(axis=0) / counts.sum()
    return training.days < days[possible[np.abs(later_share - _LATER_SHARE).argmin()]]


def sides(training: Training, earlier: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a baseline may learn from, and the rows that are reported on."""
    fair = training.certain
    return (fair, fair) if earlier is None else (fair & earlier, fair & ~earlier)


def validate(
    training: Training, earlier: np.ndarray | None, scores: np.ndarray, sizes: np.ndarray, seed: int
) -> Validation:
    """Report on the rows after `earlier`, or on all, from the results of models that never saw them."""
    taught, tested = sides(training, earlier)
    outcomes = training.outcome[tested]
    against = outcomes, training.entities[tested], training.outcome[taught].mean(), seed
    (auc, precision, brier, log_loss), top = estimate(scores[tested], *against)
    loss = None
    if training.loss is not None:
        # The ranking that the user works down is in the order of expected loss.
        _, top = estimate(percentiles((scores * sizes)[tested]), *against)
        known = ~np.isnan(training.loss)
        if (tested & known).any() and (taught & known).any():
            expected = (scores * sizes)[tested & known]
            loss = loss_errors(expected, training.loss[tested & known], training.loss[taught & known].mean())
    return Validation(
        forward=earlier is not None,
        description=_describe(training, earlier, tested),
        cases=int(outcomes.sum()),
        auc=auc,
        average_precision=precision,
        brier=brier,
        log_loss=log_loss,
        top=top,
        like_chance=auc.low <= 0.5,
        rows=training.rows[tested].tolist(),
        scores=scores[tested].tolist(),
        outcomes=outcomes.astype(int).tolist(),
        loss=loss,
    )


def _describe(training: Training, earlier: np.ndarray | None, tested: np.ndarray) -> str:
    rows = f"{tested.sum():,} rows with {training.outcome[tested].sum():,.0f} cases"
    if earlier is not None:
        last = np.datetime64(int(training.days[earlier].max()), "D").item()
        return f"Trained on the periods to {last.day} {last:%b %Y} and tested on the later ones: {rows}."
    words = f"Each of {rows} was scored by a model that never saw its entity."
    if training.days.any() and earlier_rows(training) is None:
        words += " The periods hold too few outcomes to train on earlier ones and test on later ones."
    return words

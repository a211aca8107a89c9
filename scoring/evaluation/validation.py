"""Choosing the rows that a run reports on, and reporting on them."""

from typing import Any

import numpy as np

from scoring.evaluation.gains import Gains
from scoring.evaluation.metrics import estimate, loss_errors
from scoring.features.ranks import percentiles
from scoring.outcomes.folds import Training
from scoring.results.report import Validation

_LATER_SHARE = 0.25
_LEAST_ON_EACH_SIDE = 5
_POINTS_OF_GAINS = 80


def earlier_rows(training: Training) -> np.ndarray | None:
    """The rows before the period from which about a quarter of the rows remain, to train on.

    None where no period leaves enough of both outcomes on either side.
    """
    days, period = np.unique(training.days, return_inverse=True)
    due = period + 1 if training.known_from is None else np.searchsorted(days, training.known_from)
    answers = [training.certain & (training.outcome == answer) for answer in (0, 1)]
    counts, learnt = (
        np.array([np.bincount(at, a, len(days))[: len(days)] for a in answers]) for at in (period, due)
    )
    before, after = learnt.cumsum(axis=1), counts[:, ::-1].cumsum(axis=1)[:, ::-1]
    possible = np.flatnonzero(np.minimum(before, after).min(axis=0) >= _LEAST_ON_EACH_SIDE)
    if not len(possible):
        return None
    later_share = after[:, possible].sum(axis=0) / counts.sum()
    return training.days < days[possible[np.abs(later_share - _LATER_SHARE).argmin()]]


def known_in_time(training: Training, earlier: np.ndarray) -> np.ndarray:
    """Those of the earlier rows whose outcome was known by the first of the later periods."""
    if training.known_from is None:
        return earlier
    return earlier & (training.known_from <= training.days[~earlier].min())


def sides(training: Training, earlier: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a baseline may learn from, and the rows that are reported on."""
    fair = training.certain
    return (fair, fair) if earlier is None else (fair & known_in_time(training, earlier), fair & ~earlier)


def validate(
    training: Training, earlier: np.ndarray | None, scores: np.ndarray, sizes: np.ndarray, seed: int
) -> Validation:
    """Report on the rows after `earlier`, or on all, from the results of models that never saw them."""
    taught, tested = sides(training, earlier)
    outcomes = training.outcome[tested]
    against = outcomes, training.entities[tested], training.outcome[taught].mean(), seed
    (auc, precision, brier, log_loss), top = estimate(scores[tested], *against)
    loss, lost, priority, exposure = None, training.loss, scores, training.table.exposure
    if exposure is not None:
        exposure = exposure[training.rows]
        sizes = np.nan_to_num(exposure) * (1 if lost is None else sizes.clip(max=1))
        lost = None if lost is None else lost * exposure
    if lost is not None or exposure is not None:
        # The ranking that the user works down is in the order of expected loss.
        priority = scores * sizes
        _, top = estimate(percentiles(priority[tested]), *against)
    if lost is not None and (tested & (known := ~np.isnan(lost))).any() and (taught & known).any():
        loss = loss_errors(priority[tested & known], lost[tested & known], lost[taught & known].mean())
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
        gains=_gains(priority[tested], outcomes, None if lost is None else lost[tested]),
    )


def _gains(priority: np.ndarray, outcomes: np.ndarray, lost: np.ndarray | None) -> Gains:
    order = np.argsort(-priority, kind="stable")
    reviewed = np.unique(np.rint(np.geomspace(1, len(order), _POINTS_OF_GAINS)).astype(int))

    def so_far(values: np.ndarray) -> list[Any]:
        return [0, *values[order].cumsum()[reviewed - 1].tolist()]

    losses = None if lost is None else so_far(np.nan_to_num(lost))
    return Gains([0, *reviewed.tolist()], so_far(outcomes.astype(int)), losses)


def _describe(training: Training, earlier: np.ndarray | None, tested: np.ndarray) -> str:
    rows = f"{tested.sum():,} rows with {training.outcome[tested].sum():,.0f} known failures"
    if earlier is not None:
        taught = known_in_time(training, earlier)
        last = np.datetime64(int(training.days[taught].max()), "D").item()
        later = (
            "the later ones" if (taught == earlier).all() else "later ones, once those outcomes were known"
        )
        return f"Trained on the periods to {last.day} {last:%b %Y} and tested on {later}: {rows}."
    words = f"Each of {rows} was scored by a model that never saw its entity."
    if training.days.any() and earlier_rows(training) is None:
        words += " The periods hold too few outcomes to train on earlier ones and test on later ones."
    return words

"""Several models on the same folds: the leaderboard, and whether a challenger may take over."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from scoring.catalogue import MODELS, REGRESSORS
from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.evaluation.leaderboard import ChallengeVerdict, Entry, Leaderboard, MetricGap
from scoring.evaluation.metrics import resampled
from scoring.inputs.rows import entity_ids
from scoring.outcomes.events import OutcomeEvent
from scoring.outcomes.study import Study, obstacle_to_learning
from scoring.outcomes.training import CrossFit, Splits, recipe_of
from scoring.results.report import Validation
from scoring.running.progress import Progress, part_of, unheard
from scoring.settings import Settings

logger = logging.getLogger(__name__)

# What both sides of a challenge take from the challenger: the folds, and the bands, which change no score.
_SHARED = ("seed", "validation", "folds", "repeats", "high_share", "medium_share")


def compare(
    dataset: Dataset, settings: Settings, progress: Progress = unheard, names: Sequence[str] = ()
) -> Leaderboard:
    """Validate every model, or those in `names`, with as much of the settings as applies to each.

    A numeric outcome compares the regressors. Each entry is what `rank` would report with its settings.
    """
    progress(0, "Checking the columns")
    study = _study(dataset, settings)
    numeric = study.facts.numeric
    kinds = REGRESSORS if numeric else MODELS
    if unknown := [name for name in names if name not in kinds]:
        raise DataError(f"There is no model called “{unknown[0]}” here. Choose from: {', '.join(kinds)}.")
    settings.check(study.facts)
    splits, results = Splits.of(study, settings), []
    for place, name in enumerate(names := list(names or kinds)):
        heard = part_of(progress, place / len(names), (place + 1) / len(names), f"Trying {kinds[name].label}")
        entry = Entry(name, kinds[name].label, settings.for_kind(name, numeric=numeric), 0)
        results.append(_attempt(entry, study, splits, heard))
    finished = sorted(((e, v) for e, v in results if v), key=lambda result: -result[1].auc.value)
    failed = [entry for entry, validation in results if not validation]
    if not finished:
        raise DataError(f"No model could be fitted. {failed[0].error}")
    (leader, best), *rest = finished
    entries = [leader]
    all_gaps = _gaps(dataset, [validation for _, validation in rest], best, settings.seed)
    for (entry, _), (auc, precision, brier) in zip(rest, all_gaps, strict=True):
        entries.append(replace(entry, auc_gap=auc, precision_gap=precision, brier_gap=brier))
    return Leaderboard((*entries, *failed), best.description, _upshot(entries, best))


def challenge(
    dataset: Dataset, challenger: Settings, incumbent: Settings, progress: Progress = unheard
) -> ChallengeVerdict:
    """Refit both settings on the challenger's folds.

    The challenger is no worse if its AUC is at least as high, and its Brier score not worse beyond noise.
    """
    incumbent = replace(incumbent, **{name: getattr(challenger, name) for name in _SHARED})
    if challenger == incumbent:
        return ChallengeVerdict(
            True, "The settings are the same, so on the same folds the results are the same."
        )
    try:
        study = _study(dataset, challenger)
        other = _study(dataset, incumbent)
        for one, settings in ((study, challenger), (other, incumbent)):
            settings.check(one.facts)
        if study.event.words != other.event.words:
            raise DataError("They do not agree on what counts as a failure.")
    except DataError as error:
        return ChallengeVerdict(False, f"The two settings cannot be compared. {error}")
    splits = Splits.of(study, challenger)
    new = _validate(study, challenger, splits, part_of(progress, 0, 0.5, "Fitting the new settings"))
    old = _validate(other, incumbent, splits, part_of(progress, 0.5, 1, "Refitting the active settings"))
    ((auc, _, brier),) = _gaps(dataset, [new], old, challenger.seed)
    miscalibrated = brier.value > 0 and not brier.within_noise
    sentence = (
        f"On the same folds the new settings have an AUC of {new.auc.value:.4f}, and the active ones "
        f"{old.auc.value:.4f}: the difference is {'within' if auc.within_noise else 'beyond'} noise."
    ) + " The new probabilities are less accurate, beyond noise." * miscalibrated
    return ChallengeVerdict(auc.value >= 0 and not miscalibrated, sentence, auc, brier)


def _study(dataset: Dataset, settings: Settings) -> Study:
    event = OutcomeEvent.of(dataset, settings)
    if obstacle := obstacle_to_learning(dataset, event):
        raise DataError(f"{obstacle}, so no model can be validated.")
    study = Study.of(dataset, event, settings)
    if not study.design.features:
        raise DataError("No column is left to learn from.")
    return study


def _validate(study: Study, settings: Settings, splits: Splits, progress: Progress) -> Validation:
    training = study.training
    with threadpool_limits(1, "blas"):
        fit = CrossFit.of(recipe_of(training, settings), training, splits, progress)
    return fit.validation(study, splits)


def _attempt(
    entry: Entry, study: Study, splits: Splits, progress: Progress
) -> tuple[Entry, Validation | None]:
    start, cancelled = time.perf_counter(), []

    def hear(fraction: float, words: str) -> None:
        try:
            progress(fraction, words)
        except Exception as cancellation:
            cancelled.append(cancellation)
            raise

    try:
        found = _validate(study, entry.settings, splits, hear)
    except Exception as error:
        if cancelled:
            raise
        logger.exception("The model %s failed", entry.name)
        return replace(
            entry, error=f"It could not be fitted: {str(error)[:200] or type(error).__name__}"
        ), None
    errors = found.number or found.loss
    figures = {
        name: getattr(found, name) for name in ("auc", "average_precision", "brier", "log_loss", "top")
    }
    notes, seconds = recipe_of(study.training, entry.settings).notes, time.perf_counter() - start
    return replace(
        entry, seconds=seconds, notes=notes, rmse=errors.rmse if errors else None, **figures
    ), found


def _gaps(dataset: Dataset, others: list[Validation], base: Validation, seed: int) -> list[list[MetricGap]]:
    """For each of the others: its AUC, average precision and Brier score less those of `base`."""
    entities, outcomes = entity_ids(dataset)[base.rows], np.array(base.outcomes, float)

    def figures(one: Validation) -> np.ndarray:
        whole = [one.auc.value, one.average_precision.value, one.brier.value]
        return np.vstack([whole, resampled(np.array(one.scores), outcomes, entities, seed)[:, :3]])

    def difference(value: float, *draws: float) -> MetricGap:
        low, high = np.nanpercentile(draws, [2.5, 97.5]).tolist()
        low, high = min(low, value), max(high, value)
        return MetricGap(value, low, high, low <= 0 <= high)

    reference = figures(base)
    return [[difference(*gaps) for gaps in (figures(other) - reference).T.tolist()] for other in others]


def _upshot(entries: list[Entry], best: Validation) -> str:
    if best.like_chance:
        return "No model can be told from chance."
    close = [entry.label for entry in entries if entry.auc_gap and entry.auc_gap.within_noise]
    start = f"{entries[0].label} has the highest AUC ({best.auc.value:.3f})"
    if not close:
        return f"{start}{', beyond noise' * (len(entries) > 1)}."
    return f"{start}. Within noise of it: {', '.join(close)}."

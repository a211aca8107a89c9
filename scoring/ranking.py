"""The one entry point: from a dataset to scores, a report and a model.

>>> import numpy as np, pandas as pd
>>> random = np.random.default_rng(0)
>>> debt = pd.Series(random.normal(size=200))
>>> failed = (debt + random.normal(size=200) > 1.5).astype(float)
>>> dataset = Dataset(debt.index.to_series().astype(str), debt.to_frame("debt"), outcome=failed)
>>> run = rank(dataset, Settings())
>>> run.report.meaning, run.report.validation.like_chance
('probability', False)
"""

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from scoring.concerns.fit import AMONG_PEERS, NamedRanker, fit_beside, fit_concern, fit_likeness
from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.evaluation.drift import Reference
from scoring.features.record import repetition
from scoring.inputs.exposure import check_exposure, unit_of_exposure
from scoring.inputs.rows import certain_rows
from scoring.model import Model, Scores
from scoring.outcomes import screening
from scoring.outcomes.events import OutcomeEvent
from scoring.outcomes.study import Study, obstacle_to_learning
from scoring.results.capacity import Worklist
from scoring.results.report import Cause, Importance, LeftOut, Report, Validation
from scoring.running.progress import Progress, part_of, unheard
from scoring.settings import Method, Settings

LEAST_FOR_LIKENESS = 3
_IMPLAUSIBLE_AUC = 0.98


@dataclass(frozen=True, eq=False)
class Run:
    model: Model
    scores: Scores
    report: Report


def rank(
    dataset: Dataset, settings: Settings, progress: Progress = unheard, worklist: Worklist | None = None
) -> Run:
    """Score every row, by the best method that the outcomes allow. `Report.why` says which and why."""
    if not len(dataset):
        raise DataError("There are no rows to rank.")
    progress(0, "Checking the columns")
    if settings.exposure:
        check_exposure(dataset, settings.exposure)
    event, worklist = OutcomeEvent.of(dataset, settings), worklist or Worklist()
    outcome = event.outcome
    obstacle = obstacle_to_learning(dataset, event) if settings.use_outcomes else "Outcomes are not used"
    if obstacle:
        run = _without_learning(dataset, settings, outcome, obstacle, progress, worklist)
    else:
        run = _from_outcomes(dataset, settings, event, progress, worklist)
    progress(1, "Ranked")
    counted = replace(run.report, known=int((~np.isnan(outcome)).sum()), cases=int((outcome == 1).sum()))
    unit = unit_of_exposure(dataset, settings.exposure) if settings.exposure else ""
    return replace(run, report=replace(counted, unit=unit))


def _from_outcomes(
    dataset: Dataset, settings: Settings, event: OutcomeEvent, progress: Progress, worklist: Worklist
) -> Run:
    from scoring.details.gathering import details_of
    from scoring.outcomes.training import train

    study, known = Study.of(dataset, event, settings), event.known
    dataset, design = study.dataset, study.design
    if not design.features:
        obstacle = "No column is left to learn from"
        return _without_learning(
            dataset, settings, event.outcome, obstacle, progress, worklist, study.left_out
        )

    # Threads inside BLAS would compete with the folds', and their number would change the rounding.
    with threadpool_limits(1, "blas"):
        reference = Reference.of(design.columns, design.trained, dataset, known)
        muted, drift = reference.compare(dataset)
        if muted:
            study = replace(study, table=design.muted(study.table, dataset, muted))
        settings.check(study.facts)
        progress(0.1, "Training")
        trained = train(study, settings, part_of(progress, 0.1, 0.7))
        details = details_of(study, trained, settings.seed)
        progress(0.8, "Finding the reasons")
        cutoffs = worklist.cutoffs(trained.assessment.priority, known, settings)
        beside = list(fit_beside(dataset, trained.ranker))
        model = Model(
            Method.SUPERVISED, trained.ranker, cutoffs, muted, reference, _models(beside), settings.exposure
        )
        scores = model.scores_of(trained.assessment, dataset)
    importance = trained.ranker.importance()
    warnings, implausible = _doubts(trained.validation, importance)
    learnt = f"learnt from {known.sum():,} outcomes with {np.nansum(event.outcome):,.0f} known failures"
    report = Report(
        method=Method.SUPERVISED,
        why=f"Scores are probabilities{event.words and f' that {event.words}'}, {learnt}.",
        model=trained.recipe.name,
        validation=trained.validation,
        warnings=warnings,
        implausible=implausible,
        left_out=study.left_out,
        drift=drift,
        importance=importance,
        event=event.words,
        exact_reasons=trained.recipe.exact,
        notes=trained.recipe.notes + (() if design.record else repetition(dataset, event.outcome)),
        loss_basis=study.stakes.sentence(str(design.exposure)) if study.stakes else "",
        facts=study.facts,
        details=details,
    )
    return Run(model, scores, _with_signs(report, beside))


def _without_learning(
    dataset: Dataset,
    settings: Settings,
    outcome: np.ndarray,
    obstacle: str,
    progress: Progress,
    worklist: Worklist,
    left_out: tuple[LeftOut, ...] = (),
) -> Run:
    failures, known = outcome == 1, ~np.isnan(outcome)
    left_out = tuple(found for found in left_out if found.cause is Cause.LEAK)
    named = [
        *settings.include,
        *(sign.column for sign in settings.riskier),
        dataset.industry or "",
        settings.exposure or "",
    ]
    left_out += screening.screen(dataset, [*named, *(found.column for found in left_out)])
    dataset = replace(dataset, columns=dataset.columns.drop(columns=[found.column for found in left_out]))
    progress(0.2, "Comparing with peers")
    only_failures = not (certain_rows(dataset) & (outcome == 0)).any()
    if only_failures and failures.sum() >= LEAST_FOR_LIKENESS and not known.all():
        method, fitted = Method.LIKENESS, fit_likeness(dataset, failures)
    else:
        method, fitted = Method.CONCERN, fit_concern(dataset, settings.concern, settings.riskier)
    assessment = fitted.ranker.assess(dataset, {})
    if np.isnan(assessment.scores).all():
        raise DataError("There are no figures or categories to rank by.")
    progress(0.7, "Finding the reasons")
    beside = list(fit_beside(dataset, fitted.ranker))
    cutoffs = worklist.cutoffs(assessment.priority, known, settings, fitted.cutoffs)
    model = Model(method, fitted.ranker, cutoffs, beside=_models(beside), exposure=settings.exposure)
    alike = not fitted.cutoffs and not np.nanmax(assessment.scores) - np.nanmin(assessment.scores)
    warnings = ("Every row has the same score: nothing in the columns sets one apart.",) * alike
    why = f"{obstacle}. {fitted.sentence}"
    report = Report(method, why, fitted.name, fitted.meaning, warnings=warnings, left_out=left_out)
    return Run(model, model.scores_of(assessment, dataset), _with_signs(report, [fitted, *beside]))


def _models(beside: list[NamedRanker]) -> tuple[Model, ...]:
    return tuple(Model(Method.CONCERN, each.ranker, each.cutoffs or AMONG_PEERS) for each in beside)


def _with_signs(report: Report, fitted: list[NamedRanker]) -> Report:
    meanings = {each.signs[0].concern: each.meaning for each in fitted if each.signs}
    return replace(report, signs=tuple(sign for each in fitted for sign in each.signs), meanings=meanings)


def _doubts(
    validation: Validation, importance: tuple[Importance, ...]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Warnings, and the columns behind an implausibly good validation."""
    auc = validation.auc
    if validation.like_chance:
        return (
            f"Validation cannot tell this model from chance: its AUC lies between {auc.low:.2f} and "
            f"{auc.high:.2f}, and chance gets 0.50. The ranking without outcomes may serve better.",
        ), ()
    if auc.value >= _IMPLAUSIBLE_AUC:
        strongest = [group for group in importance[:3] if group.share >= importance[0].share / 3]
        columns = tuple(dict.fromkeys(name for group in strongest for name in group.columns[:2]))
        return (
            f"The model validates implausibly well (AUC {auc.value:.3f}). It rests most on "
            f"{', '.join(columns)}: check that these were known before the outcome, and leave out any "
            "that was not.",
        ), columns
    return (), ()

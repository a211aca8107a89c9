"""All the material of one run's report."""

import numpy as np

from scoring.details import performance
from scoring.details.coefficients import coefficients
from scoring.details.drawing import drawing
from scoring.details.effects import axes, effects
from scoring.details.results import Details, Tuning
from scoring.learners.pipeline import FittedPipeline
from scoring.outcomes.folds import Folds
from scoring.outcomes.study import Study
from scoring.outcomes.training import Trained


def details_of(study: Study, trained: Trained, seed: int) -> Details:
    validation, ranker = trained.validation, trained.ranker
    rows, first = np.array(validation.rows), ranker.folds.models[0]
    results = np.array(validation.scores), np.array(validation.outcomes, float)
    return Details(
        curves=performance.curves(*results),
        calibration=performance.calibration(*results),
        by_period=performance.by_period(study.dataset, rows, *results),
        by_industry=performance.by_industry(study.dataset, rows, *results),
        published=performance.published(study.dataset, rows, *results),
        effects=effects(ranker, study.training),
        axes=axes(ranker),
        coefficients=coefficients(study, trained.recipe, first, seed),
        tree=drawing(first, study.training),
        tuning=_tuning(ranker.folds, "R²" if study.facts.numeric else "AUC"),
    )


def _tuning(folds: Folds, measure: str) -> Tuning | None:
    searched = [
        f
        for fold in folds.of_dealing(0).models
        for f in fold.fitted
        if isinstance(f, FittedPipeline) and f.trials
    ]
    if not searched:
        return None
    chosen = tuple(fitted.chosen or {} for fitted in searched)
    return Tuning(measure, searched[0].trials, chosen, list(searched[0].stopping))

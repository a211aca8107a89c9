"""Learning from outcomes: the folds, their blend, and the separate split that is reported."""

from contextlib import closing
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scoring.evaluation.metrics import auc_of, class_errors, number_errors
from scoring.evaluation.validation import earlier_rows, known_in_time, sides, validate
from scoring.features.groups import column_groups
from scoring.learners.recipes import FEW_CASES, Recipe, recipe_for
from scoring.outcomes.calibration import Blend, logistic
from scoring.outcomes.classes import Classes, ClassModel
from scoring.outcomes.folds import MOST_ROWS, Fold, Folds, Training, assign_folds
from scoring.outcomes.study import Study
from scoring.outcomes.supervised import SupervisedRanker
from scoring.ranker import Assessment
from scoring.results.report import Validation
from scoring.running.blocks import blocks
from scoring.running.parallel import in_threads
from scoring.running.progress import Progress, part_of
from scoring.settings import Settings

# With few rows each fold should miss as few as possible, and fitting twice as many costs nothing.
_FEW_ROWS = 500
# With few failures too, a row's score depends much on who shares its fold. A mean of dealings does less.
_DEALINGS_FOR_FEW = 3
# Of the folds that are fitted at once. Each cell takes about 20 bytes.
_CELLS_IN_TRAINING = 80_000_000


@dataclass(frozen=True, eq=False)
class Splits:
    """Who learns from which training rows. No model has a say in it, so all are tested alike.

    Attributes:
        dealings: The fold of each row, once for each repeat.
        earlier: The rows that are not tested when validation goes forward in time.
        taught: Those of them that train the model which is tested.
    """

    count: int
    dealings: tuple[np.ndarray, ...]
    earlier: np.ndarray | None
    taught: np.ndarray | None
    seed: int

    @classmethod
    def of(cls, study: Study, settings: Settings) -> Self:
        training, facts, seed = study.training, study.facts, settings.seed
        count = settings.folds or min(10 if facts.known < _FEW_ROWS else 5, facts.entities)
        few = facts.known < _FEW_ROWS and _rarer(training) < FEW_CASES
        # With periods the known rows are history, and their scores are not what the user works from.
        few = few and not (settings.folds or training.days.any())
        repeats = {"repeated": settings.repeats, "auto": _DEALINGS_FOR_FEW if few else 1}.get(
            settings.validation, 1
        )
        dealings = tuple(assign_folds(training, count, seed + (repeat << 32)) for repeat in range(repeats))
        forward = settings.validation in ("auto", "forward")
        earlier = earlier_rows(training) if forward else None
        return cls(
            count, dealings, earlier, None if earlier is None else known_in_time(training, earlier), seed
        )

    @property
    def allowed(self) -> list[np.ndarray]:
        """The rows that each model may see: the folds of each dealing, and then the earlier periods."""
        folds = [dealing != number for dealing in self.dealings for number in range(self.count)]
        return folds + ([] if self.taught is None else [self.taught])


@dataclass(frozen=True, eq=False)
class CrossFit:
    """One recipe fitted on all the splits.

    Attributes:
        predicted: `Folds.predict` for the training rows.
        tested: The same, from the models that validate them; `scores` follow from it.
    """

    folds: Folds
    blend: Blend
    predicted: np.ndarray
    tested: np.ndarray
    scores: np.ndarray
    repeat_aucs: tuple[float, ...]

    @classmethod
    def of(cls, recipe: Recipe, training: Training, splits: Splits, progress: Progress) -> Self:
        allowed, earlier = splits.allowed, splits.earlier
        cells = min(len(training.rows), MOST_ROWS) * len(training.table.features)

        def fit(number: int) -> Fold:
            return Fold.fit(recipe, training, allowed[number], (splits.seed, number))

        def calibrate(results: np.ndarray, rows: np.ndarray) -> Blend:
            return Blend.fit(results[rows, :-1], training.outcome[rows])

        fitted = []
        with closing(in_threads(fit, range(len(allowed)), _CELLS_IN_TRAINING // cells)) as results:
            for fold in results:
                fitted.append(fold)
                progress(len(fitted) / len(allowed), f"Trained {len(fitted)} of {len(allowed)} models")

        dealings = len(splits.dealings)
        folds = Folds(tuple(fitted[: dealings * splits.count]), np.array(splits.dealings))
        predicted = folds.predict(training.table, training.table.trained >= 0)[training.rows]
        tested = predicted.copy()
        blend = tested_blend = calibrate(tested, training.certain)
        aucs: tuple[float, ...] = ()
        if dealings > 1 and earlier is None:
            repeats = (folds.of_dealing(dealing).predict(training.take()) for dealing in range(dealings))
            fair = training.certain
            aucs = tuple(auc_of(blend.margin(r[fair, :-1]), training.outcome[fair]) for r in repeats)
        if earlier is not None:
            tested_blend = calibrate(tested, training.certain & allowed[-1])
            later = np.flatnonzero(~earlier)
            for some in blocks(len(later), len(training.table.features)):
                tested[later[some]] = fitted[-1].predict(training.take(later[some]))
        return cls(folds, blend, predicted, tested, logistic(tested_blend.margin(tested[:, :-1])), aucs)

    def validation(self, study: Study, splits: Splits) -> Validation:
        training, event = study.training, study.event
        found = validate(training, splits.earlier, self.scores, self.tested[:, -1], splits.seed)
        if self.repeat_aucs:
            dealt = f" The folds were dealt {len(self.repeat_aucs)} times, and those scores averaged."
            found = replace(found, description=found.description + dealt, repeat_aucs=self.repeat_aucs)
        if training.amounts is None:
            return found
        taught, tested = sides(training, splits.earlier)
        predicted, actual = (event.centre + event.scale * a for a in (self.tested[:, 0], training.amounts))
        return replace(found, number=number_errors(predicted[tested], actual[tested], actual[taught].mean()))


@dataclass(frozen=True, eq=False)
class Trained:
    recipe: Recipe
    ranker: SupervisedRanker
    assessment: Assessment
    validation: Validation


def _rarer(training: Training) -> int:
    """How many rows have the rarer outcome."""
    failures = int(training.outcome.sum())
    return min(failures, len(training.rows) - failures)


def recipe_of(training: Training, settings: Settings) -> Recipe:
    return recipe_for(settings, _rarer(training), numeric=training.amounts is not None)


def train(study: Study, settings: Settings, progress: Progress) -> Trained:
    """Fit on the training rows, and score all the rows of the table."""
    training, event, splits = study.training, study.event, Splits.of(study, settings)
    recipe, share = recipe_of(training, settings), 1 / (len(event.classes) or 1)
    fit = CrossFit.of(recipe, training, splits, part_of(progress, 0, share))
    validation, classes = fit.validation(study, splits), None
    if training.codes is not None:
        classes, chances = _classes(study, settings, splits, part_of(progress, share, 1))
        taught, tested = sides(training, splits.earlier)
        shared = classes.shared_out(fit.scores, chances)[tested]
        found = class_errors(
            event.classes, event.risky, shared, training.codes[tested], training.codes[taught]
        )
        validation = replace(validation, classes=found)
    ranker = SupervisedRanker(
        *(study.design, fit.folds, fit.blend, column_groups(training)),
        exact=recipe.exact,
        number=None if event.amounts is None else (event.centre, event.scale),
        classes=classes,
        definition=event.definition,
    ).with_usual(training)
    predicted = fit.folds.predict(study.table, study.table.trained < 0)
    predicted[training.rows] = fit.predicted
    return Trained(recipe, ranker, ranker.assessment(study.table, predicted), validation)


def _classes(
    study: Study, settings: Settings, splits: Splits, progress: Progress
) -> tuple[Classes, np.ndarray]:
    """A model of each class against the rest, and the training rows' held-out chances from each."""
    names, risky = study.event.classes, [name in study.event.risky for name in study.event.classes]
    models, chances = [], []
    for code, name in enumerate(names):
        own = np.asarray(study.training.codes == code)
        training = replace(study.training, outcome=own * 1.0, loss=None)
        model, tested = ClassModel(name, risky[code], float(own.mean())), np.full(len(own), own.mean())
        seen = min(own[rows & training.certain].sum() for rows in splits.allowed)
        # A class that is alone on its side has the score, or the rest of it, for its probability.
        if seen >= 2 and risky.count(risky[code]) > 1:
            heard = part_of(
                progress, code / len(names), (code + 1) / len(names), f"Learning the class {name}"
            )
            fit = CrossFit.of(recipe_of(training, settings), training, splits, heard)
            model, tested = replace(model, learnt=(fit.folds, fit.blend)), fit.scores
        models.append(model)
        chances.append(tested)
    return Classes(tuple(models)), np.column_stack(chances)

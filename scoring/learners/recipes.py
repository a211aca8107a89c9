"""From settings to what each fold fits."""

from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import product

import numpy as np

from scoring.catalogue import REGRESSORS, ModelKind
from scoring.features.pairs import find_pairs
from scoring.features.preparation import Source
from scoring.learners.additive import Additive
from scoring.learners.contract import Fitted, Learner, Target, TrainingRows
from scoring.learners.imbalance import SMOTE_ROWS
from scoring.learners.pipeline import Pipeline
from scoring.learners.recoding import Steps
from scoring.learners.trees import Trees
from scoring.learners.tuning import Search
from scoring.settings import Settings

FEW_CASES = 40
_SMALL_TREES = Trees(rounds=60, depth=2, rate=0.08, least_weight=0.5, shrinkage=3, least_gain=0, columns=0.3)
_MOST_ROUNDS = 400
# What goes wrong changes over the years. This leaning costs as much as losing a seventh of the rows.
_RECENCY = 4


@dataclass(frozen=True)
class Recipe:
    """What each fold fits.

    Attributes:
        learners: Their margins are blended into one probability.
        size: Learns the size of a loss from the failures, as a target of `size_kind`.
        sources: Of the features that are learnt inside the fold.
        one_hot: Categories reach the learners as codes, not as rates.
        exact: False where the reasons are sampled.
        recency: How many times as much as the earliest training rows the latest count.
        notes: Sentences on what is sampled or approximated.
    """

    name: str
    learners: tuple[Learner, ...]
    size: Learner
    size_kind: Target
    sources: tuple[Source, ...]
    one_hot: bool
    exact: bool
    recency: float
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class FittedAverage:
    members: tuple[Fitted, ...]

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        return np.mean([member.margins(matrix) for member in self.members], axis=0)

    def contributions(self, matrix: np.ndarray) -> np.ndarray:
        return np.mean([member.contributions(matrix) for member in self.members], axis=0)


@dataclass(frozen=True)
class Average:
    """One margin from several, so that the score of a numeric outcome follows its predicted value."""

    learners: tuple[Learner, ...]

    def fit(self, sample: TrainingRows) -> FittedAverage:
        return FittedAverage(tuple(learner.fit(sample) for learner in self.learners))


def recipe_for(settings: Settings, failures: int, *, numeric: bool = False) -> Recipe:
    """`failures` is the number of rows with the rarer outcome."""
    kind, sizes = settings.kind(numeric=numeric), REGRESSORS["auto" if numeric else settings.regressor]
    name, sources, recency = _name(kind, settings), tuple[Source, ...](), 1
    learners: tuple[Learner, ...]
    if kind.learner:
        learners = (_learner(kind, settings),)
    elif numeric:
        name = "Boosted and linear regression, averaged"
        learners = (Average(tuple(_learner(REGRESSORS[part], settings) for part in ("boosted", "linear"))),)
    elif failures < FEW_CASES:
        name = "Small trees blended with a smooth logistic model, kept simple for few yes outcomes"
        learners = tuple(_prepared(part, kind, settings) for part in (_SMALL_TREES, Additive(spread=0.9)))
    else:
        name, sources = "Boosted trees blended with an additive logistic model", (find_pairs,)
        learners = tuple(_prepared(part, kind, settings) for part in (Trees(), Additive()))
        recency = _RECENCY if settings.imbalance == "none" else 1

    # Failures are few, so their sizes are not worth a search or a selection of their own.
    size, size_kind = _prepared(Additive(), sizes, Settings(coding=settings.coding)), Target.SIZE
    if sizes.learner:
        size, size_kind = _learner(sizes, Settings()), Target.NUMBER
    linear = kind.name in ("logistic", "lda", "linear_svm", "linear")
    exact = linear or (kind.exact and not settings.components)
    notes = (
        "" if exact else "Reasons are sampled: they add up to the score, but each part is an estimate.",
        kind.shortcut,
        sizes.shortcut and f"For the size of a loss: {sizes.shortcut[0].lower()}{sizes.shortcut[1:]}",
        f"SMOTE seeks neighbours among at most {SMOTE_ROWS:,} failures." * (settings.imbalance == "smote"),
    )
    one_hot = settings.coding == "one_hot"
    return Recipe(
        name, learners, size, size_kind, sources, one_hot, exact, recency, tuple(filter(None, notes))
    )


def _name(kind: ModelKind, settings: Settings) -> str:
    name = kind.label
    if kind.name == "logistic":
        penalty = "plain" if settings.penalty == "none" else f"{settings.penalty.upper()} penalty"
        name += f", {'stepwise' if settings.stepwise else penalty}"
    return name + {"none": "", "grid": ", tuned by grid", "halving": ", tuned by halving"}[settings.tuning]


def _learner(kind: ModelKind, settings: Settings) -> Learner:
    given = {parameter.name: parameter.default for parameter in kind.parameters} | settings.parameters
    build = partial(_pipeline, kind, settings, given)
    stops = kind.boosts and (settings.early_stopping or settings.tuning != "none")
    if settings.tuning == "none" and not stops:
        return build({})
    tuned = [p for p in kind.parameters if p.grid and p.name not in settings.parameters]
    grid = {p.name: p.grid for p in tuned if settings.tuning != "none"}
    limit = (
        {"rate": given["rate"], "rounds": settings.parameters.get("rounds", _MOST_ROUNDS)} if stops else {}
    )
    candidates = tuple(dict(zip(grid, values, strict=True)) | limit for values in product(*grid.values()))
    return Search(build, candidates, halving=settings.tuning == "halving", stops=stops)


def _pipeline(
    kind: ModelKind, settings: Settings, given: dict[str, float], tried: dict[str, float]
) -> Pipeline:
    values = {p.name: type(p.default)((given | tried)[p.name]) for p in kind.parameters}
    penalty = "none" if settings.stepwise else settings.penalty
    variant = {"penalty": penalty, "stepwise": settings.stepwise} if kind.name == "logistic" else {}
    module, name = kind.learner.split(".")
    learner = getattr(import_module(f"scoring.learners.{module}"), name)(**values, **variant)
    return Pipeline(learner, _steps(kind, settings), settings.imbalance, settings.components)


def _prepared(learner: Learner, kind: ModelKind, settings: Settings) -> Learner:
    """A part of the automatic model, which by default needs nothing done to its features."""
    pipeline = Pipeline(learner, _steps(kind, settings), settings.imbalance, settings.components)
    return learner if pipeline == Pipeline(learner) and settings.coding == "rates" else pipeline


def _steps(kind: ModelKind, settings: Settings) -> Steps:
    if kind.reads_blanks and not settings.components:
        steps = Steps()
    elif settings.penalty == "none" or settings.stepwise or settings.scaling in ("standard", "robust"):
        # Without ranks, weights can be read per unit of the figure, but the long tails need pulling in.
        steps = Steps(winsorise=1, scaling="standard", imputing="flagged")
    else:
        steps = Steps(scaling="ranks", imputing="flagged")
    chosen = {name: getattr(settings, name) for name in ("winsorise", "scaling", "imputing", "best_k")}
    return replace(steps, **{name: value for name, value in chosen.items() if value not in (None, "auto")})

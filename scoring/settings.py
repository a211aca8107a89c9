"""What a user may choose about a model run. Importing this loads nothing heavy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any, Self

from scoring.catalogue import MODELS, REGRESSORS, ModelKind
from scoring.concerns.riskier import Riskier
from scoring.options import Option, SettingError, check_range, option

MOST_ROWS_TO_REPEAT = 10_000
_OWN = {"auto": "As suits the model"}


class Method(StrEnum):
    """How the scores of a run are made."""

    SUPERVISED = "supervised"
    LIKENESS = "likeness"
    CONCERN = "concern"


@dataclass(frozen=True)
class DatasetFacts:
    """What decides whether settings suit a dataset. The report of a run that learnt from outcomes has them.

    Attributes:
        known: The rows with a known outcome, which belong to `entities` entities.
        features: How many the model can read.
        forward: The periods hold enough outcomes to train on earlier ones and test on later ones.
        classes: The names of the outcome's classes, if it has several.
    """

    known: int
    entities: int
    features: int
    forward: bool
    numeric: bool = False
    has_loss: bool = False
    classes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Settings:
    """The choices behind a run. `dataclasses.asdict` gives JSON, and `Settings(**that)` reads it back.

    Impossible choices raise `SettingError`, and `check` finds those that only the data rules out.
    `OPTIONS` describes the fields that are not listed here.

    Attributes:
        concern: What to rank by where outcomes cannot be used: `distress`, `misstatement`, `own` or
            `unusual`. None chooses by the columns.
        riskier: The user's own signs. If there are any, they take the place of the concern.
        exposure: The column of amounts at stake. With learnt outcomes, the order is then by money.
        use_outcomes: False ranks by the concern even where there are outcomes.
        include: Columns to use although they look like leaks or identifiers.
        high_share: The share of rows in the high band.
        medium_share: The share of rows in the medium band, below the high one.
        parameters: Values for the model's `ModelKind.parameters`, which tuning then leaves alone.
    """

    # fmt: off
    model: str = option(
        "auto", "Model", "Model", "The kind of model that learns from the outcomes.",
        choices={name: kind.label for name, kind in MODELS.items()})
    concern: str | None = None
    use_outcomes: bool = True
    seed: int = option(
        0, "Validation", "The seed", "Decides the folds and every sample. One seed always gives one result.",
        int, most=2**32 - 1)
    include: tuple[str, ...] = ()
    high_share: float = 0.05
    medium_share: float = 0.15
    parameters: dict[str, float] = field(default_factory=dict, hash=False)
    penalty: str = option(
        "l2", "Model", "Penalty", "Keeps the weights of a logistic regression from following chance.",
        choices={"l2": "L2: shrink all weights", "l1": "L1: drop weak figures",
                 "none": "None: with p-values"})
    stepwise: bool = option(
        False, "Model", "Stepwise selection",
        "Add and drop figures while the AIC improves. This logistic regression has no penalty.", bool)
    regressor: str = option(
        "auto", "Model", "Regression", "Predicts the size of a loss, or a numeric outcome.",
        choices={name: kind.label for name, kind in REGRESSORS.items()})
    risky_classes: tuple[str, ...] = option(
        (), "Outcome", "Risky classes", "The classes whose probability is the score. By default "
        "the worst of a familiar scale, or else the rarest.", tuple)
    risky_end: str = option(
        "high", "Outcome", "Risky end", "Which values of a numeric outcome should come first.",
        choices={"high": "High values", "low": "Low values"})
    outcome_known_after: int | None = option(
        None, "Outcome", "Months until an outcome is known",
        "Counted from the end of its period. With it, an entity's earlier outcomes are used from then on. "
        "Blank leaves them out: fraud is often found years later.", int, most=240)
    winsorise: float | None = option(
        None, "Preparation", "Winsorising", "The percentage of values at each end that is pulled in, so that "
        "a few extremes do not decide. Blank suits the model; 0 turns it off.", float, most=25)
    scaling: str = option(
        "auto", "Preparation", "Scaling", "Puts figures of different sizes on one footing.",
        choices=_OWN | {"none": "None", "standard": "By mean and standard deviation",
                        "robust": "By median and quartiles", "ranks": "By rank, to a bell curve"})
    imputing: str = option(
        "auto", "Preparation", "Imputing", "What stands in for a blank.",
        choices=_OWN | {"median": "The median", "mean": "The mean", "flagged": "The median, and a flag"})
    coding: str = option(
        "rates", "Preparation", "Coding of categories", "How a category becomes numbers.",
        choices={"rates": "The outcome's rate at each level", "one_hot": "One-hot: a column for each level"})
    best_k: int | None = option(
        None, "Preparation", "Best features", "Keep only this many: those that are strongest on their own.",
        int, least=1, most=10_000)
    components: int | None = option(
        None, "Preparation", "Principal components", "Condense the features into this many mixtures (PCA).",
        int, least=1, most=1000)
    imbalance: str = option(
        "none", "Preparation", "Remedy for rare failures",
        "Makes the rarer outcome count for more. Probabilities are calibrated afterwards.",
        choices={"none": "None", "weights": "Class weights", "undersample": "Under-sample the common outcome",
                 "smote": "SMOTE: make up rows between similar failures"})
    tuning: str = option(
        "none", "Tuning", "Tuning", "Try several values of the model's parameters inside each fold.",
        choices={"none": "None", "halving": "Successive halving: drop poor values early",
                 "grid": "Grid: try every value in full"})
    early_stopping: bool = option(
        False, "Tuning", "Early stopping", "Stop boosting when more trees do not help. Tuning always does.",
        bool)
    validation: str = option(
        "auto", "Validation", "Validation", "How the model is tested on rows that it has not seen.",
        choices={"auto": "Forward in time where possible", "forward": "Forward in time",
                 "kfold": "Folds of whole entities", "repeated": "Folds dealt several times, for small data"})
    folds: int | None = option(
        None, "Validation", "Folds", "Blank means 5, or 10 with few rows.", int, least=2, most=20)
    repeats: int = option(
        5, "Validation", "Repeats", "How often repeated validation deals the folds.", int, least=2, most=20)
    riskier: tuple[Riskier, ...] = ()
    exposure: str | None = None
    # fmt: on

    def __post_init__(self) -> None:
        signs = (Riskier(**sign) if isinstance(sign, dict) else sign for sign in self.riskier)
        object.__setattr__(self, "riskier", tuple(signs))
        for name in ("include", "risky_classes"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for name, described in OPTIONS.items():
            if getattr(self, name) != DEFAULTS[name]:
                described.check(name, getattr(self, name))
        if not 0 < self.high_share <= self.high_share + self.medium_share <= 1:
            raise SettingError(
                "high_share", "The high and medium bands must together hold between 0% and 100% of the rows."
            )
        if self.components and self.best_k and self.components > self.best_k:
            raise SettingError("components", "There cannot be more components than best features.")
        # Until the data is known, a regressor beside the automatic model may be meant for a numeric outcome.
        _refuse(self._misfits(self.kind(numeric=self.model == "auto")))

    def kind(self, *, numeric: bool) -> ModelKind:
        """What learns the outcome."""
        if not numeric:
            return MODELS[self.model]
        return REGRESSORS[MODELS[self.model].regressor if self.regressor == "auto" else self.regressor]

    def check(self, facts: DatasetFacts) -> None:
        """Raise `SettingError` if these settings cannot work on such data."""
        _refuse(self._unsuited(facts))
        _refuse(self._misfits(self.kind(numeric=facts.numeric)))

    def for_kind(self, name: str, *, numeric: bool = False) -> Self:
        """The same choices for another model or regressor, less those that do not apply to it."""
        if name == self.kind(numeric=numeric).name:
            return self
        misfits = self._misfits((REGRESSORS if numeric else MODELS)[name])
        reset: dict[str, Any] = {setting: DEFAULTS[setting] for setting, _ in misfits} | {"parameters": {}}
        reset |= {"model": "auto", "regressor": name} if numeric else {"model": name}
        return replace(self, **reset)

    def _misfits(self, kind: ModelKind) -> Iterator[tuple[str, str]]:
        plain = kind.name == "logistic" and (self.penalty == "none" or self.stepwise)
        parameters = {} if plain else {parameter.name: parameter for parameter in kind.parameters}
        the_model = "Logistic regression without a penalty" if plain else f"The model “{kind.label}”"
        if self.penalty != "l2" and kind.name != "logistic":
            yield "penalty", "Only logistic regression has a choice of penalty."
        if self.stepwise and kind.name != "logistic":
            yield "stepwise", "Stepwise selection works only with logistic regression."
        if self.stepwise and self.penalty == "l1":
            yield "stepwise", "Stepwise selection and the L1 penalty both choose figures. Use one of them."
        if self.stepwise and self.imbalance in ("weights", "smote"):
            yield "stepwise", "Stepwise selection needs the AIC, which weighted or made-up rows distort."
        if self.imbalance == "weights" and not kind.weighs:
            yield "imbalance", f"{the_model} takes no class weights. Choose under-sampling or SMOTE."
        if self.early_stopping and not kind.boosts:
            yield "early_stopping", "Only boosting can stop early: XGBoost, AdaBoost or boosted regression."
        if self.tuning != "none" and not any(
            p.grid and n not in self.parameters for n, p in parameters.items()
        ):
            yield "tuning", f"{the_model} has nothing {'left ' * bool(self.parameters)}to tune."
        for name, value in self.parameters.items():
            if found := parameters.get(name):
                try:
                    whole = isinstance(found.default, int)
                    check_range("parameters", found.label, value, found.least, found.most, whole=whole)
                except SettingError as error:
                    yield "parameters", str(error)
            else:
                has = ", ".join(parameters) or "none"
                yield "parameters", f"{the_model} has no parameter “{name}”. It has: {has}."

    def _unsuited(self, facts: DatasetFacts) -> Iterator[tuple[str, str]]:
        if facts.numeric and not MODELS[self.model].regressor:
            yield "model", (
                f"The model “{MODELS[self.model].label}” predicts classes, and this outcome is a number. "
                f"Choose a regression instead: {', '.join(REGRESSORS)}."
            )  # fmt: skip
        if facts.numeric and self.imbalance != "none":
            yield "imbalance", "A numeric outcome has no rare class to make up for."
        if self.regressor != "auto" and not (facts.numeric or facts.has_loss):
            yield "regressor", "A regression needs losses or a numeric outcome, and there are neither."
        if self.risky_end != "high" and not facts.numeric:
            yield "risky_end", "Only a numeric outcome has a risky end."
        if self.validation == "forward" and not facts.forward:
            yield (
                "validation",
                "Validation forward in time needs both outcomes in earlier and in later periods.",
            )
        if self.validation == "repeated" and facts.known > MOST_ROWS_TO_REPEAT:
            yield "validation", f"Repeated validation is for at most {MOST_ROWS_TO_REPEAT:,} known outcomes."
        if (self.folds or 0) > facts.entities:
            yield "folds", f"There cannot be more folds than entities with an outcome ({facts.entities:,})."
        for name in ("best_k", "components"):
            if (getattr(self, name) or 0) > facts.features:
                yield name, f"{OPTIONS[name].label}: there are only {facts.features:,} features."
        yield from self.unsuited_classes(facts.classes)

    def unsuited_classes(self, classes: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        """What is wrong with `risky_classes`, for an outcome with these classes."""
        if self.risky_classes and not classes:
            yield "risky_classes", "Only an outcome with several classes has risky classes."
        for name in set(self.risky_classes) - set(classes):
            yield "risky_classes", f"No outcome is “{name}”. The classes are: {', '.join(classes)}."
        if classes and set(classes) <= set(self.risky_classes):
            yield "risky_classes", "At least one class must not be risky."


def _refuse(faults: Iterator[tuple[str, str]]) -> None:
    if fault := next(faults, None):
        raise SettingError(*fault)


#: The settings that a form or a command offers, by the name of their field.
OPTIONS: Mapping[str, Option] = {f.name: f.metadata["option"] for f in fields(Settings) if f.metadata}
DEFAULTS: Mapping[str, Any] = {f.name: f.default for f in fields(Settings)}

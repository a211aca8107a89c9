"""What a run says about itself. `dataclasses.asdict` of a report is strict JSON: no NaN, no arrays."""

from dataclasses import dataclass, field
from enum import StrEnum

from scoring.details.results import Details
from scoring.evaluation.gains import Gains
from scoring.settings import DatasetFacts, Method


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval, beside what doing nothing (one score for all rows) gets."""

    value: float
    low: float
    high: float
    baseline: float


@dataclass(frozen=True)
class Capture:
    """Reviewing the top `share` of the rows (`reviewed` of them) finds `found` failures: `recall` of all."""

    share: float
    reviewed: int
    found: int
    recall: Estimate


@dataclass(frozen=True)
class LossValidation:
    """Errors of the expected loss, beside those of predicting zero and the mean of the training rows.

    `predicted` and `actual` are the mean losses in each tenth of the rows, by rising expected loss.
    """

    rmse: float
    rmse_of_zero: float
    rmse_of_mean: float
    mae: float
    mae_of_zero: float
    mae_of_mean: float
    predicted: list[float]
    actual: list[float]
    shares_in_top: list[float]  # Of all that was lost, in the top 1%, 5% and 10%.


@dataclass(frozen=True)
class NumberValidation:
    """Errors in a numeric outcome, beside those of predicting the mean of the training rows.

    `predicted` and `actual` are the means in each tenth of the rows, by rising prediction.
    """

    rmse: float
    rmse_of_mean: float
    mae: float
    mae_of_mean: float
    r_squared: float
    predicted: list[float]
    actual: list[float]


@dataclass(frozen=True)
class ClassResult:
    """One class against the rest. `auc` is None where the validation rows lack it."""

    name: str
    risky: bool
    rows: int
    precision: float
    recall: float
    auc: float | None


@dataclass(frozen=True)
class ClassValidation:
    """How well several classes are told apart, beside giving every row the training rows' shares.

    `confusion[actual][likeliest]` counts rows, in the order of `classes`.
    """

    classes: tuple[ClassResult, ...]
    confusion: list[list[int]]
    log_loss: float
    log_loss_of_shares: float
    accuracy: float
    accuracy_of_commonest: float


@dataclass(frozen=True)
class Validation:
    """How the model did on rows that it had not seen.

    Attributes:
        forward: Whether it was trained on earlier periods and tested on later ones.
        description: The split, in a sentence.
        top: For the top 1%, 5% and 10% of the ranking, which with losses is by expected loss.
        like_chance: The model cannot be told from chance.
        rows: The positions of the validation rows in the dataset, with their `scores` and `outcomes`.
        repeat_aucs: With repeated validation, the AUC of each dealing of the folds.
    """

    forward: bool
    description: str
    cases: int
    auc: Estimate
    average_precision: Estimate
    brier: Estimate
    log_loss: Estimate
    top: tuple[Capture, ...]
    like_chance: bool
    rows: list[int]
    scores: list[float]
    outcomes: list[int]
    loss: LossValidation | None = None
    number: NumberValidation | None = None
    classes: ClassValidation | None = None
    repeat_aucs: tuple[float, ...] = ()
    gains: Gains | None = None


class Cause(StrEnum):
    LEAK = "leak"
    IDENTIFIER = "identifier"
    CONSTANT = "constant"


@dataclass(frozen=True)
class LeftOut:
    """A column that the run did not use. `Settings.include` brings it back."""

    column: str
    cause: Cause
    sentence: str


class DriftKind(StrEnum):
    """How a column differs. All but the last two change its meaning, and keep it from moving the scores."""

    UNIT = "unit"
    BLANK = "blank"
    CODES = "codes"
    GROWTH = "growth"
    SHIFT = "shift"


@dataclass(frozen=True)
class Drift:
    """A column that differs between one period's rows to score and the training rows.

    Attributes:
        period: The ISO date of the period's end, or "" without periods.
        stability: The population stability index. From 0.25 it is commonly read as a large shift.
        muted: The column pushes the scores of these rows neither up nor down.
    """

    period: str
    column: str
    change: DriftKind
    stability: float
    muted: bool
    sentence: str


@dataclass(frozen=True)
class Importance:
    """A group of related columns, named after its strongest, and its share of all movement in the scores."""

    code: str
    label: str
    columns: tuple[str, ...]
    share: float


@dataclass(frozen=True)
class SignUse:
    """One sign of a concern, and the number of `rows` for which it was computed.

    Attributes:
        raised: For a yes-or-no sign or a policy limit, the rows that it marks.
        lacks: What the table lacks, where no row shows the sign.
    """

    concern: str
    part: str
    label: str
    weight: float
    rows: int
    raised: int | None
    lacks: str


@dataclass(frozen=True)
class Report:
    """The account of a run.

    Attributes:
        why: Why this method was used, in a sentence.
        model: The model in a few words, or the name of the concern.
        meaning: What a score is: "probability", "percentile", or with too few peers "warning level".
        known: The number of rows with a known outcome, of which `cases` are "yes".
        warnings: Sentences that belong beside the ranking: no better than chance, implausibly good.
        implausible: The columns that drive a model which validates too well to believe.
        importance: Strongest first.
        event: What a failure is, where the outcome is not yes or no: "the outcome is CCC or D". The score is
            the probability of that.
        exact_reasons: False where the contributions are sampled. They add up all the same.
        notes: Sentences on how the model samples or approximates.
        signs: Of the concern that it ranks by, and then of those beside it.
        meanings: For each of those concerns, what its scores are, as in `meaning`.
        unit: Of the exposure, and so of the expected loss: "in thousand EUR".
        loss_basis: With an exposure, how the expected loss is made, in a sentence.
    """

    method: Method
    why: str
    model: str
    meaning: str = "probability"
    known: int = 0
    cases: int = 0
    validation: Validation | None = None
    warnings: tuple[str, ...] = ()
    implausible: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    drift: tuple[Drift, ...] = ()
    importance: tuple[Importance, ...] = ()
    event: str = ""
    exact_reasons: bool = True
    notes: tuple[str, ...] = ()
    facts: DatasetFacts | None = None
    details: Details | None = None
    signs: tuple[SignUse, ...] = ()
    meanings: dict[str, str] = field(default_factory=dict)
    unit: str = ""
    loss_basis: str = ""

    def drift_by_column(self) -> list[list[Drift]]:
        """The findings of each column and kind of change, in order of period."""
        grouped: dict[tuple[str, DriftKind], list[Drift]] = {}
        for drift in self.drift:
            grouped.setdefault((drift.column, drift.change), []).append(drift)
        return list(grouped.values())

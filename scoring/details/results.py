"""The material for a run's report. `dataclasses.asdict` of each is strict JSON."""

from dataclasses import dataclass

from scoring.details.curves import Curves


@dataclass(frozen=True)
class CalibrationBin:
    """Validation rows with similar scores: their mean score, and their rate of failures with its interval."""

    rows: int
    predicted: float
    observed: float
    low: float
    high: float


@dataclass(frozen=True)
class Slice:
    """The validation rows of one period (ISO date) or industry. `auc` is None without both outcomes.

    `found` counts its failures that are in the top 10% of its own rows.
    """

    name: str
    rows: int
    cases: int
    mean_score: float
    brier: float
    found: int
    auc: float | None
    average_precision: float | None


@dataclass(frozen=True)
class Published:
    """A published score beside the model, on the validation rows for which it can be computed.

    `found` and `model_found` count the failures in the top 1%, 5% and 10% of those rows.
    """

    code: str
    label: str
    rows: int
    cases: int
    auc: float
    found: list[int]
    model_auc: float
    model_found: list[int]


@dataclass(frozen=True)
class Coefficient:
    """One weight of a linear model.

    Attributes:
        value: For a step of one `Coefficients.unit`, or for a flag that is set. `low` and `high` are its 95%
            interval; they and `p_value` are None unless the model is a plain logistic regression.
        standardised: For a step of one standard deviation, which makes features comparable: plot this.
        odds_ratio: `exp(value)`, where the weights are log-odds and it is not too large to write.
    """

    label: str
    value: float
    standardised: float
    odds_ratio: float | None = None
    error: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None


@dataclass(frozen=True)
class Coefficients:
    """Of the model fitted once more on all known rows, strongest first. `note` says how to read them."""

    intercept: float
    terms: tuple[Coefficient, ...]
    unit: str
    note: str
    aic: float | None = None


@dataclass(frozen=True)
class Effect:
    """What a feature adds to the log-odds on average (`effects`), among rows with about each of `values`.

    `labels` are the values as they are shown. The values of a category and of a blank are None.
    """

    code: str
    label: str
    values: list[float | None]
    labels: list[str]
    effects: list[float]
    rows: list[int]


@dataclass(frozen=True)
class Node:
    """Of a drawn tree. A row that meets `question` goes to the node at `yes`; a leaf has no question.

    `share` of the known rows reach it, and `rate` of those are failures.
    """

    depth: int
    rows: int
    share: float
    rate: float
    question: str = ""
    yes: int | None = None
    no: int | None = None


@dataclass(frozen=True)
class Drawing:
    """`nodes` begin with the root. `note` says which of the model's trees this is."""

    nodes: tuple[Node, ...]
    note: str


@dataclass(frozen=True)
class Trial:
    """Parameters tried inside a fold, on `share` of its rows. `figure` is an AUC, or R² for a number."""

    parameters: dict[str, float]
    share: float
    figure: float


@dataclass(frozen=True)
class Tuning:
    """One fold's search, and what every fold chose. None of these figures is the one that is reported.

    `stopping` is the error on the rows set aside after each round of boosting, for the chosen trial.
    """

    measure: str
    trials: tuple[Trial, ...]
    chosen: tuple[dict[str, float], ...]
    stopping: list[float]


@dataclass(frozen=True)
class Axis:
    """A feature that a decision boundary can be drawn on."""

    code: str
    label: str


@dataclass(frozen=True)
class Boundary:
    """`scores[j][i]` is the score at `x[i]` and `y[j]` of a row that is typical in all else.

    `points` are a sample of known rows as x, y and outcome (1 or 0), with the failures over-represented.
    """

    x_label: str
    y_label: str
    x: list[float]
    y: list[float]
    scores: list[list[float]]
    points: list[list[float]]


@dataclass(frozen=True)
class Details:
    """`axes` are strongest first. What a model does not have is None or empty."""

    curves: Curves
    calibration: tuple[CalibrationBin, ...]
    by_period: tuple[Slice, ...]
    by_industry: tuple[Slice, ...]
    published: tuple[Published, ...]
    effects: tuple[Effect, ...]
    axes: tuple[Axis, ...]
    coefficients: Coefficients | None
    tree: Drawing | None
    tuning: Tuning | None

"""What a comparison of models says. `dataclasses.asdict` of each is strict JSON."""

from dataclasses import dataclass

from scoring.results.report import Capture, Estimate
from scoring.settings import Settings


@dataclass(frozen=True)
class MetricGap:
    """One model's figure less another's, with its 95% interval from resampling the same entities for both."""

    value: float
    low: float
    high: float
    within_noise: bool


@dataclass(frozen=True)
class Entry:
    """One model on the leaderboard: what a run with `settings` would report, or the `error` that stopped it.

    Attributes:
        name: A key of `MODELS`, or for a numeric outcome of `REGRESSORS`.
        rmse: Of the expected loss or the numeric outcome.
        auc_gap, precision_gap, brier_gap: Against the leader, which has none.
    """

    name: str
    label: str
    settings: Settings
    seconds: float
    notes: tuple[str, ...] = ()
    error: str = ""
    auc: Estimate | None = None
    average_precision: Estimate | None = None
    brier: Estimate | None = None
    log_loss: Estimate | None = None
    top: tuple[Capture, ...] = ()
    rmse: float | None = None
    auc_gap: MetricGap | None = None
    precision_gap: MetricGap | None = None
    brier_gap: MetricGap | None = None


@dataclass(frozen=True)
class Leaderboard:
    """`entries` are by falling AUC, with failures last. `description` is the split; `sentence` the upshot."""

    entries: tuple[Entry, ...]
    description: str
    sentence: str


@dataclass(frozen=True)
class ChallengeVerdict:
    """Whether a challenger may take over. The gaps are its figures less the other's, if both ran."""

    no_worse: bool
    sentence: str
    auc_gap: MetricGap | None = None
    brier_gap: MetricGap | None = None

"""Scores that were given while the outcomes were unknown, against what then happened."""

from dataclasses import dataclass

import numpy as np

from scoring.evaluation.metrics import estimate
from scoring.results.bands import Band
from scoring.results.report import Capture, Estimate


@dataclass(frozen=True)
class BandResult:
    """`expected` is the sum of the scores: the failures foreseen, where the scores are probabilities."""

    band: Band
    rows: int
    cases: int
    expected: float


@dataclass(frozen=True)
class BacktestResult:
    """`auc` and `top` need both outcomes. `dataclasses.asdict` of it is strict JSON."""

    rows: int
    cases: int
    expected: float
    bands: tuple[BandResult, ...]
    auc: Estimate | None = None
    top: tuple[Capture, ...] = ()


def backtest(
    scores: np.ndarray, bands: np.ndarray, outcomes: np.ndarray, entities: np.ndarray
) -> BacktestResult:
    """Each array has an entry for every row whose outcome (1 or 0) arrived after it was scored."""
    results = tuple(
        BandResult(band, int(own.sum()), int(outcomes[own].sum()), float(scores[own].sum()))
        for band, own in ((band, bands == band) for band in Band if band is not Band.NOT_ASSESSED)
    )
    counts = (len(scores), int(outcomes.sum()), float(scores.sum()), results)
    if not 0 < outcomes.sum() < len(outcomes):
        return BacktestResult(*counts)
    (auc, *_), top = estimate(scores, outcomes, entities, float(outcomes.mean()), seed=0)
    return BacktestResult(*counts, auc, top)

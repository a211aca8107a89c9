"""The validation rows seen from several sides: by cut-off, by score, by period, by industry."""

import numpy as np

from scoring.dataset import Dataset
from scoring.details.curves import Curves
from scoring.details.results import CalibrationBin, Published, Slice
from scoring.evaluation.metrics import ScoredOutcomes
from scoring.inputs.rows import period_days, period_name
from scoring.statements.catalogue import can_compute
from scoring.statements.figures import compute_ratios
from scoring.statements.industries import industry_of
from scoring.statements.published import PUBLISHED

_POINTS = 400
_MOST_INDUSTRIES = 30
# Finer at the top, where a rare event's failures are.
_BIN_EDGES = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.975, 0.99, 1)
_LEAST_IN_A_BIN = 15
_Z = 1.959964


def curves(scores: np.ndarray, outcomes: np.ndarray) -> Curves:
    cutoffs, place = np.unique(-scores, return_inverse=True)
    flagged, found = (np.append(0, np.bincount(place, w).cumsum()).astype(int) for w in (None, outcomes))
    kept = np.arange(len(flagged))
    if len(kept) > _POINTS:
        wanted = np.append(np.linspace(0, 1, _POINTS - 100) ** 3, np.arange(100) / 100) * len(scores)
        kept = np.unique(np.searchsorted(flagged, wanted, "right") - 1)
    cutoffs, flagged, found = (
        np.append(np.nextafter(-cutoffs[0], 2), -cutoffs)[kept],
        flagged[kept],
        found[kept],
    )
    return Curves(
        cutoffs=cutoffs.tolist(),
        flagged=flagged.tolist(),
        found=found.tolist(),
        recall=(found / found[-1]).tolist(),
        precision=np.append(1, found[1:] / flagged[1:]).tolist(),
        false_alarm_rate=((flagged - found) / (flagged[-1] - found[-1])).tolist(),
        workload=(flagged / flagged[-1]).tolist(),
    )


def calibration(scores: np.ndarray, outcomes: np.ndarray) -> tuple[CalibrationBin, ...]:
    """The intervals are Wilson's."""
    ends = [0]
    for end in (round(edge * len(scores)) for edge in _BIN_EDGES):
        ends += [end] * (ends[-1] + _LEAST_IN_A_BIN <= end <= len(scores) - _LEAST_IN_A_BIN)
    bins = []
    for rows in np.split(np.argsort(scores, kind="stable"), ends[1:]):
        count, rate = len(rows), float(outcomes[rows].mean())
        middle = (count * rate + _Z**2 / 2) / (count + _Z**2)
        half = _Z * (count * rate * (1 - rate) + _Z**2 / 4) ** 0.5 / (count + _Z**2)
        low, high = max(middle - half, 0), min(middle + half, 1)
        bins.append(CalibrationBin(count, float(scores[rows].mean()), rate, low, high))
    return tuple(bins)


def by_period(
    dataset: Dataset, rows: np.ndarray, scores: np.ndarray, outcomes: np.ndarray
) -> tuple[Slice, ...]:
    """Where the periods are more than sixty, such as days, those of one month are taken together."""
    if dataset.period_end is None:
        return ()
    days = period_days(dataset)[rows]
    if len(np.unique(days)) > 60:
        days = (days.astype("datetime64[D]").astype("datetime64[M]") + 1).astype("datetime64[D]").astype(
            int
        ) - 1
    return tuple(_slice(period_name(day), days == day, scores, outcomes) for day in np.unique(days).tolist())


def by_industry(
    dataset: Dataset, rows: np.ndarray, scores: np.ndarray, outcomes: np.ndarray
) -> tuple[Slice, ...]:
    """The largest first."""
    if dataset.industry not in dataset.columns:
        return ()
    codes = dataset.columns[dataset.industry].iloc[rows].astype("category")
    names = codes.map(lambda code: industry_of(str(code)), na_action="ignore").astype(object)
    largest = names.value_counts().index[:_MOST_INDUSTRIES]
    return tuple(_slice(name, (names == name).to_numpy(), scores, outcomes) for name in largest)


def published(
    dataset: Dataset, rows: np.ndarray, scores: np.ndarray, outcomes: np.ndarray
) -> tuple[Published, ...]:
    """The best first."""
    names = [name for name in PUBLISHED if dataset.items and can_compute(name, frozenset(dataset.items))]
    results = []
    for name, column in compute_ratios(dataset, names).items() if names else ():
        values, measure = column.to_numpy()[rows] * PUBLISHED[name].risky, PUBLISHED[name]
        known = np.isfinite(values)
        if 0 < (failures := int(outcomes[known].sum())) < known.sum():
            theirs, ours = (_figures(one[known], outcomes[known]) for one in (values, scores))
            found, model_found = ([round(share * failures) for share in one[4:]] for one in (theirs, ours))
            results.append(
                Published(
                    name, measure.label, int(known.sum()), failures, theirs[0], found, ours[0], model_found
                )
            )
    return tuple(sorted(results, key=lambda result: -result.auc))


def _slice(name: str, rows: np.ndarray, scores: np.ndarray, outcomes: np.ndarray) -> Slice:
    scores, outcomes = scores[rows], outcomes[rows]
    failures, brier = int(outcomes.sum()), float(np.mean((scores - outcomes) ** 2))
    auc, precision, found = None, None, round(failures / 10)
    if 0 < failures < len(scores):
        auc, precision, *_, top_tenth = _figures(scores, outcomes)
        found = round(top_tenth * failures)
    return Slice(name, len(scores), failures, float(scores.mean()), brier, found, auc, precision)


def _figures(scores: np.ndarray, outcomes: np.ndarray) -> list[float]:
    return ScoredOutcomes(scores, outcomes).figures(np.ones(len(scores))).tolist()

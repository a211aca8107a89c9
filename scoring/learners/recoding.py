"""Winsorising, imputing, scaling, one-hot coding and selection, learnt from one sample."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from scoring.features.ranks import medians, percentiles, quantiles
from scoring.learners.contract import TrainingRows

MOST_LEVELS = 30
_LEAST_TO_FLAG = 5
_RANK_LEVELS = special.ndtr(np.linspace(-2.8, 2.8, 57))


@dataclass(frozen=True)
class Steps:
    """As in `Settings`. The defaults change nothing."""

    winsorise: float = 0
    scaling: str = "none"
    imputing: str = "none"
    best_k: int | None = None


@dataclass(frozen=True, eq=False)
class Recoding:
    """Turns features into columns: first the `figures`, then a flag for each place in `flagged`.

    Attributes:
        levels: For each flag, the code of the level that sets it, or NaN for a blank.
        curves: With scaling by rank, each figure's values and their normal scores, as two rows.
    """

    figures: np.ndarray
    flagged: np.ndarray
    levels: np.ndarray
    low: np.ndarray
    high: np.ndarray
    fills: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    curves: tuple[np.ndarray, ...] = ()

    @classmethod
    def learn(cls, steps: Steps, sample: TrainingRows) -> Self:
        kept = _strongest(sample, steps.best_k)
        figures = np.array([place for place in kept if place not in sample.codes], int)
        flags = [flag for place in kept if place in sample.codes for flag in _level_flags(sample, place)]
        if steps.imputing == "flagged":
            flags += _blank_flags(sample, figures)
        flagged, levels = np.array(flags, float).reshape(-1, 2).T
        values = sample.matrix[:, figures].astype(float)
        low, high = _limits(values, steps.winsorise / 100)
        values = values.clip(low, high)
        fills = np.full(len(figures), np.nan)
        if steps.imputing != "none":
            fills = _means(values) if steps.imputing == "mean" else np.nan_to_num(medians(values))
        curves = tuple(map(_curve, quantiles(values, _RANK_LEVELS))) if steps.scaling == "ranks" else ()
        centre, scale = _spread(np.where(np.isnan(values), fills, values), steps.scaling)
        return cls(figures, flagged.astype(int), levels, low, high, fills, centre, scale, curves)

    @property
    def owners(self) -> np.ndarray:
        """The feature behind each column."""
        return np.concatenate([self.figures, self.flagged])

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        values = matrix[:, self.figures].astype(float, order="F").clip(self.low, self.high)
        np.copyto(values, self.fills, where=np.isnan(values))
        for place, curve in enumerate(self.curves):
            values[:, place] = np.interp(values[:, place], *curve)
        coded = matrix[:, self.flagged]
        flags = np.where(np.isnan(self.levels), np.isnan(coded), coded == self.levels)
        return np.ascontiguousarray(np.hstack([(values - self.centre) / self.scale, flags]))

    def recode(self, sample: TrainingRows) -> TrainingRows:
        return replace(sample, matrix=self.apply(sample.matrix), codes=())


def _strongest(sample: TrainingRows, count: int | None) -> list[int]:
    """The features whose tenths, or levels, differ most in the target beyond chance (by chi-squared)."""
    if count is None:
        return list(range(sample.matrix.shape[1]))
    target = percentiles(sample.target) - 0.5
    surprise = []
    for place, values in enumerate(sample.matrix.T):
        slots = values if place in sample.codes else percentiles(values) * 10
        slots = np.nan_to_num(np.where(np.isnan(values), -1, slots) + 1).astype(int)
        rows, sums = np.bincount(slots), np.bincount(slots, target)
        freedom = max(int(np.count_nonzero(rows)) - 1, 1)
        chi_squared = (sums**2 / np.maximum(rows, 1)).sum() / max(target.var(), 1e-12)
        surprise.append((chi_squared - freedom) / freedom**0.5)
    return sorted(np.argsort(-np.array(surprise), kind="stable")[:count].tolist())


def _level_flags(sample: TrainingRows, place: int) -> list[tuple[int, float]]:
    """The commonest level gets no flag: the others are measured against it."""
    levels, counts = np.unique(sample.matrix[:, place], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return [(place, level) for level in levels[order[1 : MOST_LEVELS + 1] if len(order) > 1 else order]]


def _blank_flags(sample: TrainingRows, figures: np.ndarray) -> list[tuple[int, float]]:
    """One flag for features that are always blank together."""
    blanks = np.isnan(sample.matrix[:, figures]).T
    first: dict[bytes, int] = {}
    for place, blank in zip(figures.tolist(), blanks, strict=True):
        if _LEAST_TO_FLAG <= blank.sum() < len(blank):
            first.setdefault(blank.tobytes(), place)
    return [(place, np.nan) for place in first.values()]


def _limits(values: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    low, high = quantiles(values, np.array([share, 1 - share])).T if share else np.zeros((2, values.shape[1]))
    # Pulling in a figure that is nearly always the same would erase all that it says.
    return np.where(low < high, low, -np.inf), np.where(low < high, high, np.inf)


def _means(values: np.ndarray) -> np.ndarray:
    return np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)


def _curve(knots: np.ndarray) -> np.ndarray:
    values, place = np.unique(np.nan_to_num(knots), return_inverse=True)
    last = np.cumsum(np.bincount(place)) - 1
    first = np.append(0, last[:-1] + 1)
    return np.array([values, special.ndtri((_RANK_LEVELS[first] + _RANK_LEVELS[last]) / 2)])


def _spread(values: np.ndarray, scaling: str) -> tuple[np.ndarray, np.ndarray]:
    if scaling not in ("standard", "robust"):
        return np.zeros(values.shape[1]), np.ones(values.shape[1])
    centre = _means(values)
    scale = _means((values - centre) ** 2) ** 0.5
    if scaling == "robust":
        lower, centre, upper = np.nan_to_num(quantiles(values, np.array([0.25, 0.5, 0.75]))).T
        scale = np.where(upper > lower, upper - lower, scale)
    return centre, np.where(scale > 1e-12 * np.abs(centre), scale, 1)

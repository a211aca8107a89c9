"""Columns such as `total_pay` that are the sum of other columns. Which others is learnt from the rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from finaudit.readers.names import words
from finaudit.readers.totals import adds_up
from scoring.statements.items import item_named

_SAMPLE_ROWS = 400
_NEAREST_COLUMNS = 60
_MOST_TOTALS = 20
_TRIED_BOTH_WAYS = 10


@dataclass(frozen=True)
class Sum:
    """`total` is the sum of `parts` in most rows, with blank parts as nil."""

    total: str
    parts: tuple[str, ...]

    def misses(self, figures: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the rows that do not add up, and what their parts come to."""
        stated, computed = figures[self.total], np.zeros(len(figures[self.total]))
        given = np.zeros(len(stated), bool)
        for name in self.parts:
            computed += np.nan_to_num(figures[name])
            given |= np.isfinite(figures[name])
        wrong = np.flatnonzero(given & np.isfinite(stated) & ~adds_up(stated, computed, len(self.parts)))
        return wrong, computed[wrong]


def find_sums(figures: Mapping[str, np.ndarray]) -> Iterator[Sum]:
    """Standard line items are left to the checks of `scoring.statements`, which know their parts."""
    names = list(figures)
    totals = [name for name in names if {"total", "subtotal", "sum", "gesamt", "summe"} & set(words(name))]
    for total in [name for name in totals if not item_named(name)][:_MOST_TOTALS]:
        rows = np.flatnonzero(np.nan_to_num(figures[total]))
        rows = rows[:: len(rows) // _SAMPLE_ROWS + 1]
        nearest = sorted(names, key=lambda name: abs(names.index(name) - names.index(total)))
        near = set(nearest[1 : _NEAREST_COLUMNS + 1])
        others = [name for name in names if name in near and name not in totals]
        if len(rows) < 3 or len(others) < 2:
            continue
        values = np.nan_to_num(np.column_stack([figures[name][rows] for name in others]))
        chosen = _parts(values, figures[total][rows])
        if chosen.sum() > 1:
            yield Sum(total, tuple(name for name, taken in zip(others, chosen, strict=True) if taken))


def _parts(values: np.ndarray, total: np.ndarray) -> np.ndarray:
    """The columns whose sum is the total in the most rows; none unless that is most of them."""
    # Least absolute deviations, by reweighting, fits the sound rows exactly however wrong a few others are.
    size = np.abs(values).sum(axis=1) + np.abs(total)
    scaled, target, weights = values / size[:, None], total / size, np.ones(len(total))
    if not np.isfinite(size).all():
        return np.zeros(values.shape[1], bool)
    for _ in range(25):
        share = np.linalg.lstsq(scaled * weights[:, None], target * weights)[0]
        weights = np.maximum(np.abs(scaled @ share - target), 1e-9) ** -0.5

    doubtful = np.argsort(np.minimum(np.abs(share), np.abs(share - 1)))[-_TRIED_BOTH_WAYS:]
    trials = np.tile(share > 0.5, (2 ** len(doubtful), 1))
    trials[:, doubtful] = list(product((False, True), repeat=len(doubtful)))
    # Closer fits count for more, so that a small count is not taken for a part of a large amount.
    gaps = np.abs(trials @ values.T - total) / np.abs(total)
    fit = (gaps < 1e-3).sum(axis=1) + (gaps < 1e-9).sum(axis=1)
    best = trials[np.lexsort((trials.sum(axis=1), -fit))[0]]
    sound = adds_up(total, values @ best, best.sum())
    several = (values[:, best] != 0).sum(axis=1) > 1
    return best & (sound.mean() >= 0.7 and sound.sum() >= 3 and (sound & several).sum() >= 2)

"""Columns whose values in the rows to score differ from those that the model learnt from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.dataset import Dataset
from scoring.features.columns import UNSEEN, Columns, ValueKind
from scoring.features.feature import show_number
from scoring.features.ranks import medians, quantiles
from scoring.inputs.rows import entity_ids, find, period_days, period_name, row_ids
from scoring.ranker import Muted
from scoring.results.report import Drift, DriftKind

_BINS = 10
_LEAST_ROWS = 12
_LEAST_ROWS_FOR_SHIFT = 50
_NOTABLE_STABILITY = 0.1
_LEAST_GROWTH = 1.2
_MOST_CODES = 12
# Orders of magnitude. Years of growth stay below the first; cents, percentages and thousands exceed both.
_UNIT_STEP = (np.log10(8), np.log10(20))
_MEANINGS = (DriftKind.BLANK, DriftKind.UNIT, DriftKind.CODES)

Counts = dict[str, list[list[int]]]
"""By period, for each column: its rows to score, and those that are known, sized, too small, too large and
new. The counts of some entities add to those of others."""


@dataclass(frozen=True, eq=False)
class Reference:
    """The training rows, column by column.

    Attributes:
        trained: Their sorted `row_ids`.
        edges: The inner deciles, and `shares` the share of rows in each bin, with blank last.
        sizes: The usual order of magnitude, and the lowest and highest that are still the same unit.
        codes: For a figure with a few whole values, those values.
    """

    columns: Columns
    trained: np.ndarray
    edges: np.ndarray
    shares: np.ndarray
    sizes: np.ndarray
    codes: dict[int, np.ndarray]

    @classmethod
    def of(cls, columns: Columns, trained: np.ndarray, dataset: Dataset, rows: np.ndarray) -> Self:
        """`rows` are the training rows of the dataset."""
        days = period_days(dataset)[rows]
        # Growth is measured from the nearest quarter of the training years, not from their middle.
        eras = np.searchsorted(np.quantile(days, [0.25, 0.5, 0.75]), days)
        is_figure = np.array([column.kind is ValueKind.FIGURE for column in columns.all])
        parts, codes, few = [], {}, min(_MOST_CODES, len(days) // 10)
        for some, raw in columns.read_in_parts(dataset, rows):
            edges = quantiles(raw, np.arange(1, _BINS) / _BINS)
            parts.append((edges, _shares(_bins(raw, edges)), _limits(raw, is_figure[some], eras)))
            for place in np.flatnonzero(is_figure[some]).tolist():
                values = np.unique(raw[~np.isnan(raw[:, place]), place])
                if len(values) <= few and not (values % 1).any():
                    codes[some.start + place] = values
        edges, shares, limits = map(np.vstack, zip(*parts, strict=True))
        return cls(columns, trained, edges, shares, limits.T, codes)

    def compare(self, dataset: Dataset) -> tuple[Muted, tuple[Drift, ...]]:
        """Judge each period's rows to score, helped by earlier ones where they are few, never later."""
        rows, spans = self._to_score(dataset)
        found: list[Drift] = []
        for some, raw in self.columns.read_in_parts(dataset, rows):
            part = self._part(some)
            changes = part._changes([part._count(raw[span]) for span in spans.values()])
            for (period, span), changed in zip(spans.items(), changes, strict=True):
                window = raw[max(0, min(span.start, span.stop - _LEAST_ROWS)) : span.stop]
                found += part._judge(period, window, span.stop - span.start, changed)
        found.sort(key=lambda drift: drift.period)
        muted: Muted = {}
        for drift in found:
            if drift.muted:
                muted.setdefault(drift.period, {})[drift.column] = drift.change.value
        return muted, tuple(found)

    def count(self, dataset: Dataset) -> Counts:
        rows, spans = self._to_score(dataset)
        parts = [
            [self._part(some)._count(raw[span]) for span in spans.values()]
            for some, raw in (self.columns.read_in_parts(dataset, rows) if len(rows) else ())
        ]
        return {period: np.hstack(own).tolist() for period, *own in zip(spans, *parts, strict=True)}

    def muted(self, counts: Counts) -> Muted:
        """What `compare` would mute in the rows that gave these counts."""
        periods = sorted(counts)
        changes = self._changes([np.array(counts[period]) for period in periods])
        return {
            period: {self.columns.all[place].name: change.value for place, change in changed.items()}
            for period, changed in zip(periods, changes, strict=True)
            if changed
        }

    def _to_score(self, dataset: Dataset) -> tuple[np.ndarray, dict[str, slice]]:
        """The rows that did not train, and where each period's stand among them."""
        days = period_days(dataset)
        ids = row_ids(entity_ids(dataset), days)
        rows = np.flatnonzero(find(ids, self.trained) < 0)
        rows = rows[np.lexsort((ids[rows], days[rows]))]
        found = (each.tolist() for each in np.unique(days[rows], return_index=True, return_counts=True))
        return rows, {period_name(day): slice(at, at + size) for day, at, size in zip(*found, strict=True)}

    def _part(self, some: slice) -> Self:
        """For these columns alone."""
        codes = {p - some.start: values for p, values in self.codes.items() if some.start <= p < some.stop}
        arrays = self.edges[some], self.shares[some], self.sizes[:, some]
        return type(self)(Columns(self.columns.all[some]), self.trained, *arrays, codes)

    def _count(self, raw: np.ndarray) -> np.ndarray:
        known, sizes = ~np.isnan(raw), _sizes(raw)
        new = (raw == UNSEEN) & [column.kind is ValueKind.CATEGORY for column in self.columns.all]
        for place, codes in self.codes.items():
            new[:, place] = known[:, place] & (raw[:, [place]] != codes).all(axis=1)
        marks = (
            np.ones_like(known),
            known,
            ~np.isnan(sizes),
            sizes < self.sizes[1],
            sizes > self.sizes[2],
            new,
        )
        return np.array([marked.sum(axis=0) for marked in marks])

    def _changes(self, counts: list[np.ndarray]) -> Iterator[dict[int, DriftKind]]:
        """For each period in turn, the places of the columns that changed meaning.

        Rows that a period is short of are made up in the proportions of the periods before it.
        """
        for at, own in enumerate(counts):
            helped, short = own.astype(float), _LEAST_ROWS - own[0, 0]
            for earlier in counts[max(0, at - _LEAST_ROWS) : at][::-1]:
                helped += earlier * np.clip(short / earlier[0, 0], 0, 1)
                short -= earlier[0, 0]
            rows, known, sized, small, large, new = np.stack([helped, own], axis=1)
            blank = (known[0] == 0) & (self.shares[:, -1] ** rows[0] < 1e-3)
            found = np.array([blank, _mostly(small, sized) | _mostly(large, sized), _mostly(new, known)])
            yield {p: _MEANINGS[found[:, p].argmax()] for p in np.flatnonzero(found.any(axis=0)).tolist()}

    def _judge(
        self, period: str, window: np.ndarray, own: int, changed: dict[int, DriftKind]
    ) -> Iterator[Drift]:
        """The period's own rows are the last of the window."""
        sizes = _sizes(window)
        stability, factors = self._stability(window), 10 ** (medians(sizes) - self.sizes[0])
        # The index of a sample from the very same population is about its bins over its rows.
        notable = _NOTABLE_STABILITY + 3 * _BINS / own
        shifted = (stability > notable) & (own >= _LEAST_ROWS_FOR_SHIFT)
        resized = np.maximum(factors, 1 / factors) >= _LEAST_GROWTH
        grown = resized & (self._stability(window / factors) < notable) & bool(period)
        grown &= [c.kind is ValueKind.FIGURE and p not in self.codes for p, c in enumerate(self.columns.all)]
        shifted &= [column.kind is not ValueKind.DATE for column in self.columns.all]
        for place in sorted({*changed, *np.flatnonzero(shifted).tolist()}):
            times = show_number(float(f"{factors[place]:.2g}"))
            if changed.get(place) is DriftKind.BLANK:
                change, words = DriftKind.BLANK, "is blank in every row"
            elif changed.get(place) is DriftKind.UNIT:
                change, words = (
                    DriftKind.UNIT,
                    f"seems to be in another unit, at {times} times its usual size",
                )
            elif place in changed:
                change, words = DriftKind.CODES, "holds mostly codes that the model has not seen"
            elif grown[place]:
                change, words = DriftKind.GROWTH, f"has kept its shape, at {times} times its earlier size"
            else:
                change, words = DriftKind.SHIFT, "is distributed differently than in the training rows"
            name, muted = self.columns.all[place].name, change not in (DriftKind.GROWTH, DriftKind.SHIFT)
            sentence = f"{name} {words}" + (
                ", so it moves these scores neither up nor down." if muted else "."
            )
            yield Drift(period, name, change, float(stability[place]), muted, sentence)

    def _stability(self, window: np.ndarray) -> np.ndarray:
        now, then = _shares(_bins(window, self.edges)) + 0.001, self.shares + 0.001
        return ((now - then) * np.log(now / then)).sum(axis=1)


def _mostly(odd: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Beyond chance in the first row of counts, and in half of the period's own, which are the second."""
    return (odd[0] > among[0] / 2 + np.sqrt(among[0])) & (2 * odd[1] >= among[1])


def _limits(raw: np.ndarray, is_figure: np.ndarray, eras: np.ndarray) -> np.ndarray:
    """For each column, its three `Reference.sizes`."""
    sizes = _sizes(raw)
    low, usual, high = quantiles(sizes, np.array([0.16, 0.5, 0.84])).T
    step = np.where(is_figure, np.clip(1.5 * (high - low), *_UNIT_STEP), np.inf)
    of_eras = [medians(sizes[eras == era]) for era in np.unique(eras)]
    return np.column_stack([usual, np.fmin.reduce(of_eras) - step, np.fmax.reduce(of_eras) + step])


def _sizes(raw: np.ndarray) -> np.ndarray:
    """Orders of magnitude. Zero is the same in every unit, and so says nothing."""
    return np.log10(np.abs(np.where(raw == 0, np.nan, raw)))


def _bins(raw: np.ndarray, edges: np.ndarray) -> np.ndarray:
    bins = np.isnan(raw) * np.uint8(_BINS)
    for edge in edges.T:
        bins += raw > edge
    return bins


def _shares(bins: np.ndarray) -> np.ndarray:
    rows, columns = bins.shape
    cells = (bins + np.arange(columns) * (_BINS + 1)).ravel()
    return np.bincount(cells, minlength=columns * (_BINS + 1)).reshape(columns, -1) / rows

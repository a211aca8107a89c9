"""One column at a time: its distribution by outcome, gaps, outliers and strength on its own."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.features.feature import show_number
from scoring.features.ranks import percentiles
from scoring.inputs.rows import entity_ids, outcomes

FENCE = 1.5
_BINS = 12
_LEVELS = 12
_LEAST_ON_EACH_SIDE = 5
_PRIOR_ROWS = 10


@dataclass(frozen=True, eq=False)
class Split:
    """The rows by outcome. `codes` are positions in `names`; `halves` deals the entities into two."""

    names: list[str]
    codes: np.ndarray
    known: np.ndarray
    halves: np.ndarray


@dataclass(frozen=True)
class ColumnSummary:
    """
    Attributes:
        kind: "figure", "date" or "category".
        counts: For each outcome, its rows in each of `bins`. The last bin holds the blanks.
        quartiles: Of a figure: the least value, the three quartiles and the greatest.
        outliers: Values more than `FENCE` interquartile ranges beyond the quartiles.
        strength: The AUC of the column alone, from 0.5 (nothing) to 1, for the outcome that it marks best.
            None with too few outcomes. It sees a figure's rise, fall or blanks, not a risk at both ends.
        marks: That outcome, and `direction` what goes with it: "Higher", "Lower", "Blank" or "Filled in".
        is_percentage: The user wrote it with a per-cent sign, as `bins` do. Its quartiles are fractions.
    """

    name: str
    kind: str
    blank: int
    distinct: int
    bins: list[str]
    counts: list[list[int]]
    quartiles: list[float]
    outliers: int
    strength: float | None
    marks: str
    direction: str
    is_percentage: bool


def split_by_outcome(dataset: Dataset) -> Split:
    """By class; a numeric outcome at its median. Rows to score come last, as "Unknown"."""
    outcome = dataset.outcome
    if outcome is not None and isinstance(outcome.dtype, pd.CategoricalDtype):
        names, codes = [str(name) for name in outcome.cat.categories], outcome.cat.codes.to_numpy(int)
    elif outcome is not None and not outcome.dropna().isin((0, 1)).all():
        middle = outcome.median()
        names = [f"Up to {show_number(middle)}", f"Above {show_number(middle)}"]
        codes = np.where(outcome.isna(), -1, outcome > middle)
    else:
        names, codes = ["No", "Yes"], np.nan_to_num(outcomes(dataset), nan=-1).astype(int)
    known = codes >= 0
    names = names if known.any() else []
    unknown = [] if known.all() else ["Unknown" if names else "All rows"]
    return Split(names + unknown, np.where(known, codes, len(names)), known, entity_ids(dataset) % 2 == 0)


def outlying_rows(values: np.ndarray) -> np.ndarray:
    """Their positions. None where the middle half is one value, as in a flag: all else would be one."""
    present = values[~np.isnan(values)]
    low, high = np.percentile(present, [25, 75]) if len(present) else (0, 0)
    reach = FENCE * (high - low) or np.inf
    return np.flatnonzero((values < low - reach) | (values > high + reach))


def profile(column: pd.Series, split: Split, is_percentage: bool) -> ColumnSummary:
    blank, quartiles = column.isna().to_numpy(), np.array([])
    distinct = int(column.nunique())
    if isinstance(column.dtype, pd.CategoricalDtype):
        kind, values = "category", column.cat.codes.to_numpy(int)
        bins, places = _levels(values, [str(name) for name in column.cat.categories])
    elif column.dtype.kind == "M":
        kind, values = "date", (column - pd.Timestamp(0)).dt.days.to_numpy(float)
        bins, places = _ranges(values, distinct, lambda day: str(np.datetime64(int(day), "D")))
    else:
        kind, values = "figure", column.to_numpy(float)
        show = (lambda share: f"{show_number(100 * share)}%") if is_percentage else show_number
        bins, places = _ranges(values, distinct, show)
        if distinct:
            quartiles = np.percentile(values[~blank], [0, 25, 50, 75, 100])
    bins = [*bins, "Blank"]
    cells = split.codes * len(bins) + np.where(blank, len(bins) - 1, places)
    counts = np.bincount(cells, minlength=len(split.names) * len(bins)).reshape(-1, len(bins))
    return ColumnSummary(
        *(str(column.name), kind, int(blank.sum()), distinct, bins, counts.tolist(), quartiles.tolist()),
        len(outlying_rows(values)) if kind == "figure" else 0,
        *_strength(values, kind == "category", split),
        is_percentage and kind == "figure",
    )


def _levels(codes: np.ndarray, names: list[str]) -> tuple[list[str], np.ndarray]:
    """The commonest levels, and one bin for the rest."""
    counts = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
    common = np.argsort(-counts, kind="stable")[: min(_LEVELS, np.count_nonzero(counts))]
    places = np.full(len(names) + 1, len(common))
    places[common] = np.arange(len(common))
    rest = np.count_nonzero(counts) - len(common)
    return [names[level] for level in common] + [f"{rest:,} others"] * bool(rest), places[codes]


def _ranges(values: np.ndarray, distinct: int, show: Callable[[float], str]) -> tuple[list[str], np.ndarray]:
    """Equal steps over the middle nine tenths, so that a few extremes do not squeeze the rest into one."""
    present = values[~np.isnan(values)]
    if distinct <= _LEVELS:
        levels = np.unique(present)
        return [show(level) for level in levels], np.searchsorted(levels, values)
    low, high = np.percentile(present, [5, 95])
    edges = np.array([low])
    if high > low:
        step = float(f"{(high - low) / _BINS:.1g}")
        step = step if (present % 1).any() else np.ceil(step)  # Or some bins would hold no whole number.
        edges = np.unique(step * np.arange(np.floor(low / step), np.ceil(high / step) + 1))
    inner = [f"{show(low)} to {show(high)}" for low, high in pairwise(edges)]
    return [f"Up to {show(edges[0])}", *inner, f"Over {show(edges[-1])}"], np.searchsorted(edges, values)


def _strength(values: np.ndarray, is_category: bool, split: Split) -> tuple[float | None, str, str]:
    values, codes, halves = values[split.known], split.codes[split.known], split.halves[split.known]
    counts = np.bincount(codes)
    targets = np.flatnonzero(np.minimum(counts, len(codes) - counts) >= _LEAST_ON_EACH_SIDE)
    if not len(targets):
        return None, "", ""
    blank = values < 0 if is_category else np.isnan(values)
    ranks, found = np.zeros(0) if is_category else percentiles(values), []
    for target in targets[-1:] if len(counts) == 2 else targets:
        marked = codes == target
        if is_category:
            ranks = percentiles(_excess_in_other_half(values + 1, marked, halves))
        lead = float(ranks[marked].mean() - ranks[~marked].mean())
        gaps = float(blank[marked].mean() - blank[~marked].mean()) / 2
        leads = {"": max(lead, 0)} if is_category else {"Higher": lead, "Lower": -lead}
        leads |= {"Blank": gaps, "Filled in": -gaps}
        direction = max(leads, key=leads.__getitem__)
        found.append((0.5 + leads[direction], split.names[target], direction))
    return max(found)


def _excess_in_other_half(levels: np.ndarray, marked: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """Each row's level's rate above the usual, among other entities. Its own would flatter rare levels."""
    excess, size = np.zeros(len(levels)), levels.max() + 1
    for half in (halves, ~halves):
        surplus = marked[~half] - marked[~half].sum() / max((~half).sum(), 1)
        rows, sums = (np.bincount(levels[~half], weights, size) for weights in (None, surplus))
        excess[half] = (sums / (rows + _PRIOR_ROWS))[levels[half]]
    return excess

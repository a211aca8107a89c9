"""Turn a table into points whose distances mean "alike": tamed, scaled, and with no gaps."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from clustering.choice import SAMPLE
from clustering.nearest import CHUNK, nearest
from clustering.sharpening import Sharpening, proportional, unrelated
from scoring.errors import DataError

MOST_LEVELS = 12
# A different category counts for about as much as half a standard deviation of one figure.
CATEGORY_WEIGHT = 0.35
UNRELATED_WEIGHT = 0.2
DONORS = 500
# This many entities that lie together, and one for every 200 rows, are a small group, and not outliers.
_COMPANY = 4
# In standard deviations. Further out, what rows have in common is a slip or a placeholder such as 999999.
_FURTHEST_GROUP = 12
# Winsorising would put such a group on top of its neighbour, so it is pulled in only this far.
_EDGE = 4


@dataclass(frozen=True, eq=False)
class Space:
    """One point per row. The first `len(figures)` axes are figures, and the rest encode categories.

    Attributes:
        points: Winsorised and standardised, with gaps filled.
        unclipped: The figure axes before winsorising, NaN where blank. They show how far out a row is.
        wild: Rows with a figure far outside the rest. They join a group but never shape one.
        axes: The name of each axis.
        figures: The columns behind the figure axes.
        categories: The columns behind the other axes.
        left_out: Column to the reason why it was of no use.
    """

    points: np.ndarray
    unclipped: np.ndarray
    wild: np.ndarray
    axes: tuple[str, ...]
    figures: tuple[str, ...]
    categories: tuple[str, ...]
    left_out: dict[str, str]
    sharpening: Sharpening


def build_space(
    table: pd.DataFrame, order: np.ndarray, entities: np.ndarray, settled: Sharpening | None = None
) -> Space:
    """`order` lists the rows as samples take them. `entities` numbers each row's entity.

    The sharpening is learnt from the table unless it is `settled`.
    """
    # A giant is extreme in each of its periods, so a tail must hold all the rows of one entity.
    one_entity = min(1.01 * (np.bincount(entities).max() / len(order)), 0.2)
    left_out = {name: why for name in table if (why := _useless(table[name]))}
    usable = [name for name in table if name not in left_out]
    if not usable:
        causes = "; ".join(f"{name} {why}" for name, why in list(left_out.items())[:5])
        raise DataError(f"No column tells the rows apart, so they cannot be grouped: {causes}.")
    # Standardised, a yes/no column would split any table in two, so it counts as a category.
    figures = [name for name in usable if table[name].dtype.kind == "f" and table[name].nunique() > 2]
    categories = [name for name in usable if name not in figures]
    levels = {f"{name}: {level}": (name, level) for name in categories for level in _levels(table[name])}

    points = np.empty((len(table), len(figures) + len(levels)), dtype=np.float32)
    unclipped = np.empty((len(table), len(figures)), dtype=np.float32)
    wild = np.zeros(len(table), dtype=bool)
    with threadpool_limits(1):
        logarithmic = settled.logarithmic if settled else proportional(table.iloc[order[:SAMPLE]][figures])
    for axis, name in enumerate(figures):
        values = _shorten_tails(table[name].to_numpy(), always=name in logarithmic)
        points[:, axis], unclipped[:, axis], beyond = _standardise(values, one_entity)
        wild |= beyond
    _fill_gaps(points[:, : len(figures)], order)
    for axis, (name, level) in enumerate(levels.values(), start=len(figures)):
        points[:, axis] = CATEGORY_WEIGHT * (table[name] == level).to_numpy()
    # Where so many rows have some extreme figure, extremes are part of the portfolio's shape.
    if wild.mean() > 0.1 + one_entity:
        wild[:] = False
    together = _in_company(unclipped, wild, order, entities)
    points[together, : len(figures)], wild[together] = unclipped[together].clip(-_EDGE, _EDGE), False
    with threadpool_limits(1):
        tame = points[order[~wild[order]][:SAMPLE], : len(figures)]
        sharpening = settled or Sharpening(
            tuple(logarithmic), tuple(figures[axis] for axis in unrelated(tame))
        )
    faint = [axis for axis, name in enumerate(figures) if name in sharpening.faint]
    points[:, faint] *= UNRELATED_WEIGHT
    unclipped[:, faint] *= UNRELATED_WEIGHT
    return Space(
        points, unclipped, wild, (*figures, *levels), tuple(figures), tuple(categories), left_out, sharpening
    )


def topic_space(shares: pd.DataFrame) -> Space:
    """Distances follow the cosine of the shares. Scaled one by one, a rare topic would outweigh the rest.

    Rows without a report lie at the centre.
    """
    values, names = shares.to_numpy(np.float32), tuple(shares.columns)
    values = values / np.linalg.norm(values, axis=1, keepdims=True)
    values -= np.nanmean(values, axis=0)
    values /= np.nanstd(values) or 1
    return Space(
        np.nan_to_num(values), values, np.zeros(len(values), bool), names, names, (), {}, Sharpening()
    )


def _in_company(
    unclipped: np.ndarray, wild: np.ndarray, order: np.ndarray, entities: np.ndarray
) -> np.ndarray:
    """The wild rows that lie apart from the rest, and close to those of other entities."""
    sample, near = order[:SAMPLE], wild & (np.abs(unclipped) < _FURTHEST_GROUP).all(axis=1)
    rows, sampled = np.flatnonzero(near), sample[near[sample]]
    one_each = sampled[np.unique(entities[sampled], return_index=True)[1]]
    enough = max(_COMPANY, len(sample) // 200)
    if len(one_each) < enough:
        return rows[:0]
    tame = np.nan_to_num(unclipped[sample[~wild[sample]]])
    usual = np.median(nearest(tame, tame, enough)[0][:, -1])
    company = nearest(unclipped[one_each], unclipped[rows], enough)[0][:, -1]
    apart = nearest(tame, unclipped[rows])[0][:, 0]
    core = rows[(company < 5 * usual) & (apart > 2 * company)]
    return rows[apart > 2 * nearest(unclipped[core], unclipped[rows])[0][:, 0]] if len(core) else core


def _levels(column: pd.Series) -> list[object]:
    return sorted(column.dropna().unique())


def _useless(column: pd.Series) -> str:
    distinct = column.nunique()
    if distinct == 0:
        return "is empty"
    if distinct == 1:
        return "has the same value in every row"
    if column.dtype.kind == "M":
        return "is a date"
    if column.dtype.kind != "f":
        return f"has more than {MOST_LEVELS} categories" if distinct > MOST_LEVELS else ""
    if distinct > 2 and np.ptp(_range(column.to_numpy(), 0.05)) == 0:
        return "has the same value in nearly every row"
    return ""


def _range(values: np.ndarray, tail: float) -> tuple[float, float]:
    # Rounding inwards leaves out each end's most extreme value, however few the rows are.
    known = np.sort(values[~np.isnan(values)])
    last = len(known) - 1
    if last < 4:
        return known[0], known[last]
    return known[math.ceil(last * tail)], known[math.floor(last * (1 - tail))]


def _standardise(values: np.ndarray, least_tail: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The winsorised z-scores, the same without winsorising, and where a value is wild."""
    low, high = _range(values, max(0.05, least_tail))
    wild = (values < low - (high - low)) | (values > high + (high - low))
    clipped = np.clip(values, *_range(values[~wild], max(0.01, least_tail)))
    mean, deviation = np.nanmean(clipped), np.nanstd(clipped) or 1.0
    return (clipped - mean) / deviation, np.clip((values - mean) / deviation, -1e6, 1e6), wild


def _shorten_tails(values: np.ndarray, *, always: bool) -> np.ndarray:
    """Put a long-tailed figure on a logarithmic scale, or its tail would decide every group.

    A tail is long when each step from the 90th to the 97th percentile (or the 10th to the 3rd) is
    wide. A far-off group makes one wide step only, so the median step tells the two apart.
    """
    known = values[~np.isnan(values)]
    if always:
        return np.arcsinh(2 * values / np.quantile(known[known > 0], 0.02))
    percentile = np.quantile(known, np.linspace(0, 1, 101))
    steps = np.diff(percentile)
    if max(np.median(steps[3:10]), np.median(steps[90:97])) <= 0.06 * (percentile[90] - percentile[10]):
        return values
    if percentile[3] >= 0:
        return np.arcsinh(values / np.quantile(known[known > 0], 0.1))
    spread = (percentile[75] - percentile[25]) or (percentile[97] - percentile[3])
    return np.arcsinh((values - percentile[50]) / spread)


def _fill_gaps(points: np.ndarray, order: np.ndarray) -> None:
    """Fill each gap, in place, from the row most alike in the known figures.

    A median would strand the row between groups, and rows with the same gap would become a false group.
    """
    blank = np.isnan(points)
    points[blank] = 0
    gaps = blank.sum(axis=1)
    chosen = order[np.argsort(gaps[order], kind="stable")[:DONORS]]
    donors, donor_blank = points[chosen], blank[chosen]
    incomplete = np.flatnonzero(gaps)
    for start in range(0, len(incomplete), CHUNK):
        rows = incomplete[start : start + CHUNK]
        distances = ~blank[rows] @ (donors**2).T - 2 * points[rows] @ donors.T
        for axis in np.flatnonzero(blank[rows].any(axis=0) & ~donor_blank.all(axis=0)):
            needy = blank[rows, axis]
            donor = np.where(donor_blank[:, axis], np.inf, distances[needy]).argmin(axis=1)
            points[rows[needy], axis] = donors[donor, axis]

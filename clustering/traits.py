"""What sets some rows apart from the whole table: the medians of figures, and the mix of categories."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from clustering.figure import Figure
from scoring.features.ranks import median_of

BLANK = "blank"


@dataclass(frozen=True)
class Trait:
    """A figure's median in a group and in the whole table, each over the rows of all periods.

    `shift` is how far apart the two rank among all rows, in standard deviations of a normal curve.
    It follows from the medians alone, so it never points the other way.
    """

    figure: Figure
    median: float | None
    overall: float
    shift: float


@dataclass(frozen=True)
class Level:
    """One value of a category, with its share of a group's rows and of all rows."""

    name: str
    share: float
    overall: float


@dataclass(frozen=True)
class Mix:
    """A category in one group.

    Attributes:
        marked: The levels that the group mostly has and the other rows mostly lack, if there are such.
        shift: How far their share lies above that of all rows, in standard deviations.
    """

    column: str
    levels: tuple[Level, ...]
    marked: tuple[str, ...]
    shift: float


def traits_of(figure: Figure, values: np.ndarray, groups: Mapping[int, np.ndarray]) -> Iterator[Trait]:
    """One for each of the `groups`, which hold positions in `values`."""
    ordered = np.sort(values[~np.isnan(values)])
    middles = np.array([median_of(ordered), *(median_of(values[rows]) for rows in groups.values())])
    below, through = (np.searchsorted(ordered, middles, side) for side in ("left", "right"))
    places = ndtri((below + through) / (2 * len(ordered)))
    for median, shift in zip(middles[1:].tolist(), (places[1:] - places[0]).tolist(), strict=True):
        known = not math.isnan(median)
        yield Trait(figure, median if known else None, float(middles[0]), shift if known else 0.0)


def mixes_of(label: str, column: pd.Series, groups: Mapping[int, np.ndarray]) -> Iterator[Mix]:
    """One for each of the `groups`. A blank is a level of its own."""
    codes, distinct = pd.factorize(column, sort=True, use_na_sentinel=False)
    names = [BLANK if pd.isna(v) else f"{v:,.10g}" if isinstance(v, float) else str(v) for v in distinct]
    everyone = np.bincount(codes)
    overall = everyone / len(codes)
    for rows in groups.values():
        counts = np.bincount(codes[rows], minlength=len(names))
        own, others = counts / len(rows), (everyone - counts) / max(len(codes) - len(rows), 1)
        marked = (own > 1.5 * others) & (own >= 0.01)
        share, usual = own[marked].sum(), overall[marked].sum()
        marked &= share >= 0.6 and share - others[marked].sum() >= 0.3 and len(rows) < len(codes)
        yield Mix(
            label,
            tuple(map(Level, names, own.tolist(), overall.tolist())),
            tuple(names[place] for place in np.flatnonzero(marked)),
            float((share - usual) / np.sqrt(usual * (1 - usual))) if marked.any() else 0.0,
        )

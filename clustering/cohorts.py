"""How each figure is spread among the peers of one period, by peer group and by industry."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustering.spread import POINTS, Spread, landmark_ranks
from scoring.dataset import Dataset
from scoring.inputs.rows import rows_by_label


@dataclass(frozen=True)
class Cohort:
    """The entities of one period that share a key, with one spread per figure."""

    period: str
    key: str
    size: int
    spreads: tuple[Spread, ...]


def calendar_periods(dataset: Dataset) -> np.ndarray:
    """The period in which each row is compared, as text; empty without periods.

    Year-ends differ, so a year is the calendar year in which it ends, a quarter likewise, and anything
    shorter its month.
    """
    if dataset.period_end is None:
        return np.full(len(dataset), "", dtype=object)
    ends = dataset.period_end.to_numpy().astype("datetime64[M]").astype(np.int64)
    lengths = 12 if dataset.period_months is None else dataset.period_months.to_numpy(np.int64)
    codes, distinct = pd.factorize(ends * 1000 + lengths)
    return np.array([_period_name(*divmod(int(each), 1000)) for each in distinct], dtype=object)[codes]


def _period_name(months_since_1970: int, length: int) -> str:
    year, month = 1970 + months_since_1970 // 12, months_since_1970 % 12
    if length <= 1:
        return f"{year}-{month + 1:02}"
    if length == 3:
        return f"{year} Q{month // 3 + 1}"
    return str(year) if length == 12 else f"{year} ({length} months)"


def build_cohorts(
    values: np.ndarray, periods: np.ndarray, keys: np.ndarray, entities: np.ndarray
) -> Iterator[Cohort]:
    """One cohort per period and key; an empty key belongs to none. `values` has a column per figure.

    An entity counts once in a cohort, by the last of its rows there.
    """
    key_codes, distinct = pd.factorize(keys)
    for rows in rows_by_label(pd.factorize(periods)[0] * len(distinct) + key_codes).values():
        if key := str(keys[rows[0]]):
            last = rows[~pd.Index(entities[rows]).duplicated(keep="last")]
            yield Cohort(periods[rows[0]], key, len(last), tuple(map(_spread, np.sort(values[last].T))))


def _spread(ordered: np.ndarray) -> Spread:
    count = int(np.count_nonzero(~np.isnan(ordered)))
    if count <= POINTS:
        return Spread(count, tuple(ordered[:count].tolist()))
    places = np.linspace(0, count - 1, POINTS)
    percentiles = np.interp(places, np.arange(count), ordered[:count])
    return Spread(count, tuple(percentiles.tolist()), tuple(ordered[landmark_ranks(count)].tolist()))

"""A whole dataset described, in a size that does not grow with its rows.

>>> figures = pd.DataFrame({"sales": [4.0, 5, 6, 5, 90, None]})
>>> found = explore(Dataset(pd.Series(list("abcdef")), figures))
>>> found.columns[0].blank, found.outliers[0].key
(1, 'e')
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.exploration.profiles import ColumnSummary, Split, outlying_rows, profile, split_by_outcome
from scoring.exploration.relations import rank_correlations, variance_inflation
from scoring.running.progress import Progress, unheard
from scoring.statements.checks import check_statements

MOST_FAULTS = 200
_OUTLIERS = 20
_RELATED_COLUMNS, _INFLATED_COLUMNS, _RELATED_ROWS = 24, 200, 20_000
_POINTS = 400


@dataclass(frozen=True)
class Outlier:
    """An entity with `count` outlying values among its `values`, most often in `columns`."""

    key: str
    row: int
    count: int
    values: int
    columns: list[str]


@dataclass(frozen=True)
class Fault:
    """A total that does not add up."""

    key: str
    row: int
    sentence: str


@dataclass(frozen=True)
class Overview:
    """`dataclasses.asdict` of it is strict JSON. A `row` is a position in the dataset.

    Attributes:
        outcomes: The names by which distributions are split, with their rows in `balance`.
        related: The strongest figures, in the order of `correlations` and `points`.
        points: For each of them, its values in a sample of rows. Rare outcomes are over-represented, and
            `point_outcomes` holds each row's position in `outcomes`.
        inflation: The VIF of the 200 strongest figures. It and `correlations` read at most 20,000 rows.
        faults: The first `MOST_FAULTS`; `more_faults` says whether that is not all.
    """

    rows: int
    entities: int
    outcomes: list[str]
    balance: list[int]
    columns: list[ColumnSummary]
    outliers: list[Outlier]
    related: list[str]
    correlations: list[list[float]]
    points: list[list[float | None]]
    point_outcomes: list[int]
    inflation: dict[str, float]
    faults: list[Fault]
    more_faults: bool


def explore(dataset: Dataset, progress: Progress = unheard) -> Overview:
    if not len(dataset):
        raise DataError("There are no rows to describe.")
    split, table, random = split_by_outcome(dataset), dataset.columns, np.random.default_rng(0)
    profiles = []
    for done, (name, column) in enumerate(table.items()):
        progress(0.8 * done / table.shape[1], "Describing the columns")
        profiles.append(profile(column, split, name in dataset.percentages))
    progress(0.8, "Relating the columns")
    figures = [p for p in profiles if p.kind == "figure" and p.distinct > 1]
    strongest = [p.name for p in sorted(figures, key=lambda p: -(p.strength or 0))]
    sample = table.iloc[np.sort(random.permutation(len(table))[:_RELATED_ROWS])]
    sample = sample[strongest[:_INFLATED_COLUMNS]].dropna(axis=1, how="all")
    related, drawn = list(sample.columns[:_RELATED_COLUMNS]), _drawn(split, random)
    faults = check_statements(dataset, MOST_FAULTS + 1)
    return Overview(
        rows=len(dataset),
        entities=int(dataset.keys.nunique()),
        outcomes=split.names,
        balance=np.bincount(split.codes, minlength=len(split.names)).tolist(),
        columns=profiles,
        outliers=_outliers(dataset, [p.name for p in figures]),
        related=related,
        correlations=rank_correlations(sample[related]) if related else [],
        points=[table[name].iloc[drawn].to_numpy(object, na_value=None).tolist() for name in related],
        point_outcomes=split.codes[drawn].tolist(),
        inflation=variance_inflation(sample),
        faults=[Fault(fault.key, fault.row, fault.message) for fault in faults[:MOST_FAULTS]],
        more_faults=len(faults) > MOST_FAULTS,
    )


def _drawn(split: Split, random: np.random.Generator) -> np.ndarray:
    each = max(_POINTS // len(split.names), 1)
    groups = (np.flatnonzero(split.codes == code) for code in range(len(split.names)))
    return np.concatenate([random.permutation(rows)[:each] for rows in groups])


def _outliers(dataset: Dataset, figures: list[str]) -> list[Outlier]:
    """Line items count as shares of total assets, or the largest entities would be the only outliers."""
    assets = dataset.columns.get(dataset.items.get("total_assets"))
    size = 1 if assets is None else assets.where(assets > 0)
    outlying = {
        name: outlying_rows(
            (dataset.columns[name] / (size if name in dataset.items.values() else 1)).to_numpy()
        )
        for name in figures
    }
    entity, keys = pd.factorize(dataset.keys)
    totals = np.zeros(len(keys), int)
    for rows in outlying.values():
        totals += np.bincount(entity[rows], minlength=len(keys))
    top = np.argsort(-totals, kind="stable")[: min(_OUTLIERS, np.count_nonzero(totals))]
    by_column = {name: np.bincount(entity[rows], minlength=len(keys))[top] for name, rows in outlying.items()}
    found = []
    for place, code in enumerate(top):
        rows = np.flatnonzero(entity == code)
        often = sorted((n for n in by_column if by_column[n][place]), key=lambda n: -by_column[n][place])
        values = int(dataset.columns.iloc[rows][figures].count().sum())
        found.append(Outlier(keys[code], int(rows[-1]), int(totals[code]), values, often[:3]))
    return found

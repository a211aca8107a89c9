"""Who and when each row is, as plain arrays: pandas costs more than the model when one entity is scored."""

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.statements.industries import industry_of


def entity_ids(dataset: Dataset) -> np.ndarray:
    """A 64-bit hash of each row's key, the same in every dataset and process."""
    return pd.util.hash_array(dataset.keys.to_numpy(object), categorize=False)


def period_days(dataset: Dataset) -> np.ndarray:
    """The end of each row's period in days since 1970; 0 without periods."""
    if dataset.period_end is None:
        return np.zeros(len(dataset), np.int64)
    return dataset.period_end.to_numpy().astype("datetime64[D]").astype(np.int64)


def industries_of(dataset: Dataset) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the names of the industries, with SIC codes named. The last name is blank."""
    if dataset.industry not in dataset.columns:
        return np.zeros(len(dataset), int), [""]
    column = dataset.columns[dataset.industry].astype("category").array
    declared = [*(industry_of(str(code)).strip() for code in column.categories), ""]
    places = {name: place for place, name in enumerate([*sorted(set(declared) - {""}), ""])}
    return np.array([places[name] for name in declared])[column.codes], list(places)


def previous_rows(entities: np.ndarray, days: np.ndarray) -> np.ndarray:
    """The position of each row's entity in its previous period, or -1."""
    order = np.lexsort((days, entities))
    follows = entities[order[1:]] == entities[order[:-1]]
    previous = np.full(len(order), -1)
    previous[order[1:][follows]] = order[:-1][follows]
    return previous


def outcomes(dataset: Dataset) -> np.ndarray:
    """1 for yes, 0 for no and NaN for unknown. A loss on its own says yes where it is above zero."""
    if dataset.outcome is None:
        if dataset.loss is None:
            return np.full(len(dataset), np.nan)
        return np.heaviside(dataset.loss.to_numpy(float), 0)
    if not dataset.outcome.dropna().isin((0, 1)).all():
        raise DataError("The outcome must be yes, no or blank.")
    return dataset.outcome.to_numpy(float)


def known_rows(dataset: Dataset) -> np.ndarray:
    """Where the outcome is known, whatever its kind."""
    return ~np.isnan(outcomes(dataset)) if dataset.outcome is None else dataset.outcome.notna().to_numpy()


def row_ids(entities: np.ndarray, days: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row's key and period."""
    return entities + days.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)


def find(ids: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The position of each id in the sorted array `among`, or -1."""
    places = np.minimum(np.searchsorted(among, ids), len(among) - 1)
    return np.where(among[places] == ids, places, -1)


def period_name(day: int) -> str:
    """The ISO date for one of `period_days`; empty without periods."""
    return str(np.datetime64(day, "D")) if day else ""


def certain_rows(dataset: Dataset) -> np.ndarray:
    """False where the outcome was recorded in a case."""
    return np.ones(len(dataset), bool) if dataset.uncertain is None else ~dataset.uncertain.to_numpy(bool)


def rows_by_label(labels: np.ndarray) -> dict[int, np.ndarray]:
    """The positions of each label, in rising order of both."""
    order = np.argsort(labels, kind="stable")
    distinct, starts = np.unique(labels[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=False))

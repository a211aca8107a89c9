"""What a fitted model keeps of mail, so that it can later score one person without the messages."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from scoring.dataset import Dataset
from scoring.features.ranks import median_of
from scoring.inputs.rows import entity_ids, find, period_days, row_ids
from scoring.people.features import Derived


class _Identified(Protocol):
    @property
    def ids(self) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Counted:
    """Features counted from messages, for the sorted `row_ids` in `rows`. Any other row is blank."""

    features: tuple[Derived, ...]
    rows: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, features: Mapping[str, Derived], rows: np.ndarray, counts: dict[str, np.ndarray]) -> Self:
        values = np.column_stack([counts[code] for code in features])
        peers = zip(features.values(), map(median_of, values.T), strict=True)
        return cls(tuple(replace(feature, peer=peer) for feature, peer in peers), rows, values)

    def at(self, ids: np.ndarray) -> np.ndarray:
        places = find(ids, self.rows)
        return np.where(places[:, None] >= 0, self.values[places], np.nan)

    def read(self, dataset: Dataset) -> np.ndarray:
        return self.at(row_ids(entity_ids(dataset), period_days(dataset)))

    def apply(self, table: _Identified) -> tuple[np.ndarray, np.ndarray]:
        values = self.at(table.ids)
        return values, np.zeros(values.shape, bool)

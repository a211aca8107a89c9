"""What a fitted model keeps of mail, so that it can later score one person without the messages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.features.feature import Feature
from scoring.features.ranks import medians
from scoring.inputs.rows import entity_ids, find, period_days, row_ids
from scoring.people.features import ACTIVITY, LINKS, Derived

if TYPE_CHECKING:
    from scoring.features.table import FeatureTable
    from scoring.people.mail import Mail

_FEW_ROWS = 500
_ALIKE = 0.75


@dataclass(frozen=True, eq=False)
class Counted:
    """Features counted from messages, for the sorted `row_ids` in `rows`. Any other row is blank."""

    features: tuple[Derived, ...]
    rows: np.ndarray
    values: np.ndarray

    @classmethod
    def activity(cls, mail: "Mail") -> Self:
        return cls._of(mail, ACTIVITY, mail.by_row(lambda network: network.activity()))

    @classmethod
    def links(cls, mail: "Mail", cases: np.ndarray) -> Self:
        """To the entities with these ids."""
        known = np.isin(mail.people, cases)
        return cls._of(mail, LINKS, mail.by_row(lambda network: network.links(known)))

    @classmethod
    def _of(cls, mail: "Mail", features: Mapping[str, Derived], counts: dict[str, np.ndarray]) -> Self:
        values = np.column_stack([counts[code] for code in features])
        peers = zip(features.values(), medians(values).tolist(), strict=True)
        return cls(tuple(replace(feature, peer=peer) for feature, peer in peers), mail.rows, values)

    def at(self, ids: np.ndarray) -> np.ndarray:
        places = find(ids, self.rows)
        return np.where(places[:, None] >= 0, self.values[places], np.nan)

    def read(self, dataset: Dataset) -> np.ndarray:
        return self.at(row_ids(entity_ids(dataset), period_days(dataset)))

    def apply(self, table: "FeatureTable") -> tuple[np.ndarray, np.ndarray]:
        values = self.at(table.ids)
        return values, np.zeros(values.shape, bool)


def echoes(features: Sequence[Feature], values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Among few `rows`, the quotients of pay whose ranks mostly repeat those of the part itself.

    A few cases cannot tell such twins apart, and each would crowd out the other evidence. No outcome is read.
    """
    found = np.zeros(len(features), bool)
    places = {feature.code: place for place, feature in enumerate(features)}
    for place, feature in enumerate(features if rows.sum() < _FEW_ROWS else ()):
        if isinstance(feature, Derived) and (part := places.get(feature.columns[0])) is not None:
            found[place] = pd.DataFrame(values[:, [place, part]][rows]).corr("spearman").iat[0, 1] >= _ALIKE
    return found

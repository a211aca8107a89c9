"""What a fitted model keeps of pay and mail, so that it can later score one person without the messages."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.features.feature import Feature
from scoring.features.ranks import medians
from scoring.people.features import ACTIVITY, LINKS, Derived
from scoring.people.pay import Pay
from scoring.rows import entity_ids, find, period_days, row_ids

if TYPE_CHECKING:
    from scoring.features.table import Table
    from scoring.learners.contract import Sample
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

    def apply(self, table: "Table") -> tuple[np.ndarray, np.ndarray]:
        values = self.at(table.ids)
        return values, np.zeros(values.shape, bool)


def learn_links(table: "Table", sample: "Sample") -> Counted:
    """Links to the cases among one fold's training rows.

    Training rows and held-out rows are counted alike: against those cases, less the person themself.
    """
    assert table.mail
    return Counted.links(table.mail, table.entities[sample.target == 1])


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


@dataclass(frozen=True, eq=False)
class Facts:
    """The pay and mail features of a table. There are none unless it is about people."""

    pay: Pay | None = None
    counted: tuple[Counted, ...] = ()

    @classmethod
    def of(
        cls, dataset: Dataset, names: Iterable[str], rows: np.ndarray, cases: np.ndarray | None = None
    ) -> Self:
        """Usual pay is learnt from these columns and rows. `cases` marks rows to count links to."""
        counted = []
        if dataset.mail:
            counted.append(Counted.activity(dataset.mail))
            if cases is not None:
                counted.append(Counted.links(dataset.mail, entity_ids(dataset)[cases]))
        is_statement = bool({"revenue", "total_assets"} & set(dataset.items))
        return cls(None if is_statement else Pay.find(dataset.columns, names, rows), tuple(counted))

    @property
    def features(self) -> tuple[Derived, ...]:
        return tuple(feature for part in (self.pay, *self.counted) if part for feature in part.features)

    def read(self, dataset: Dataset) -> dict[str, np.ndarray]:
        """By each feature's code, in the order of `features`."""
        found = self.pay.read(dataset.columns) if self.pay else {}
        for counted in self.counted:
            values = counted.at(row_ids(entity_ids(dataset), period_days(dataset)))
            found |= {feature.code: own for feature, own in zip(counted.features, values.T, strict=True)}
        return found

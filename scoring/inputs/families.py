"""Families of features that lie beside a table: people's mail, and the text of reports.

To add one, give a `Family` to `Dataset.families`, and tag what it freezes in `storage.stored_classes`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from scoring.concerns.signs import Concern, Sign
from scoring.dataset import Dataset
from scoring.inputs.rows import entity_ids
from scoring.people.facts import Counted
from scoring.people.features import Derived
from scoring.people.pay import Pay
from scoring.ranker import Assessment, Attribution, Reason


class Frozen(Protocol):
    """What a model keeps of a family. A frozen dataclass that `scoring.storage.archive` can store."""

    @property
    def features(self) -> tuple[Derived, ...]: ...

    def read(self, dataset: Dataset) -> np.ndarray:
        """Rows by `features`, from each row's own entity and past, and from what is frozen here."""


class Family(ABC):
    """It stays whole when rows of its dataset are taken."""

    @abstractmethod
    def freeze(self, dataset: Dataset, rows: np.ndarray, *, selected: bool) -> Frozen:
        """Learn from these rows alone, and from no outcome.

        Unless they will be `selected` by a model, give only features that are worth a reason in themselves.
        """

    def from_cases(self, failures: np.ndarray) -> Counted | None:
        """Features that depend on outcomes, given the `entity_ids` of one fold's failures."""
        return None

    def signs(self, concern: Concern, dataset: Dataset) -> tuple[Sign, ...]:
        """What warns of a concern without outcomes."""
        return ()

    def shown(self, code: str, dataset: Dataset) -> np.ndarray | None:
        """Each row's value of the sign with this code. None from a family that has no signs."""
        return None

    def evidence(self, code: str, dataset: Dataset, row: int) -> str:
        """Words to quote after the reason with this code."""
        return ""

    def supersedes(self, column: str) -> bool:
        """Whether a user's column counts contact with known failures, which the family does soundly."""
        return False


@dataclass(frozen=True, eq=False)
class Facts:
    """The features that a table has beyond its columns. Those that were counted from cases come last."""

    pay: Pay | None = None
    counted: tuple[Frozen, ...] = ()

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        names: Iterable[str],
        rows: np.ndarray,
        failures: np.ndarray | None = None,
        *,
        selected: bool = False,
    ) -> Self:
        """Learnt from these columns and rows. `failures` marks rows to count links to."""
        counted = [family.freeze(dataset, rows, selected=selected) for family in dataset.families]
        if failures is not None:
            counted += from_cases(dataset.families, entity_ids(dataset)[failures])
        is_statement = bool({"revenue", "total_assets"} & set(dataset.items))
        return cls(None if is_statement else Pay.find(dataset.columns, names, rows), tuple(counted))

    @property
    def features(self) -> tuple[Derived, ...]:
        return tuple(feature for part in (self.pay, *self.counted) if part for feature in part.features)

    def read(self, dataset: Dataset) -> dict[str, np.ndarray]:
        """By each feature's code, in the order of `features`."""
        found = self.pay.read(dataset.columns) if self.pay else {}
        for part in self.counted:
            found |= {f.code: own for f, own in zip(part.features, part.read(dataset).T, strict=True)}
        return found


def from_cases(families: Iterable[Family], failures: np.ndarray) -> list[Counted]:
    return [found for family in families if (found := family.from_cases(failures))]


def with_evidence(assessment: Assessment, dataset: Dataset) -> Assessment:
    """The same, with reasons that quote what the dataset's families have to show for them."""
    if not dataset.families:
        return assessment

    def attribute(rows: np.ndarray) -> Attribution:
        parts = assessment.attribute(rows)

        def describe(place: int, group: int) -> Reason:
            reason = parts.describe(place, group)
            quotes = (family.evidence(reason.code, dataset, int(rows[place])) for family in dataset.families)
            quote = next(filter(None, quotes), "")
            return replace(reason, sentence=f"{reason.sentence}: “{quote}”") if quote else reason

        return replace(parts, describe=describe)

    return replace(assessment, attribute=attribute)

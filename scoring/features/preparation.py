"""Everything about features that is learnt, learnt from one fold's training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from scoring.dataset import LARGEST
from scoring.features.categories import Rates
from scoring.features.feature import Category, Feature
from scoring.features.ranks import medians
from scoring.features.table import FeatureTable
from scoring.inputs.families import from_cases
from scoring.learners.contract import TrainingRows


class Learnt(Protocol):
    """Features that a fold adds to the table's own. A frozen dataclass that the archive can store."""

    @property
    def features(self) -> tuple[Feature, ...]:
        """Each joins the group of reasons of the first of its `columns`."""

    def apply(self, table: FeatureTable) -> tuple[np.ndarray, np.ndarray]:
        """Rows by `features`: their values, and where they are muted."""


Source = Callable[[FeatureTable, TrainingRows], Learnt]
"""Learns features from a fold's training rows, given as a table and as the sample prepared so far.

What it returns is also applied to those rows, so a value may never depend on the row's own outcome.
"""


@dataclass(frozen=True, eq=False)
class Prepared:
    """Rows by a fold's features: what learners read, what reasons show, and what may not move a score."""

    matrix: np.ndarray
    values: np.ndarray
    muted: np.ndarray


@dataclass(frozen=True, eq=False)
class Preparation:
    """`fills` stand in for muted values. A blank where training met none (`always_known`) is muted too."""

    rates: Rates
    learnt: tuple[Learnt, ...]
    fills: np.ndarray
    always_known: np.ndarray

    @classmethod
    def learn(
        cls,
        table: FeatureTable,
        target: np.ndarray,
        seed: int,
        sources: Sequence[Source],
        one_hot: bool = False,
    ) -> tuple[Self, TrainingRows]:
        """With `one_hot`, categories stay codes for the learner to turn into flags."""
        matrix, rates = _narrow(table.values), Rates([], ())
        codes = tuple(p for p, f in enumerate(table.features) if one_hot and isinstance(f, Category))
        if not one_hot:
            rates, matrix[:, rates.places] = Rates.learn(table, target)
        sample, learnt = TrainingRows(matrix, target, table.entities, seed, codes=codes), list[Learnt]()
        if np.isin(target, (0, 1)).all():
            # Training and held-out rows are counted alike: against this fold's failures, less the row's own.
            learnt += from_cases(table.families, table.entities[target == 1])
        for found in learnt:
            sample = _widened(sample, found, table)
        for source in sources:
            if (found := source(table, sample)).features:
                learnt.append(found)
                sample = _widened(sample, found, table)
        always_known = ~np.isnan(sample.matrix).any(axis=0)
        return cls(rates, tuple(learnt), medians(sample.matrix), always_known), sample

    @property
    def added(self) -> tuple[Feature, ...]:
        """The features that follow the table's own."""
        return tuple(feature for learnt in self.learnt for feature in learnt.features)

    def apply(self, table: FeatureTable) -> Prepared:
        parts = [(table.values, table.muted), *(learnt.apply(table) for learnt in self.learnt)]
        values, muted = (np.concatenate(side, axis=1) for side in zip(*parts, strict=True))
        matrix = _narrow(values)
        self.rates.encode(matrix)
        muted |= np.isnan(matrix) & self.always_known
        np.copyto(matrix, self.fills, where=muted)
        return Prepared(matrix, values, muted)


def _widened(sample: TrainingRows, found: Learnt, table: FeatureTable) -> TrainingRows:
    return replace(sample, matrix=np.hstack([sample.matrix, _narrow(found.apply(table)[0])]))


def _narrow(values: np.ndarray) -> np.ndarray:
    return values.clip(-LARGEST, LARGEST, out=np.empty(values.shape, np.float32))

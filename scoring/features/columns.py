"""The user's columns as one matrix of numbers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from scoring.blocks import blocks
from scoring.dataset import Dataset

UNSEEN = -1


class Kind(StrEnum):
    FIGURE = "figure"
    DATE = "date"
    CATEGORY = "category"

    @staticmethod
    def of(dtype: Any) -> "Kind":
        return _KINDS.get(dtype.kind, Kind.CATEGORY)


_KINDS = {"M": Kind.DATE} | dict.fromkeys("fiub", Kind.FIGURE)


@dataclass(frozen=True)
class Column:
    """`levels` are a category's values in the training rows."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.levels)}

    def encode(self, series: pd.Series) -> np.ndarray:
        """A date as days since 1970, a category as the position of its level or `UNSEEN`."""
        if self.kind is Kind.DATE:
            days = series.to_numpy().astype("datetime64[D]")
            return np.where(np.isnat(days), np.nan, days.astype(np.int64))
        values = series.array if isinstance(series.array, pd.Categorical) else pd.Categorical(series)
        codes = [self._codes.get(str(level), UNSEEN) for level in values.categories.tolist()]
        return np.array([*codes, np.nan])[values.codes]


@dataclass(frozen=True)
class Columns:
    all: tuple[Column, ...]

    @classmethod
    def of(cls, frame: pd.DataFrame, rows: np.ndarray | slice = slice(None)) -> Self:
        """The levels are those of these rows."""

        def describe(name: str, kind: Kind) -> Column:
            levels = (
                sorted(map(str, frame[name].iloc[rows].dropna().unique())) if kind is Kind.CATEGORY else ()
            )
            return Column(name, kind, tuple(levels))

        return cls(tuple(map(describe, frame.columns, map(Kind.of, frame.dtypes))))

    def without(self, names: Collection[str]) -> Self:
        return type(self)(tuple(column for column in self.all if column.name not in names))

    @cached_property
    def place(self) -> dict[str, int]:
        return {column.name: place for place, column in enumerate(self.all)}

    def read(self, dataset: Dataset) -> np.ndarray:
        """Rows by columns. A column that is missing, or now of another kind, is blank."""
        frame = dataset.columns
        matrix = np.full((len(frame), len(self.all)), np.nan, order="F")
        sources, places = [], []
        for source, (name, dtype) in enumerate(
            zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True)
        ):
            place = self.place.get(name)
            if place is None or self.all[place].kind is not Kind.of(dtype):
                continue
            if self.all[place].kind is Kind.FIGURE:
                sources.append(source)
                places.append(place)
            else:
                matrix[:, place] = self.all[place].encode(frame[name])
        for some in blocks(len(places), len(frame)):
            matrix[:, places[some]] = frame.take(sources[some], axis=1).to_numpy(float)
        matrix[np.isinf(matrix)] = np.nan
        return matrix

    def read_in_parts(self, dataset: Dataset, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """A few columns at a time: their places, and their values in these rows."""
        for some in blocks(len(self.all), len(dataset)):
            yield some, np.asfortranarray(type(self)(self.all[some]).read(dataset)[rows])

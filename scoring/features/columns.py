"""The user's columns as one matrix of numbers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.running.blocks import blocks

UNSEEN = -1


class ValueKind(StrEnum):
    FIGURE = "figure"
    DATE = "date"
    CATEGORY = "category"

    @staticmethod
    def of(dtype: Any) -> "ValueKind":
        return _KINDS.get(dtype.kind, ValueKind.CATEGORY)


_KINDS = {"M": ValueKind.DATE} | dict.fromkeys("fiub", ValueKind.FIGURE)


@dataclass(frozen=True)
class ModelColumn:
    """`levels` are a category's values in the training rows."""

    name: str
    kind: ValueKind
    levels: tuple[str, ...] = ()

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.levels)}

    def encode(self, series: pd.Series) -> np.ndarray:
        """A date as days since 1970, a category as the position of its level or `UNSEEN`."""
        if self.kind is ValueKind.DATE:
            days = series.to_numpy().astype("datetime64[D]")
            return np.where(np.isnat(days), np.nan, days.astype(np.int64))
        values = series.array if isinstance(series.array, pd.Categorical) else pd.Categorical(series)
        codes = [self._codes.get(str(level), UNSEEN) for level in values.categories.tolist()]
        return np.array([*codes, np.nan])[values.codes]


@dataclass(frozen=True)
class Columns:
    all: tuple[ModelColumn, ...]

    @classmethod
    def of(cls, frame: pd.DataFrame, rows: np.ndarray | slice = slice(None)) -> Self:
        """The levels are those of these rows."""

        def describe(name: str, kind: ValueKind) -> ModelColumn:
            levels = (
                sorted(map(str, frame[name].iloc[rows].dropna().unique()))
                if kind is ValueKind.CATEGORY
                else ()
            )
            return ModelColumn(name, kind, tuple(levels))

        return cls(tuple(map(describe, frame.columns, map(ValueKind.of, frame.dtypes))))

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
            if place is None or self.all[place].kind is not ValueKind.of(dtype):
                continue
            if self.all[place].kind is ValueKind.FIGURE:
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

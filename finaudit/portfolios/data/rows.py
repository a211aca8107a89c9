"""Observations as arrays, and their packed form in the database."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from finaudit.bulk import BATCH_ROWS, chunks
from finaudit.errors import UserError
from finaudit.portfolios.data.schema import Column, ColumnKind, Schema
from finaudit.portfolios.models import Observation
from finaudit.readers.limits import MAX_ROW_BYTES
from finaudit.readers.observations.mapping import OutcomeKind

# `ObservationRows.numbers` holds the outcome and the loss before the figures, so that all three merge alike.
OUTCOME, LOSS, FIGURES = 0, 1, 2
STORED = ("entity", "period_end", "period_months", "period_label", "outcome", "loss", "figures", "texts")
PACKED = ("pk", "entity_id", Cast("period_end", TextField()), *STORED[2:])


@dataclass(frozen=True, eq=False)
class ObservationRows:
    """Blank is NaN in `numbers`, "" in `texts` and NaT in `ends`. Dates are days since 1970."""

    ids: np.ndarray
    entity_ids: np.ndarray
    ends: np.ndarray
    months: np.ndarray
    labels: np.ndarray
    numbers: np.ndarray
    texts: np.ndarray

    @classmethod
    def blank(cls, count: int, schema: Schema) -> Self:
        return cls(
            ids=np.zeros(count, np.int64),
            entity_ids=np.zeros(count, np.int64),
            ends=np.full(count, "NaT", "datetime64[D]"),
            months=np.zeros(count, np.int64),
            labels=np.full(count, "", object),
            numbers=np.full((count, FIGURES + schema.width(texts=False)), np.nan),
            texts=np.full((count, schema.width(texts=True)), "", object),
        )

    @classmethod
    def joined(cls, parts: Sequence["ObservationRows"]) -> Self:
        return cls(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, positions: Any) -> Self:
        return type(self)(*(getattr(self, f.name)[positions] for f in fields(self)))

    def put(self, positions: Any, rows: "ObservationRows") -> None:
        for f in fields(self):
            getattr(self, f.name)[positions] = getattr(rows, f.name)

    def values(self, column: Column) -> np.ndarray:
        """One column, as a view that can be written to."""
        return (
            self.texts[:, column.position] if column.is_text else self.numbers[:, FIGURES + column.position]
        )

    def typed(self, column: Column) -> np.ndarray:
        values = self.values(column)
        return values.astype("datetime64[D]") if column.kind == ColumnKind.DATE else values

    def find(self, others: "ObservationRows") -> np.ndarray:
        """Where each of `others` stands among these rows, by entity and period end; -1 if nowhere."""
        return pd.Index(self._places()).get_indexer(others._places())

    def _places(self) -> np.ndarray:
        days = np.where(np.isnat(self.ends), 0, self.ends.astype(np.int64) + 2**20)
        return self.entity_ids * 2**23 + days

    def in_order(self) -> Self:
        """By entity, then by period."""
        places = self._places()
        return self if (places[:-1] <= places[1:]).all() else self.take(np.argsort(places))

    def check_growth(self, old: "ObservationRows") -> None:
        """A row must not pass the limit on text by getting its columns one change at a time."""
        if len(old) and (longest := self._most_text()) > MAX_ROW_BYTES and longest > old._most_text():
            raise UserError(
                "With what is stored already, a row would hold more than the limit of "
                f"{MAX_ROW_BYTES // 1024**2} MB of text."
            )

    def _most_text(self) -> int:
        return max((len("".join(texts).encode(errors="replace")) for texts in self.texts.tolist()), default=0)

    def packed(self) -> Iterator[tuple[Any, ...]]:
        """Tuples for the fields in `STORED`."""
        figures = self.numbers[:, FIGURES:].astype("<f8", order="C")
        size, nothing = figures.shape[1] * 8, [""] * len(self)
        days, day_of_row = np.unique(self.ends, return_inverse=True)
        outcomes, losses = np.where(np.isnan(head := self.numbers[:, :FIGURES].T), None, head).tolist()  # type: ignore[call-overload]
        encode = json.encoder.encode_basestring
        return zip(
            self.entity_ids.tolist(),
            np.where(np.isnat(days), None, days.astype(str))[day_of_row].tolist(),  # type: ignore[call-overload]
            self.months.tolist(),
            self.labels.tolist(),
            outcomes,
            losses,
            figures.view(f"V{size}").ravel().tolist() if size else [b""] * len(self),
            [",".join(map(encode, texts)) for texts in self.texts.tolist()] if self.texts.size else nothing,
            strict=True,
        )


def load_rows(observations: QuerySet[Observation], schema: Schema, *, expected: int = 0) -> ObservationRows:
    """Unpack observations in the query's order. Knowing their number spares a copy of a large table."""
    found = observations.values_list(*PACKED).iterator(BATCH_ROWS)
    parts = (unpack(part, schema) for part in chunks(found, BATCH_ROWS))
    if not expected:
        return ObservationRows.joined([ObservationRows.blank(0, schema), *parts])
    rows, filled = ObservationRows.blank(expected, schema), 0
    for part in parts:
        rows.put(slice(filled, filled + len(part)), part)
        filled += len(part)
    return rows.take(slice(filled))


def unpack(stored: list[tuple[Any, ...]], schema: Schema) -> ObservationRows:
    """From tuples of the fields in `PACKED`."""
    ids, entity_ids, ends, months, labels, outcomes, losses, blobs, texts = zip(*stored, strict=True)
    rows = ObservationRows.blank(len(ids), schema)
    rows.ids[:], rows.entity_ids[:], rows.ends[:], rows.months[:] = ids, entity_ids, ends, months
    rows.labels[:], rows.numbers[:, OUTCOME], rows.numbers[:, LOSS] = labels, outcomes, losses
    # A row written before a column existed is shorter, and one that outlived an undone column is
    # longer. Either is blank there.
    width = schema.width(texts=False)
    blanks = np.full(width, np.nan, "<f8").tobytes()
    padded = b"".join(
        [blob if len(blob) == len(blanks) else (blob + blanks[len(blob) :])[: len(blanks)] for blob in blobs]
    )
    rows.numbers[:, FIGURES:] = np.frombuffer(padded, "<f8").reshape(len(ids), width)
    if width := schema.width(texts=True):
        lists = json.loads(f"[[{'],['.join(texts)}]]")
        seen: dict[str, str] = {}  # Repeated categories share one string.
        rows.texts[:] = [
            [seen.setdefault(t, t) for t in row[:width]] + [""] * (width - len(row)) for row in lists
        ]
    return rows


def differs(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Cell by cell, with blank equal to blank."""
    return (left != right) & ~(is_blank(left) & is_blank(right))


def is_blank(values: np.ndarray) -> np.ndarray:
    return values == "" if values.dtype == object else np.isnan(values)


@dataclass(frozen=True)
class Cell:
    """A place in `ObservationRows` under the user's name for it: a column, the outcome or the loss."""

    name: str
    schema: Schema
    index: int
    column: Column | None = None

    def of(self, rows: ObservationRows) -> np.ndarray:
        return rows.values(self.column) if self.column else rows.numbers[:, self.index]

    @property
    def choices(self) -> tuple[str, ...]:
        """The outcomes that it may hold, in the order of their stored numbers."""
        if self.column or self.index != OUTCOME:
            return ()
        return ("no", "yes") if self.schema.outcome_kind == OutcomeKind.YES_NO else self.schema.classes

    @property
    def is_figure(self) -> bool:
        return bool(self.column and self.column.kind == ColumnKind.FIGURE and not self.column.as_category)

    @property
    def is_percentage(self) -> bool:
        """Held as fractions, and shown with the sign that the files gave it."""
        return self.is_figure and self.name in self.schema.percentages

    def show(self, value: Any) -> str:
        """The value in full; blank is ""."""
        if isinstance(value, str):
            return value
        if np.isnan(value):
            return ""
        if self.choices:
            return self.choices[int(value)]
        if self.column and self.column.kind == ColumnKind.DATE:
            return str(np.datetime64(int(value), "D"))
        if self.is_percentage:
            return f"{100 * value:,.15g}%"
        return f"{value:.15g}" if self.column and self.column.as_category else f"{value:,.15g}"


def cells_of(schema: Schema) -> list[Cell]:
    named = [(schema.outcome_name, OUTCOME), (schema.loss_name, LOSS)]
    return [
        *(Cell(name, schema, index) for name, index in named if name),
        *(Cell(c.name, schema, c.position + (0 if c.is_text else FIGURES), c) for c in schema.columns),
    ]

"""A file's cells under their column names, with the source row of each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers import limits
from finaudit.readers.audit_files.stated import Stated
from finaudit.readers.cells import Cells, selects_all
from finaudit.readers.names import distinct, find_name
from finaudit.readers.observations.mapping import ColumnMapping
from finaudit.readers.questions import Answers
from finaudit.readers.report import Check, Fact, Remark
from scoring.errors import DataError

if TYPE_CHECKING:
    import pandas as pd

    from finaudit.readers.filings.history import History

_BATCH_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Table:
    """Rows below a header, without empty rows. Nothing in it is interpreted yet.

    Attributes:
        header: The header's cells as written. `names` are the same made distinct and never blank.
        titles: The lines above the header.
        findings: What was set aside so far.
        source: The file's name without folder and extension.
        sheets: All of the workbook's sheets; `sheet` is the one that was read.
        complete: False for the preview of a large file, which holds only its first rows.
        mapping: Set by a reader whose format fixes the roles, such as the SEC's.
        answers: What the user has answered about this file.
        facts, checks: What a reader of a fixed format adds to the proof of the reading.
        sound_totals: How many of its statements' totals are the sum of their lines.
        audit_file: The standard, such as "SIE 4", of a file that can only be a journal.
        stated: What such a file says beside its lines.
        history: The filings that the rows were taken from.
    """

    columns: tuple[Cells, ...]
    header: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    findings: tuple[Remark, ...] = ()
    source: str = ""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    complete: bool = True
    mapping: ColumnMapping | None = None
    answers: Answers = field(default_factory=dict)
    facts: tuple[Fact, ...] = ()
    checks: tuple[Check, ...] = ()
    sound_totals: int = 0
    history: "History | None" = None
    audit_file: str = ""
    stated: Stated | None = None

    @classmethod
    def from_records(cls, records: Sequence[Mapping[str, Any]]) -> Self:
        """From JSON objects, whose rows count from 1. An absent field is blank."""
        fields = list(dict.fromkeys(chain.from_iterable(records)))
        if not fields:
            raise DataError("There are no rows to read.")
        limits.check_shape(len(records), len(fields))
        rows = np.arange(1, len(records) + 1)
        # One pass over the records is twice as fast as a pass for each field.
        values = list(chain.from_iterable(map(record.get, fields) for record in records))
        named = enumerate(distinct(fields))
        table = cls(tuple(Cells.from_values(name, rows, values[at :: len(fields)]) for at, name in named))
        table.check_row_lengths()
        return table

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame | pa.Table", **fields: Any) -> Self:
        """From typed columns, whose rows count from 1. `fields` are this class's other attributes."""
        typed = frame if isinstance(frame, pa.Table) else pa.Table.from_pandas(frame, preserve_index=False)
        rows = np.arange(1, typed.num_rows + 1)
        named = zip(distinct(typed.column_names), typed.columns, strict=True)
        return cls(tuple(Cells.from_arrow(name, rows, values) for name, values in named), **fields)

    @property
    def names(self) -> list[str]:
        return [cells.name for cells in self.columns]

    @property
    def rows(self) -> np.ndarray:
        """The source row of each row, counted as a spreadsheet does."""
        return self.columns[0].rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Cells:
        """The column of that name, whatever the letter case and spacing; else `DataError`."""
        return self._by_name.get(name) or self._by_name[find_name(name, self.names)]

    @cached_property
    def _by_name(self) -> dict[str, Cells]:
        return {cells.name: cells for cells in self.columns}

    def check_row_lengths(self) -> None:
        """Raise `DataError` for a row with more text than the limit."""
        written = [cells for cells in self.columns if cells.texts is not None]
        if (
            sum(pc.max(pc.binary_length(cells.texts)).as_py() or 0 for cells in written)
            <= limits.MAX_ROW_BYTES
        ):
            return
        lengths = np.zeros(len(self), np.int64)
        for cells in written:
            lengths += cells.each(lambda once: pc.binary_length(once.texts).to_numpy())
        if lengths.max() > limits.MAX_ROW_BYTES:
            row, limit = self.rows[lengths.argmax()], limits.MAX_ROW_BYTES // 1024**2
            raise DataError(f"Row {row} holds more than the limit of {limit} MB of text.")

    def refuse_audit_file(self) -> None:
        if self.audit_file:
            raise DataError(
                f"This is an audit file ({self.audit_file}), which holds a journal. Import it as a ledger, "
                "or give it to `finaudit ledger`."
            )

    def take(self, positions: np.ndarray | slice) -> Self:
        """The rows at the given positions, or where a boolean array is true."""
        if selects_all(positions):
            return self
        if isinstance(positions, np.ndarray) and positions.dtype == bool:
            first, count = int(positions.argmax()), np.count_nonzero(positions)
            if positions[first : first + count].all():  # A slice copies nothing.
                positions = slice(first, first + count)
        # Columns share their source rows, which would otherwise take as much memory as the figures.
        rows = self.rows[positions]
        columns = (cells.take(positions, rows if cells.rows is self.rows else None) for cells in self.columns)
        return replace(self, columns=tuple(columns))

    def lines(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's source row and trimmed text, for small tables that are walked row by row."""
        for start in range(0, len(self), _BATCH_ROWS):
            batch = self.take(slice(start, start + _BATCH_ROWS))
            texts = [cells.text().to_pylist() for cells in batch.columns]
            for row, *line in zip(batch.rows.tolist(), *texts, strict=True):
                yield row, line

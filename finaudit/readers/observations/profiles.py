"""What a sample of a column's cells shows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from finaudit.readers.cells import UNKNOWN, Cells, matches
from finaudit.readers.headings import called, phrase
from finaudit.readers.report import ReadingReport
from finaudit.readers.table import Table
from finaudit.readers.totals import mentions_total
from finaudit.readers.values.dates import parse_dates
from finaudit.readers.values.numbers import scan
from finaudit.readers.values.periods import parse_period
from scoring.statements.items import item_named

SAMPLE_ROWS = 1000
_LONG = 600


@dataclass(frozen=True, eq=False)
class ColumnSample:
    """A sample of one column."""

    cells: Cells

    @property
    def name(self) -> str:
        return self.cells.name

    @cached_property
    def phrase(self) -> str:
        return phrase(self.name)

    def called(self, pattern: str) -> bool:
        return called(self.name, pattern)

    @cached_property
    def known(self) -> Cells:
        return self.cells.take(~matches(self.cells.text(), rf"|{UNKNOWN}|[-–—]+|#.*[!?]"))

    @cached_property
    def distinct(self) -> list[str]:
        return self.known.spellings()[0]

    @cached_property
    def values(self) -> np.ndarray:
        numbers = scan(self.known)
        amounts = item_named(self.name) or parse_period(self.name) or self.called("amount|value")
        if numbers.scaled is not None and not amounts and self._only_codes(numbers.scaled):
            numbers.values[numbers.scaled] = np.nan
        return numbers.values

    def _only_codes(self, scaled: np.ndarray) -> bool:
        """On their own, 36m may be months and 10K the name of a form."""
        return bool(matches(self.known.text(), r"[\d.]+ ?mm|\d+ ?[mb]|(?-i:\d+K)")[scaled].all())

    @cached_property
    def numeric(self) -> bool:
        """One stray word never makes a column text, however short the column."""
        numbers = np.isfinite(self.values).sum()
        return bool(numbers and numbers >= len(self.known) / 2)

    @cached_property
    def is_long(self) -> bool:
        """Whether its usual cell has about a hundred words or more."""
        written = self.known.written
        return bool(len(self.known) and written is not None and np.median(pc.utf8_length(written)) >= _LONG)

    @property
    def whole(self) -> bool:
        return self.numeric and not (self.values % 1 > 0).any()

    @property
    def varied(self) -> bool:
        return len(self.distinct) > max(20, len(self.known) / 2)

    @property
    def counts_rows(self) -> bool:
        named = self.called(r"column 1|unnamed 0|index|idx|row(?: no| number)?|line|no|nr|n|")
        return named and self.numeric and self.values[0] in (0, 1) and bool((np.diff(self.values) == 1).all())

    def share(self, pattern: str) -> float:
        return float(matches(self.known.text(), pattern).mean()) if len(self.known) else 0

    @cached_property
    def periodic(self) -> bool:
        first = self.known.take(slice(0, 20)).text().to_pylist()
        return sum(parse_period(text) is not None for text in first) > len(first) / 2

    @property
    def dated(self) -> bool:
        if self.numeric and not self.called(r"(?:.* )?(?:date|datum)(?: .*)?"):
            return False
        first = self.known.take(slice(0, 40))
        return bool((~np.isnat(parse_dates(first, "dmy", ReadingReport()))).sum() > len(first) / 2)


def clipped(cells: Cells) -> Cells:
    """The start of a report tells as much of its column as the whole."""
    if cells.texts is None or cells.texts.nbytes <= _LONG * len(cells.texts):
        return cells
    return replace(cells, texts=pc.utf8_slice_codeunits(cells.texts, 0, 2 * _LONG))


def sample(table: Table) -> Table:
    """Rows from the start and from all over the table, without its headings, footers and totals."""
    if len(table) > SAMPLE_ROWS:
        half = SAMPLE_ROWS // 2
        spread = np.linspace(half, len(table) - 1, half).astype(int)
        table = table.take(np.concatenate([np.arange(half), spread]))
    table = replace(table, columns=tuple(map(clipped, table.columns)))
    usual = np.sum([cells.filled() for cells in table.columns[:40]], axis=0) > 1
    usual &= ~mentions_total(table.columns[0].text())
    return table.take(usual) if usual.any() else table

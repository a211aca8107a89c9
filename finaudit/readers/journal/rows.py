"""Which rows of a printed journal are lines, and what its lines leave to the line above."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from finaudit.readers.cells import UNKNOWN, Cells, matches, to_mask
from finaudit.readers.journal.columns import money_columns
from finaudit.readers.journal.fields import WORDS, Field, JournalMapping
from finaudit.readers.journal.texts import text_of
from finaudit.readers.journal.totals import SUMMARY, total_rows
from finaudit.readers.names import quoted
from finaudit.readers.report import MAX_LISTED, ReadingReport, Remark, RemarkKind
from finaudit.readers.table import Table
from finaudit.readers.values.currencies import CURRENCY

_UNIT = rf"\W*(?:in )?(?:{CURRENCY}|amount|currency|money|number|numeric|decimal|float|units?)\W*"


def line_rows(
    table: Table, columns: Mapping[Field, str], mapping: JournalMapping, report: ReadingReport
) -> np.ndarray:
    """False for headings, totals and footers, which go into the report."""
    money = money_columns(columns)
    priced = np.any([~_wordy(table[name], UNKNOWN) for name in money], axis=0)
    dated = np.zeros(len(table), bool)
    if Field.DATE in columns:
        dated = ~_wordy(table[columns[Field.DATE]], rf"\D*|{SUMMARY}")
    header = np.zeros(len(table), bool)
    header[~dated] = matches(table[money[0]].take(~dated).text(), re.escape(money[0]))
    header[:1] |= [_states_units(table.take(slice(1)), money)]
    total = total_rows(table, columns, priced & ~header, dated, mapping, report)
    _set_aside(table, total, RemarkKind.TOTAL_ROW, "is a total", report)
    _set_aside(table, header | (~priced & ~dated), RemarkKind.TITLE, "is no line", report)
    _set_aside(table, ~priced & dated & ~header, RemarkKind.NO_FIGURES, "has no amount", report)
    return priced & ~total & ~header


def _states_units(first: Table, money: list[str]) -> bool:
    """A row below the header may describe the columns: "dd/mm/yyyy", "text", "GBP"."""
    described = any(matches(first[name].text(), _UNIT).any() for name in money)
    return described and not any(re.search("[1-9]", cells.at(0)) for cells in first.columns)


def numbered_through(table: Table, report: ReadingReport) -> Table:
    """A line is known by its row, so the rows of each further sheet are counted on from the one before."""
    steps = np.diff(table.rows, prepend=0)
    rows = np.cumsum(np.where(steps > 0, steps, table.rows))
    report.add(
        Remark(RemarkKind.NOTE, "The rows of each sheet are counted on from the last row of the one before.")
    )
    return replace(table, columns=tuple(replace(cells, rows=rows) for cells in table.columns))


def _wordy(cells: Cells, pattern: str) -> np.ndarray:
    """Blank, or fitting a pattern of words. Cells that begin with a digit are spared the search."""
    text = cells.uncoded.text()
    found = to_mask(pc.equal(text, ""))
    doubtful = to_mask(pc.or_(pc.less(text, "0"), pc.greater_equal(text, ":"))) & ~found
    found[doubtful] = matches(text.filter(doubtful), pattern)
    return cells.each(lambda _: found)


def _set_aside(table: Table, rows: np.ndarray, kind: RemarkKind, why: str, report: ReadingReport) -> None:
    findings = (
        Remark(kind, f"Row {row} {why}: {quoted(' '.join(cells))}.", row)
        for row, cells in table.take(np.flatnonzero(rows)[:MAX_LISTED]).lines()
    )
    report.extend(kind, findings, int(rows.sum()))


def fill_down(lines: pd.DataFrame, report: ReadingReport) -> None:
    """Printed journals give the number and the date only on each entry's first line."""
    shown = [field for field in (Field.ENTRY, Field.DATE) if field in lines and lines[field].notna().any()]
    if not shown or Field.ACCOUNT not in lines:
        return
    sparse = [field for field in shown if lines[field].isna().mean() >= 0.4]
    if not sparse:
        return
    first = lines[sparse].notna().any(axis="columns")
    entry = first.cumsum()
    together = len(sparse) == 2 and lines[Field.ENTRY].isna().equals(lines[Field.DATE].isna())
    if not together and (lines[Field.AMOUNT].groupby(entry).sum() == 0).mean() < 0.5:
        return
    if Field.ENTRY not in shown:
        lines[Field.ENTRY] = ("(row " + lines["row"].astype("str") + ")").where(first)
    for field in (Field.ENTRY, Field.DATE, Field.ENTERED, Field.TIME, Field.POSTER, Field.REFERENCE):
        if field in lines:
            column = text_of(lines[field]) if field in WORDS else lines[field]
            lines[field] = column.groupby(entry).ffill()
    report.add(Remark(RemarkKind.NOTE, "Lines with no number or date continue the entry above them."))

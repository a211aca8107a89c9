"""Which rows of a printed journal are lines, and what its lines leave to the line above."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import UNKNOWN, Cells, matches, to_mask
from finaudit.readers.formats.header_row import any_filled
from finaudit.readers.journal.columns import money_columns
from finaudit.readers.journal.fields import Field
from finaudit.readers.names import fold, quoted
from finaudit.readers.report import MAX_LISTED, Finding, Kind, Report
from finaudit.readers.table import Table
from finaudit.readers.totals import TOTAL_WORD
from finaudit.readers.values.dates import MONTHS

TOTAL = rf"(?:report )?(?:{TOTAL_WORD}):?"
_BALANCE = (
    r"(?:beginning|opening|closing|ending) balance|balance [bc]/?f.*"
    r"|(?:balance )?(?:brought|carried) (?:forward|down)|[üu]e?bertrag|saldovortrag"
)
_SUMMARY = rf"{TOTAL}(?: .*)?|.* totals?:?|{_BALANCE}"
_PERIOD = rf"(?:{'|'.join(MONTHS)}|day|week|month|period|quarter|year|q[1-4])(?:[ -]\d+)?"
# No party is called so.
_PERIOD_TOTAL = rf"(?:grand |sub-? ?)totals?:?|{_PERIOD} (?:sub-? ?)?totals?:?|totals? (?:for )?{_PERIOD}:?"


def line_rows(table: Table, columns: Mapping[Field, str], report: Report) -> np.ndarray:
    """False for headings, totals and footers, which go into the report.

    A row with a date is a total only if it says of which period, so a payment to Total Energies stays.
    """
    money = money_columns(columns)
    priced = np.any([~_wordy(table[name].text(), UNKNOWN) for name in money], axis=0)
    dated = np.zeros(len(table), bool)
    if Field.DATE in columns:
        dated = ~_wordy(table[columns[Field.DATE]].text(), rf"\D*|{_SUMMARY}")
    doubtful = table.take(~dated)
    labels = [cells.text() for cells in doubtful.columns if cells.name not in money]
    words = _SUMMARY if Field.DATE in columns else rf"{TOTAL}|(?:sub-? ?)?total for .*"
    total, header = np.zeros(len(table), bool), np.zeros(len(table), bool)
    total[~dated] = np.any([matches(text, words) for text in labels], axis=0)
    # A sum is often printed with no label at all, or beside a running balance only.
    named = [doubtful[name].filled() for name in columns.values() if name not in money]
    if named and 2 * (bare := ~np.any(named, axis=0) & priced[~dated]).sum() < priced.sum():
        total[~dated] |= bare
    total |= _dated_totals(table, columns)
    spellings, code = doubtful[money[0]].spellings()
    header[~dated] = np.array([fold(text) == fold(money[0]) for text in spellings], bool)[code]
    _set_aside(table, priced & total, Kind.TOTAL_ROW, "is a total", report)
    _set_aside(table, header | (~priced & ~dated), Kind.TITLE, "is no line", report)
    _set_aside(table, ~priced & dated, Kind.NO_FIGURES, "has no amount", report)
    return priced & ~total & ~header


def _dated_totals(table: Table, columns: Mapping[Field, str]) -> np.ndarray:
    """Rows such as "March total", which lack the number and the account that a line has."""
    marks = [
        table[columns[field]] for field in (Field.ENTRY, Field.ACCOUNT, Field.REFERENCE) if field in columns
    ]
    found = ~any_filled(marks) if marks else np.ones(len(table), bool)
    labels = [
        table[columns[field]].take(found) for field in (Field.PARTY, Field.DESCRIPTION) if field in columns
    ]
    found[found] = np.any([_names_period_total(cells) for cells in labels], axis=0)
    return found


def _names_period_total(cells: Cells) -> np.ndarray:
    distinct = cells.trimmed().dictionary_encode()
    return matches(distinct.dictionary, _PERIOD_TOTAL)[distinct.indices.to_numpy()]


def numbered_through(table: Table, report: Report) -> Table:
    """A line is known by its row, so the rows of each further sheet are counted on from the one before."""
    steps = np.diff(table.rows, prepend=0)
    rows = np.cumsum(np.where(steps > 0, steps, table.rows))
    report.add(
        Finding(Kind.NOTE, "The rows of each sheet are counted on from the last row of the one before.")
    )
    return replace(table, columns=tuple(replace(cells, rows=rows) for cells in table.columns))


def _wordy(text: pa.Array, pattern: str) -> np.ndarray:
    """Blank, or fitting a pattern of words. Cells that begin with a digit are spared the search."""
    found = to_mask(pc.equal(text, ""))
    doubtful = to_mask(pc.or_(pc.less(text, "0"), pc.greater_equal(text, ":"))) & ~found
    found[doubtful] = matches(text.filter(doubtful), pattern)
    return found


def _set_aside(table: Table, rows: np.ndarray, kind: Kind, why: str, report: Report) -> None:
    findings = (
        Finding(kind, f"Row {row} {why}: {quoted(' '.join(cells))}.", row)
        for row, cells in table.take(np.flatnonzero(rows)[:MAX_LISTED]).lines()
    )
    report.extend(kind, findings, int(rows.sum()))


def fill_down(lines: pd.DataFrame, report: Report) -> None:
    """Printed journals give the number and the date only on each entry's first line."""
    shown = [field for field in (Field.ENTRY, Field.DATE) if field in lines and lines[field].notna().any()]
    if not shown or Field.ACCOUNT not in lines:
        return
    sparse = [field for field in shown if lines[field].isna().mean() >= 0.4]
    if not sparse:
        return
    first = lines[sparse].notna().any(axis="columns")
    entry = first.cumsum()
    if (lines[Field.AMOUNT].groupby(entry).sum() == 0).mean() < 0.5:
        return
    if Field.ENTRY not in shown:
        lines[Field.ENTRY] = ("(row " + lines["row"].astype("str") + ")").where(first)
    for field in (Field.ENTRY, Field.DATE, Field.ENTERED, Field.TIME, Field.POSTER, Field.REFERENCE):
        if field in lines:
            lines[field] = lines[field].groupby(entry).ffill()
    report.add(Finding(Kind.NOTE, "Lines with no number or date continue the entry above them."))

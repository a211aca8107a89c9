"""What one column cannot show, its neighbours may. What the whole file cannot show is asked."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from finaudit.readers.cells import Cells, matches
from finaudit.readers.names import listed, quoted
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole
from finaudit.readers.observations.outcomes import parse_outcomes
from finaudit.readers.questions import Question, Unsettled
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.statements.sums import mark_that_adds_up
from finaudit.readers.table import Table
from finaudit.readers.values.dates import date_order, settle_order
from finaudit.readers.values.numbers import Numbers, scan, settle
from scoring.errors import DataError

_FIRST_ROWS = slice(0, 300)
_MOST_COLUMNS, _TRIED_ROWS = 200, 12


def scan_figures(
    columns: Sequence[Cells],
    decimal: str | None,
    report: ReadingReport,
    progress: Callable[[float], None] = lambda fraction: None,
    titles: Sequence[str] = (),
) -> dict[str, Numbers]:
    """Each column as numbers. One in doubt takes `decimal`, or else the mark on which the others agree."""
    scanned = {}
    for position, cells in enumerate(columns):
        progress(position / len(columns))
        scanned[cells.name] = scan(cells, decimal)
    marks = {numbers.mark for numbers in scanned.values() if numbers.witness is None} - {None}
    mark = decimal or (marks.pop() if len(marks) == 1 else None)
    source = "as chosen" if decimal else "as in the other columns"
    if mark is None and (in_doubt := [c for c in columns if scanned[c.name].doubt is not None]):
        mark, source = _mark_by_totals(columns[:_MOST_COLUMNS], in_doubt[0]), "with which the totals add up"
        if mark is None and _in_pounds_or_dollars(titles, in_doubt):
            mark, source = ".", "as pounds and dollars are written"
    doubtful = []
    for cells in columns:
        numbers = scanned[cells.name]
        if numbers.doubt is not None:
            settle(cells, numbers, mark)
        if numbers.doubt is not None or (numbers.witness is not None and mark not in (None, numbers.mark)):
            scanned[cells.name] = scan(cells, mark)
            doubtful.append(cells)
        elif numbers.witness is not None and mark is None:
            row = int(cells.rows[numbers.witness])
            note = (
                f'The decimal mark of {quoted(cells.name)} was taken to be "{numbers.mark}" from very few '
                f"cells, such as {quoted(cells.at(numbers.witness))} in row {row}."
            )
            report.add(Remark(RemarkKind.NOTE, note, row, cells.name))
    if doubtful:
        note = f'The decimal mark of {listed([c.name for c in doubtful])} was taken to be "{mark}", {source}.'
        report.add(Remark(RemarkKind.NOTE, note))
    return scanned


def _in_pounds_or_dollars(titles: Sequence[str], in_doubt: Sequence[Cells]) -> bool:
    """Nobody who heads a table with £ or $ writes three decimals after a comma."""
    headed = any(re.search(r"(?<![A-Z])[£$]", title) for title in titles)
    return headed and not any(matches(cells.trimmed(), r".*\..*").any() for cells in in_doubt)


def _mark_by_totals(columns: Sequence[Cells], in_doubt: Cells) -> str | None:
    rows = np.flatnonzero(matches(in_doubt.trimmed(), ".*[.,].*"))[:_TRIED_ROWS]
    tried = [cells.take(rows) for cells in columns]
    return mark_that_adds_up({mark: np.array([scan(cells, mark).values for cells in tried]) for mark in ".,"})


def file_order(table: Table, mapping: ColumnMapping) -> str | None:
    """The order of day and month for date columns that do not show it."""
    columns = [table[column.name] for column in mapping.having(ColumnRole.PERIOD, ColumnRole.DATE)]
    return mapping.date_order or (date_order(columns) if len(columns) > 1 else None)


def open_questions(table: Table, mapping: ColumnMapping) -> tuple[Question, ...]:
    """`table` has one row per observation. Faults other than questions are left for reading to report."""
    questions = []
    for check in (_check_decimal, _check_order, _check_outcomes):
        try:
            check(table, mapping)
        except Unsettled as unsettled:
            questions.append(unsettled.question)
        except DataError:
            continue
    return tuple(questions)


def _check_decimal(table: Table, mapping: ColumnMapping) -> None:
    columns = [table[column.name] for column in mapping.having(ColumnRole.FIGURE, ColumnRole.LOSS)]
    try:
        scan_figures(
            [cells.take(_FIRST_ROWS) for cells in columns],
            mapping.decimal,
            ReadingReport(),
            titles=table.titles,
        )
    except Unsettled:
        scan_figures(columns, mapping.decimal, ReadingReport(), titles=table.titles)


def _check_order(table: Table, mapping: ColumnMapping) -> None:
    order = file_order(table, mapping)
    for column in mapping.having(ColumnRole.PERIOD, ColumnRole.DATE):
        settle_order(table[column.name], table[column.name].spellings()[0], order)


def _check_outcomes(table: Table, mapping: ColumnMapping) -> None:
    if name := mapping.name_of(ColumnRole.OUTCOME):
        parse_outcomes(table[name], mapping)

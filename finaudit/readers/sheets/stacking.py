"""Tables one below another, in one unit, with the rows of one observation made one."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from finaudit.readers import limits
from finaudit.readers.cells import Cells
from finaudit.readers.names import distinct, quoted
from finaudit.readers.report import Remark, RemarkKind
from finaudit.readers.sheets.sheet import FileSheet, meanings
from finaudit.readers.table import Table
from finaudit.readers.values.numbers import scan, settle
from scoring.statements.items import ITEMS, NO_AMOUNTS
from scoring.statements.units import UNIT_WORDS


def stack(tables: Sequence[tuple[FileSheet, Table]]) -> Table:
    """Under the first one's titles. A column that a sheet lacks is blank for its rows."""
    named = [meanings(table) for _, table in tables]
    names: dict[str, str] = {}
    for own in named:
        names |= {meaning: name for meaning, name in own.items() if meaning not in names}
    limits.check_shape(sum(len(table) for _, table in tables), len(names))
    blanks = [Cells.repeating("", "", table.rows) for _, table in tables]
    columns = []
    for meaning, name in zip(names, distinct(names.values()), strict=True):
        pieces = [
            table[own[meaning]] if meaning in own else blank
            for (_, table), own, blank in zip(tables, named, blanks, strict=True)
        ]
        columns.append(replace(Cells.join(pieces), name=name, is_percentage=pieces[0].is_percentage))
    findings = [
        replace(finding, message=f"Sheet {quoted(sheet.name)}: {finding.message}")
        for sheet, table in tables
        for finding in table.findings
    ]
    return Table(
        tuple(columns),
        titles=tables[0][1].titles,
        findings=tuple(findings),
        complete=all(table.complete for _, table in tables),
        sound_totals=sum(table.sound_totals for _, table in tables),
    )


def coalesce(table: Table, observations: Sequence[Hashable]) -> Table:
    """One row for each of `observations`, which name the rows. The first cell that is filled counts."""
    numbers: dict[Hashable, int] = {}
    groups = np.array([numbers.setdefault(observation, len(numbers)) for observation in observations])
    first = np.unique(groups, return_index=True)[1]
    columns = []
    for cells in table.columns:
        source, filled = first.copy(), np.flatnonzero(cells.filled())[::-1]
        source[groups[filled]] = filled
        columns.append(cells.take(source))
    return replace(table, columns=tuple(columns))


def usual_unit(sheets: Sequence[FileSheet]) -> float | None:
    return next((unit for unit, _ in Counter(s.unit for s in sheets if s.unit).most_common(1)), None)


def in_unit(table: Table, own: float | None, unit: float | None, decimal: str | None, lines: bool) -> Table:
    """The table's line items, or with `lines` all its amounts, brought from their own unit to `unit`."""
    if not own or not unit or own == unit:
        return table
    columns = []
    for meaning, name in meanings(table).items():
        cells = table[name]
        rate = cells.is_percentage or any(word in meaning for word in ("%", "per share", "employees"))
        if (meaning in ITEMS or (lines and meaning != " period")) and meaning not in NO_AMOUNTS and not rate:
            numbers = scan(cells, decimal)
            settle(cells, numbers, decimal)
            plain = np.isfinite(numbers.values)
            for marked in (numbers.scaled, numbers.percent):
                plain &= True if marked is None else ~marked
            cells = cells.holding((numbers.values * own / unit).round(9), plain)
        columns.append(cells)
    note = Remark(RemarkKind.NOTE, f"Its amounts were brought from {UNIT_WORDS[own]} to {UNIT_WORDS[unit]}.")
    return replace(table, columns=tuple(columns), findings=(*table.findings, note))


def scale_titles(unit: float | None, currency: str | None) -> list[str]:
    """Titles that state this unit and currency."""
    return [*([f"In {UNIT_WORDS[unit]}"] if unit else []), *([f"Amounts: {currency}"] if currency else [])]

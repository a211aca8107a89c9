"""A workbook with one statement or one period on each sheet, as one table."""

import datetime as dt
from dataclasses import replace

from finaudit.readers.cells import Cells
from finaudit.readers.journal.columns import named_columns
from finaudit.readers.journal.fields import Field
from finaudit.readers.names import fold
from finaudit.readers.observations.layouts import detect_layout
from finaudit.readers.observations.mapping import Layout, Role
from finaudit.readers.observations.profiles import SAMPLE_ROWS, Profile, sample
from finaudit.readers.observations.roles import identify, names_entities
from finaudit.readers.statements.columns import period_columns
from finaudit.readers.statements.lines import company_in
from finaudit.readers.table import Table
from finaudit.readers.values.currencies import stated_currencies
from finaudit.readers.values.dates import MONTHS
from finaudit.readers.values.periods import Period, heads_period, parse_period
from scoring.statements.items import recognise
from scoring.statements.units import stated_unit


def names_period(sheet: str) -> bool:
    return heads_period(sheet) or fold(sheet) in MONTHS


def join_periods(sheets: dict[str, Table]) -> tuple[Table, list[str]] | None:
    """Sheets that are named for periods and have the first one's columns, one below another."""
    first_name, first = next(iter(sheets.items()))
    roles = identify([Profile(cells) for cells in sample(first).columns], {})
    dated = any(role == Role.PERIOD for role, _ in roles.values()) or Field.DATE in named_columns(
        first.names, {}
    )
    # "March" has no year, so it will do only for rows that have their own dates.
    named = names_period if dated else heads_period
    alike = {
        n: t for n, t in sheets.items() if named(n) and t.names == first.names and _scale(t) == _scale(first)
    }
    names = sorted(alike, key=_in_time)
    if first_name not in names or len(names) < 2 or period_columns(first):
        return None
    columns = [Cells.join([alike[name][column] for name in names]) for column in first.names]
    if all(role != Role.PERIOD for role, _ in roles.values()) and all(map(heads_period, names)):
        columns.append(Cells.join([Cells.repeating("period", name, alike[name].rows) for name in names]))
    return replace(first, columns=tuple(columns), header=()), names


def _in_time(sheet: str) -> dt.date:
    period = parse_period(sheet)
    return period.end if period else dt.date.min.replace(month=MONTHS[fold(sheet)])


def join_statements(sheets: dict[str, Table]) -> tuple[Table, list[str]] | None:
    """The first sheet's statement with those that complete it, and their sheets; None if none does.

    A sheet joins if it has the same unit and currency, and either other line items or another company.
    So a budget or an earlier draft stays out.
    """
    first = next(iter(sheets.values()))
    known: dict[str, set[str]] = {}
    headers: dict[dt.date, tuple[str, int]] = {}
    parts: dict[str, tuple[str, Cells, dict[dt.date, Cells]]] = {}
    for name, table in sheets.items():
        labels, periods = _labels(table), _periods(table)
        items = set(recognise(labels.spellings()[0])) if labels else set()
        company = company_in(table.titles) or next(iter(known), "")
        fits = all(
            len({period.months, headers.get(period.end, ("", 0))[1]} - {0}) < 2
            for _, period in periods.values()
        )
        new = len(items - known.get(company, set())) > max(1, len(items) / 2)
        agrees = all(not a or not b or a == b for a, b in zip(_scale(table), _scale(first), strict=True))
        if labels and periods and fits and new and agrees:
            known.setdefault(company, set()).update(items)
            parts[name] = company, labels, {period.end: table[n] for n, (_, period) in periods.items()}
            for text, period in periods.values():
                if not headers.get(period.end, ("", 0))[1]:
                    headers[period.end] = text, period.months
        elif table is first:
            return None
    if len(parts) < 2:
        return None

    def joined(name: str, pieces: list[Cells]) -> Cells:
        return replace(Cells.join(pieces), name=name)

    columns = [joined("Line item", [labels for _, labels, _ in parts.values()])]
    for end, (text, _) in headers.items():
        pieces = [own.get(end) or Cells.repeating("", "", lines.rows) for _, lines, own in parts.values()]
        columns.append(joined(text, pieces))
    if len(known) > 1:
        owners = [Cells.repeating("", who or sheet, lines.rows) for sheet, (who, lines, _) in parts.items()]
        columns.insert(0, joined("entity", owners))
    titles = (*first.titles, *(text for name in parts for text in _stating_scale(sheets[name])))
    return Table(tuple(columns), titles=titles, findings=first.findings), list(parts)


def _labels(table: Table) -> Cells | None:
    shape = detect_layout(table.take(slice(0, SAMPLE_ROWS)))
    if shape.layout != Layout.STATEMENT or any(map(names_entities, table.names)) or not shape.item_column:
        return None
    return table[shape.item_column]


def _periods(table: Table) -> dict[str, tuple[str, Period]]:
    """Each period column's header and period; none where two end together or a date is ambiguous."""
    found = {
        name: (head.period, period)
        for name, head in period_columns(table).items()
        if (period := parse_period(head.period))
    }
    return found if len({period.end for _, period in found.values()}) == len(found) else {}


def _stating_scale(table: Table) -> list[str]:
    return [text for text in (*table.titles, *table.header) if stated_unit(text) or stated_currencies([text])]


def _scale(table: Table) -> tuple[set[float], set[str]]:
    texts = _stating_scale(table)
    return set(filter(None, map(stated_unit, texts))), stated_currencies(texts)

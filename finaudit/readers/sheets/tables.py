"""Sheets that each hold a list, such as clients or journal lines, and continue or complete one another."""

import datetime as dt
from dataclasses import replace

from finaudit.readers.cells import Cells
from finaudit.readers.journal.columns import named_columns
from finaudit.readers.journal.fields import Field
from finaudit.readers.names import fold, listed, quoted
from finaudit.readers.observations.mapping import ColumnRole
from finaudit.readers.questions import Answers, ask
from finaudit.readers.sheets.sheet import FileSheet
from finaudit.readers.sheets.stacking import coalesce, in_unit, scale_titles, stack, usual_unit
from finaudit.readers.statements.columns import period_columns
from finaudit.readers.table import Table
from finaudit.readers.values.dates import MONTHS
from finaudit.readers.values.periods import parse_period
from scoring.statements.items import ITEMS


def join_tables(
    first: FileSheet, others: list[FileSheet], answers: Answers
) -> tuple[Table, list[FileSheet], list[FileSheet]]:
    """The first sheet with those that belong to it; the sheets used; and those that were ruled out."""
    alike = [sheet for sheet in others if _alike(first, sheet)]
    dated = (
        ColumnRole.PERIOD in first.roles or Field.DATE in named_columns(first.head.names, {})
        if alike
        else False
    )
    periods: dict[dt.date | None, FileSheet] = {}
    for sheet in (first, *alike):
        if not period_columns(sheet.head) and _same_money(first, sheet):
            periods.setdefault(_end(sheet, dated), sheet)
    by_period = periods.get(None) is not first and first in periods.values()
    used = [periods[end] for end in sorted(filter(None, periods))] if by_period else [first]
    rest = [sheet for sheet in alike if sheet not in used and not sheet.superseded]
    if rest := [sheet for sheet in rest if not _repeats(sheet, used)]:
        names = listed([sheet.name for sheet in rest])
        text = f"The columns of {quoted(first.name)} recur in {names}, with other rows. Which to read?"
        choices = {"all": "All of them, as one list", "leave": f"Leave out {names}"}
        if not all(_same_money(first, sheet) for sheet in rest):
            del choices["all"]
        choices |= {sheet.name: f"Only {quoted(sheet.name)}" for sheet in rest[:20]}
        chosen = ask(answers, "sheets", text, choices)
        if only := [sheet for sheet in rest if sheet.name == chosen and chosen not in ("all", "leave")]:
            return only[0].table, only, [first, *alike]
        used += rest if chosen == "all" else []
    beside = [sheet for sheet in others if len(used) == 1 and sheet not in alike and _completes(sheet, first)]
    if len(used := used + beside) == 1:
        return first.table, used, alike
    unit, tables = usual_unit(used), []
    for sheet in used:
        table = in_unit(sheet.table, sheet.unit, unit, next(iter(answers.get("decimal", ())), None), False)
        if by_period and not beside and ColumnRole.PERIOD not in first.roles and (sheet.period or not dated):
            table = replace(
                table, columns=(*table.columns, Cells.repeating("period", sheet.period, table.rows))
            )
        tables.append((sheet, table))
    joined = stack(tables)
    if beside:
        named = [name for sheet in used for name in _observations(sheet, first)]
        joined = coalesce(joined, [name if name[0] else at for at, name in enumerate(named)])
    titles = first.head.titles if all(s.unit == unit for s in used) else scale_titles(unit, first.currency)
    return replace(joined, titles=tuple(titles)), used, alike


def _alike(first: FileSheet, other: FileSheet) -> bool:
    shared = len(first.columns.keys() & other.columns.keys())
    return shared > 1 and shared >= 0.6 * max(len(first.columns), len(other.columns))


def _same_money(first: FileSheet, other: FileSheet) -> bool:
    """Line items can be brought to another unit, and nothing to another currency."""
    convertible = bool(ITEMS.keys() & other.columns.keys())
    currencies, units = {first.currency, other.currency} - {None}, {first.unit, other.unit} - {None}
    return len(currencies) < 2 and (convertible or len(units) < 2)


def _end(sheet: FileSheet, dated: bool) -> dt.date | None:
    """ "March" has no year, so it will do only for rows that have their own dates."""
    if period := parse_period(sheet.period):
        return period.end
    return (
        dt.date.min.replace(month=MONTHS[fold(sheet.name)]) if dated and fold(sheet.name) in MONTHS else None
    )


def _rows(sheet: FileSheet, meanings: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(sheet.table[sheet.columns[m]].text().to_pylist() for m in meanings), strict=True))


def _repeats(sheet: FileSheet, used: list[FileSheet]) -> bool:
    """Whether the sheet only shows rows of the others again, as a filtered copy does."""
    if sheet.load:
        return False
    shared = [m for m in sheet.columns if all(m in other.columns for other in used)]
    return set(_rows(sheet, shared)) <= {row for other in used for row in _rows(other, shared)}


def _observations(sheet: FileSheet, first: FileSheet) -> list[tuple[str, ...]]:
    roles = (ColumnRole.KEY, ColumnRole.PERIOD, ColumnRole.PERIOD_PART)
    return _rows(sheet, [f" {fold(first.roles[role])}" for role in roles if role in first.roles])


def _completes(sheet: FileSheet, first: FileSheet) -> bool:
    """Whether the sheet gives other line items, and only others, for the first one's observations."""
    items, known = ITEMS.keys() & sheet.columns.keys(), ITEMS.keys() & first.columns.keys()
    if len(items) < 2 or not known or items & known or ColumnRole.KEY not in first.roles:
        return False
    needed = {f" {fold(name)}" for role, name in first.roles.items() if role.startswith(("key", "period"))}
    if not needed <= sheet.columns.keys() & first.columns.keys() or not _same_money(first, sheet):
        return False
    if (ColumnRole.PERIOD in sheet.roles) != (ColumnRole.PERIOD in first.roles) or _end(sheet, False) != _end(
        first, False
    ):
        return False
    own, theirs = _observations(sheet, first), _observations(first, first)
    once = len(set(own)) == len(own) and len(set(theirs)) == len(theirs)
    return once and len(set(own) & set(theirs)) > len(own) / 2

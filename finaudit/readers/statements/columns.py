"""What the columns of a statement stand for: a period, and perhaps a company or a line item beside it."""

import re
from dataclasses import dataclass, replace

import numpy as np

from finaudit.readers.cells import Cells
from finaudit.readers.headings import mentions, phrase
from finaudit.readers.names import fold
from finaudit.readers.statements.titles import YEAR, only_describes, period_in, period_of_title
from finaudit.readers.table import Table
from finaudit.readers.values.dates import MONTHS
from finaudit.readers.values.numbers import scan
from finaudit.readers.values.periods import heads_period, month_end, parse_period
from scoring.statements.items import item_named

NOTES = "notes?|ref"
PLANNED = r"budget\w*|bud|forecast|plan|target|project\w*|estimated?|var|variance|change|movement|diff\w*"
_WHOSE = "group|company|consolidated|combined|totals?|other|entity|client|[a-z]|us|new|old"
_RELATIVE_YEARS = (
    r"(?:current|this) (?:year|yr)|(?:actuals?|current|[ct]y)\W*$",
    r"(?:prior|previous|prev|last) (?:year|yr)|(?:prior|previous|comparatives?|[pl]y)\W*$",
)
_NO_SUBJECT = re.compile(
    r"\b(?:debit|credit|budget|forecast|plan|prior|previous|last|this|change|variance|amount|balance|notes?"
    r"|ytd|ttm|year|column)\b|%|^total$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ColumnHead:
    """A column's header. `subject` is what it says beside the period: "Group", or "Revenue"."""

    period: str
    subject: str = ""


def period_columns(table: Table) -> dict[str, ColumnHead]:
    """The columns that a period alone heads."""
    written = dict(zip(table.names, table.header or table.names, strict=True))
    heads = {name: ColumnHead(_in_full(cell, table)) for name, cell in written.items() if heads_period(cell)}
    serials = {name: parse_period(name) for name in written if re.fullmatch(r"[345]\d{4}", name)}
    # Account numbers have five digits too, but are not all month ends when read as Excel dates.
    if len(serials) > 1 and all(p and p.end == month_end(p.end.year, p.end.month) for p in serials.values()):
        heads |= {name: ColumnHead(period.label) for name, period in serials.items() if period}
    months = [name for name in written if fold(name) in MONTHS]
    numbers = [MONTHS[fold(name)] for name in months]
    years = set(re.findall(YEAR, " ".join(table.titles)))
    # Months that run into a new year leave open which year the title names.
    if not heads and len(months) > 1 and len(years) == 1 and numbers == sorted(numbers):
        return {name: ColumnHead(f"{name} {min(years)}") for name in months}
    return heads


def paired_columns(table: Table) -> dict[str, ColumnHead]:
    """The columns headed by a subject and a period in either order, as in "Revenue 2024"."""
    heads = {name: head for name in table.names if re.search(r"\d\d", name) and (head := _split(name))}
    return heads if len({head.period for head in heads.values()}) > 1 else {}


def actual_columns(table: Table, names: list[str]) -> dict[str, ColumnHead]:
    """Headers that say no more than what state a period's figures are in: "Actual 2025", "2024 audited"."""
    heads = {name: head for name in names if (head := _split(name))}
    subjects = {phrase(head.subject) for head in heads.values()}
    if subjects != {"total"} and not all(map(_is_state, subjects)):
        return {}
    return {name: ColumnHead(head.period) for name, head in heads.items()}


def _is_state(subject: str) -> bool:
    return only_describes(subject) and not mentions(subject, _WHOSE) and not item_named(subject)


def is_plan(name: str) -> bool:
    """Whether a column holds what was intended, or the difference from it. "Budget Tyres" is a company."""
    rest = re.sub(rf"\b(?:{PLANNED})\b", "", phrase(name))
    return rest != phrase(name) and only_describes(rest)


def company_columns(table: Table, names: list[str]) -> dict[str, ColumnHead]:
    """Those of the named columns that a company heads. Their period is the title's, if it gives one."""
    period = period_of_title(table)
    return {name: ColumnHead(period, name) for name in names if not _NO_SUBJECT.search(name)}


def titled_columns(table: Table, names: list[str]) -> dict[str, ColumnHead]:
    """One column of amounts, or this year's beside last year's, whose period stands in the title."""
    period = period_of_title(table)
    if len(names) == 1:
        return {names[0]: ColumnHead(period)}
    now, before = ([name for name in names if re.match(word, name, re.I)] for word in _RELATIVE_YEARS)
    if len(now) == len(before) == 1 and re.search(YEAR, period):
        earlier = re.sub(YEAR, lambda year: str(int(year[0]) - 1), period)
        return {now[0]: ColumnHead(period), before[0]: ColumnHead(earlier)}
    return {}


def with_inner_columns(table: Table, across: dict[str, ColumnHead]) -> Table:
    """Join each period's amounts where some stand in a column without a header beside it.

    Accountants put details inside their totals, and currency signs before the amounts.
    """
    columns = list(table.columns)
    unnamed = {place for place, header in enumerate(table.header) if place and not header}
    places = [place for place, cells in enumerate(columns) if cells.name in across]
    step = next((s for s in (1, -1) if all(place + s in unnamed for place in places)), 0)
    if not step:
        return table
    for place in places:
        own, beside = columns[place], columns[place + step]
        here, there = (np.isfinite(scan(cells).values) for cells in (own, beside))
        if (here & there).any() or not there.any():
            return table
        columns[place] = Cells.join([own, beside]).take(np.arange(len(own)) + there * len(own))
    kept = [place for place in range(len(columns)) if place - step not in places]
    return replace(
        table, columns=tuple(columns[p] for p in kept), header=tuple(table.header[p] for p in kept)
    )


def _split(text: str) -> ColumnHead | None:
    return ColumnHead(*found) if (found := period_in(text)) else None


def _in_full(header: str, table: Table) -> str:
    """A period whose beginning stands in the lines above it: "Three months ended", "June 30,", "2024"."""
    joined = (" ".join([*table.titles[-count:], header]) for count in (2, 1))
    return next(filter(parse_period, joined), header)

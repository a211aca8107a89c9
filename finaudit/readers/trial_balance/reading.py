"""A trial balance from a flat table, JSON records or QuickBooks: exact balances by account and period."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

import numpy as np

from finaudit.readers.cells import Cells, matches
from finaudit.readers.headings import fitting, phrase
from finaudit.readers.journal.amounts import exact_amounts
from finaudit.readers.journal.rows import TOTAL
from finaudit.readers.names import listed, quoted
from finaudit.readers.questions import Unsettled
from finaudit.readers.report import Finding, Kind, Report
from finaudit.readers.sides import CREDIT, DEBIT, by_side, credits_positive, side_column
from finaudit.readers.statements.columns import period_of_title
from finaudit.readers.table import Table
from finaudit.readers.totals import mentions_total
from finaudit.readers.trial_balance.fields import AmountColumn, Field, Holds, Side, TrialBalanceMapping
from finaudit.readers.values.dates import order_question, shown_order
from finaudit.readers.values.periods import parse_period, parse_periods
from scoring.errors import DataError

_NUMBER = (
    r"(gl|nominal)?(account|acct)?(no|number|num|code|id)|nominal|(sach)?konto(nr|nummer)?|compte|cuenta"
)
_NAME = (
    r"(gl|ledger|nominal)?(account|acct)(full)?(name|title|description)?|(full)?name|description|particulars"
    r"|(konto|konten)?(bezeichnung|beschriftung)|libellé|intitulé"
)
_SIDE = rf"(?i)[ ,:-]*\b({DEBIT}|{CREDIT})\.?$"
_KIND = r"(account)?(type|class|category)"
_PERIOD = r"period(end(ing)?)?(date)?|date|asof|asat|month|year"
_AMOUNT = re.compile(
    r"(?P<when>opening|beginning|closing|ending|ytd|)(balance|saldo|solde)?"
    rf"(?P<side>{DEBIT}|{CREDIT}|)(balance|amount)?(?P<ytd>yeartodate|ytd|)"
)


@dataclass(frozen=True)
class BalanceDate:
    """When balances stood. `end` is None if the file does not say, as for every `opening` balance."""

    label: str
    end: date | None
    opening: bool = False


@dataclass(frozen=True)
class Account:
    """`balances` has one per period, debits positive. `number` and `kind` may be blank."""

    name: str
    number: str
    kind: str
    balances: tuple[Decimal, ...]

    @property
    def label(self) -> str:
        return f"{self.number} {self.name}".strip()


@dataclass(frozen=True)
class TrialBalance:
    """Earliest period first. `report` lists the totals set aside and the periods that do not balance."""

    periods: tuple[BalanceDate, ...]
    accounts: tuple[Account, ...]
    report: Report

    def totals(self, period: int) -> tuple[Decimal, Decimal]:
        """Debits and credits in the period at that position."""
        balances = [account.balances[period] for account in self.accounts]
        return sum((b for b in balances if b > 0), Decimal()), -sum((b for b in balances if b < 0), Decimal())


def propose_trial_balance(table: Table, mapping: TrialBalanceMapping) -> TrialBalanceMapping:
    """The mapping with a column, or "", for every field, and with every column of amounts. Asks nothing."""
    order = mapping.date_order or "dmy"
    amounts = _across(table, order)[1] or _named(table, order, titled=False)
    patterns = {Field.NUMBER: _NUMBER, Field.NAME: _NAME, Field.KIND: _KIND, Field.PERIOD: _PERIOD}
    columns = {field.value: _column(table, patterns.get(field, "side")) or "" for field in Field}
    held = {
        name: AmountColumn(
            (Holds.OPENING if when.opening else Holds.CLOSING).value,
            (Side.CREDIT if sign < 0 else Side.SIGNED).value,
            when.label if when.end else "",
        )
        for when, sign, name in amounts
    }
    return replace(mapping, columns=columns | dict(mapping.columns), amounts=held | dict(mapping.amounts))


def read_trial_balance(table: Table, mapping: TrialBalanceMapping) -> TrialBalance:
    """Periods may run across the columns or down one. Raises `DataError`, or `Unsettled` with a question."""
    report = Report.starting_with(table.findings)
    decimal, date_order = mapping.decimal, mapping.date_order
    number, kind = _column(table, _NUMBER), _column(table, _KIND)
    name = _column(table, _NAME) or (None if number else table.names[0])
    table, amounts = _across(table, date_order)
    down = None if amounts else _column(table, _PERIOD)
    amounts = amounts or _named(table, date_order, titled=not down)
    if name in (down, *(column for _, _, column in amounts)) and not number:
        raise DataError(f"The trial balance has no column for the account. It has {listed(table.names)}.")
    labels = [table[column] for column in (name, number) if column]
    priced = np.any([table[column].filled() for _, _, column in amounts], axis=0)
    named = np.any([cells.filled() for cells in labels], axis=0)
    total = ~named | np.any([matches(cells.text(), f"{TOTAL}|total for .*") for cells in labels], axis=0)
    table = _without_totals(table, priced, total, report)
    values, places = exact_amounts([table[column] for _, _, column in amounts], decimal, report)
    if len(amounts) == 1 and (side := side_column(table)):
        values = [by_side(values[0], table[side])]
    subtotal = _subtotals(table, name, number, np.column_stack(values))
    table = _without_totals(table, np.ones(len(table), bool), subtotal, report)
    values = [column[~subtotal] for column in values]
    texts = [
        table[column].text().to_pylist() if column else [""] * len(table) for column in (name, number, kind)
    ]
    by_row = _row_dates(table[down], date_order) if down else None
    balances: dict[tuple[str, ...], dict[BalanceDate, int]] = defaultdict(lambda: defaultdict(int))
    for (when, sign, _), column in zip(amounts, values, strict=True):
        signed = (column if sign > 0 else -credits_positive(column)).tolist()
        for at, account in enumerate(zip(*texts, strict=True)):
            if not (by_row and when.opening):
                balances[account][by_row[at] if by_row else when] += signed[at]
    periods = sorted({when for held in balances.values() for when in held}, key=_in_time)
    accounts = tuple(
        Account(name, number, kind, tuple(Decimal(held[when]).scaleb(-places) for when in periods))
        for (name, number, kind), held in balances.items()
    )
    trial = TrialBalance(tuple(periods), accounts, report)
    for at, when in enumerate(periods):
        debits, credits = trial.totals(at)
        if debits != credits:
            message = (
                f"The trial balance ({when.label}) has debits of {debits:,f} and credits of {credits:,f}."
            )
            report.add(Finding(Kind.TOTAL_MISMATCH, message, period=when.label))
    return trial


def _without_totals(table: Table, priced: np.ndarray, total: np.ndarray, report: Report) -> Table:
    for row in table.rows[total & priced].tolist():
        report.add(Finding(Kind.TOTAL_ROW, f"Row {row} is a total.", row))
    if not (priced & ~total).any():
        raise DataError("The trial balance has no account with a balance.")
    return table.take(priced & ~total)


def _subtotals(table: Table, name: str | None, number: str | None, values: np.ndarray) -> np.ndarray:
    """Rows such as "Total assets" that have no number among numbered accounts, or add up the rows above.

    So "Total Energies loan" stays an account.
    """
    labelled = np.any([mentions_total(table[column].text()) for column in (name, number) if column], axis=0)
    numbered = matches(table[number].text(), r".*\d.*") if number else np.zeros(len(table), bool)
    found = labelled & ~numbered & (numbered.any() and numbered[~labelled].all())
    # A sum of the rows just above is the difference of two running totals.
    running = np.zeros(values.shape[1], np.int64)
    earlier = {running.tobytes()}
    for at, amounts in enumerate(values):
        found[at] |= labelled[at] and (running - amounts).tobytes() in earlier
        if not found[at]:
            running += amounts
            earlier.add(running.tobytes())
    return found


def _in_time(when: BalanceDate) -> tuple[bool, date]:
    return not when.opening, when.end or date.max


def _column(table: Table, pattern: str) -> str | None:
    return next(iter(fitting(table.names, pattern)), None)


def _sign(side: str) -> int:
    return -1 if re.fullmatch(CREDIT, side, re.IGNORECASE) else 1


def _across(table: Table, order: str | None) -> tuple[Table, list[tuple[BalanceDate, int, str]]]:
    """Columns headed by periods, each with its sign. A row of Debit and Credit may stand below them."""
    below = [cells.at(0).lower() if len(table) else "" for cells in table.columns]
    two_rows = all(any(re.fullmatch(side, text) for text in below) for side in (DEBIT, CREDIT))
    order = _order_of(table.header or table.names, order)
    amounts, period = [], None
    for name, heading, side in zip(table.names, table.header or table.names, below, strict=True):
        if found := re.search(_SIDE, heading):
            heading, side = heading[: found.start()], found[1]
        elif not two_rows:
            period, side = None, ""
        period = parse_period(heading, order) if heading.strip() else period
        if period and (side or not two_rows):
            amounts.append((BalanceDate(period.label, period.end), _sign(side), name))
    return table.take(slice(1, None)) if two_rows and amounts else table, amounts


def _order_of(headings: Sequence[str], order: str | None) -> str | None:
    shown, doubtful = shown_order(headings)
    if doubtful and not order:
        raise Unsettled(order_question(f"The heading {quoted(doubtful)}"))
    return shown or order


def _named(table: Table, order: str | None, titled: bool) -> list[tuple[BalanceDate, int, str]]:
    """Opening and closing balances. Beside a closing balance, plain debits and credits are movements."""
    closing = (titled and _date_of_title(table, order)) or BalanceDate("closing", None)
    opening, closings, sides = [], [], []
    for name in table.names:
        if not phrase(name) or not (found := _AMOUNT.fullmatch(phrase(name).replace(" ", ""))):
            continue
        if found["when"] in ("opening", "beginning"):
            opening.append((BalanceDate("opening", None, opening=True), _sign(found["side"]), name))
        elif found["when"] or found["ytd"] or not found["side"]:
            closings.append((closing, _sign(found["side"]), name))
        else:
            sides.append((closing, _sign(found["side"]), name))
    if len(closings) > 1 and all(sign > 0 for _, sign, _ in closings):
        raise DataError(
            f"The trial balance has several balances: {listed([c[2] for c in closings])}. Keep one."
        )
    if not closings and not sides:
        raise DataError(
            f"The trial balance needs a Balance column, or Debit and Credit. It has {listed(table.names)}."
        )
    if opening and not closings:
        raise DataError(
            f"The trial balance has {quoted(opening[0][2])}, but no column for the closing balance."
        )
    return opening + (closings or sides)


def _date_of_title(table: Table, order: str | None) -> BalanceDate | None:
    """None where the titles leave it open, as "Trial balance 2024" and "As at 01/02/2024" do."""
    stated = period_of_title(table)
    shown, doubtful = shown_order([stated])
    period = None if doubtful and not order else parse_period(stated, shown or order)
    if not period or (period.label.isdigit() and stated not in table.titles):
        return None
    return BalanceDate(period.label, period.end)


def _row_dates(cells: Cells, order: str | None) -> list[BalanceDate]:
    periods, codes = parse_periods(cells, order, 12)
    cells.reject(np.array([period is None for period in periods])[codes], "is not a period")
    dates = [BalanceDate(period.label, period.end) for period in periods if period]
    return [dates[code] for code in codes]

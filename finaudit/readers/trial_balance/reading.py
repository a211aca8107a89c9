"""A trial balance from a flat table, JSON records or QuickBooks: exact balances by account and period."""

from dataclasses import replace
from decimal import Decimal

import numpy as np

from finaudit.readers.journal.amounts import exact_amounts
from finaudit.readers.names import listed
from finaudit.readers.report import Fact, ReadingReport
from finaudit.readers.table import Table
from finaudit.readers.trial_balance import proof
from finaudit.readers.trial_balance.balances import OPENING, BalanceDate, TrialBalance
from finaudit.readers.trial_balance.choices import one_company, settled_amounts
from finaudit.readers.trial_balance.columns import field_columns, with_headings
from finaudit.readers.trial_balance.dating import column_dates, own_date, row_dates
from finaudit.readers.trial_balance.fields import AmountSide, Field, Holds, TrialBalanceMapping
from finaudit.readers.trial_balance.identity import accounts_of, by_account
from finaudit.readers.trial_balance.netting import net_balances, net_movements
from finaudit.readers.trial_balance.rows import BalanceRows, Reading
from finaudit.readers.trial_balance.series import amount_series, amounts_of
from finaudit.readers.trial_balance.signs import by_usual_sides, sides_of
from finaudit.readers.trial_balance.subtotals import choose_rows
from scoring.errors import DataError
from scoring.statements.units import stated_unit


def propose_trial_balance(table: Table, mapping: TrialBalanceMapping) -> TrialBalanceMapping:
    """The mapping with a column, or "", for every field, and with every column of amounts. Asks nothing."""
    table, headings = with_headings(table)
    columns = field_columns(table, mapping)
    amounts = amounts_of(amount_series(table, headings, columns, mapping)) | dict(mapping.amounts)
    return replace(mapping, columns={field.value: columns.get(field, "") for field in Field}, amounts=amounts)


def read_trial_balance(table: Table, mapping: TrialBalanceMapping) -> TrialBalance:
    """Periods may run across the columns or down one. Raises `DataError`, or `Unsettled` with a question."""
    table.refuse_audit_file()
    report = ReadingReport.starting_with(table.findings)
    table, headings = with_headings(table)
    columns = field_columns(table, mapping)
    if not {Field.NAME, Field.NUMBER} & set(columns):
        raise DataError(f"The trial balance has no column for the account. It has {listed(table.names)}.")
    table = one_company(table, columns, mapping, report)
    amounts = settled_amounts(table, amount_series(table, headings, columns, mapping), mapping)
    if any(each.period for each in amounts.values()):
        columns.pop(Field.PERIOD, None)
    own = own_date(table, mapping)
    dates = column_dates(amounts, own, mapping)
    if down := columns.get(Field.PERIOD):
        table = table.take(np.argsort(table[down].filled_down().spellings()[1], kind="stable"))
        dates = {name: own for name in dates if amounts[name].holds == Holds.CLOSING}
    money, places = exact_amounts([table[name] for name in dates], mapping.decimal, report)
    written = dict(zip(dates, money, strict=True))
    nets, unsigned = net_balances(table, columns.get(Field.SIDE), amounts, dates, written)
    others = [name for name in table.names if name not in (*amounts, *columns.values())]
    priced = np.any([table[name].filled() for name in dates], axis=0)
    rows = BalanceRows(table, columns, others, priced, np.column_stack(list(nets.values())))

    pairs = {name: values for name, values in written.items() if amounts[name].side != AmountSide.SIGNED}
    reading = choose_rows(rows, lambda each: _balances(rows, each, unsigned), list(pairs.values()), mapping)
    if not (kept := priced & ~reading.totals).any():
        raise DataError("The trial balance has no account with a balance.")
    proof.state_totals(rows, reading, report)
    accounts, account = accounts_of(rows, reading)
    if down:
        periods, period = _by_period(row_dates(table[down].take(kept), own, mapping))
        balances = np.zeros((len(accounts), len(periods)), "int64")
        np.add.at(balances, (account, period), rows.values[kept, 0])
        unsigned = np.repeat(unsigned, len(periods))
    else:
        periods, balances = list(nets), by_account(rows.values[kept], account)
        proof.check_grand_total(rows, reading, pairs, places, mapping, report)
    if balances[:, unsigned].any():
        balances[:, unsigned] *= sides_of(accounts, balances[:, unsigned], mapping, report)[:, None]

    moved = {name: each for name, each in amounts.items() if each.holds == Holds.MOVEMENT}
    if moved and periods[0] == OPENING:
        movements = [
            by_account(m, account) for m in net_movements(table.take(kept), moved, places, mapping.decimal)
        ]
        proof.check_movements(
            balances[:, -1] - balances[:, 0], movements, [a.label for a in accounts], report
        )
    held = _worth_keeping(periods, balances)
    dropped = {when for at, when in enumerate(periods) if at not in held and not down}
    proof.state_columns(amounts, [name for name, when in dates.items() if when not in dropped], report)
    unit = _unit([*table.titles, *(headings[name] for name in dates)], report)
    accounts = [
        replace(each, balances=tuple(Decimal(units * unit).scaleb(-places) for units in line))
        for each, line in zip(accounts, balances[:, held].tolist(), strict=True)
    ]
    trial = TrialBalance(tuple(periods[at] for at in held), tuple(accounts), report)
    proof.state_balances(trial)
    return trial


def _balances(rows: BalanceRows, reading: Reading, unsigned: np.ndarray) -> bool:
    """Whether the accounts of this reading balance at the last date, as written or by their usual sides."""
    values = rows.values[rows.priced & ~reading.totals]
    if not values[:, -1].sum():
        return len(values) > 1
    if not unsigned[-1] or (values[:, -1] < 0).mean() > 0.3:
        return False
    accounts, account = accounts_of(rows, reading)
    return by_usual_sides(accounts, by_account(values[:, unsigned], account)) is not None


def _by_period(by_row: list[BalanceDate]) -> tuple[list[BalanceDate], np.ndarray]:
    """The dates, the earliest first, and each row's place among them."""
    places = {when: at for at, when in enumerate(sorted(set(by_row), key=lambda when: when.in_time))}
    return list(places), np.array([places[when] for when in by_row])


def _worth_keeping(periods: list[BalanceDate], balances: np.ndarray) -> list[int]:
    """A first year has an empty comparative. Beside a full one, opening balances only serve a check."""
    held = [at for at, when in enumerate(periods) if balances[:, at].any() or when in (periods[-1], OPENING)]
    return held[1:] if len(held) > 2 and periods[0] == OPENING else held


def _unit(texts: list[str], report: ReadingReport) -> int:
    units = {int(unit) for text in texts if (unit := stated_unit(text))}
    if len(units) > 1:
        raise DataError("The titles and headings name several units. Keep the balances in one.")
    if (unit := max(units, default=1)) > 1:
        report.facts.append(Fact("Unit", f"Written in units of {unit:,}, and multiplied out"))
    return unit

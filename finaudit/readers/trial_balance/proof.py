"""The proof of a trial balance: what it gives, which of its checks hold, and what is not used."""

from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

import numpy as np

from finaudit.readers.names import listed, quoted
from finaudit.readers.report import Check, Fact, ReadingReport, Remark, RemarkKind
from finaudit.readers.totals import adds_up
from finaudit.readers.trial_balance.balances import BalanceDate, TrialBalance
from finaudit.readers.trial_balance.fields import AmountColumn, Holds, TrialBalanceMapping
from finaudit.readers.trial_balance.rows import BalanceRows, Reading
from finaudit.readers.values.days import day_in_words
from scoring.results.words import counted

_SHOWN_PERIODS = 3


def state_balances(trial: TrialBalance) -> None:
    report, dates = trial.report, [_in_words(when) for when in trial.periods]
    shown = dates if len(dates) <= _SHOWN_PERIODS else [f"{len(dates)} dates, {dates[0]} to {dates[-1]}"]
    report.facts[:0] = [Fact("Accounts", f"{len(trial.accounts):,}"), Fact("Balances", ", ".join(shown))]
    for at, when in enumerate(trial.periods):
        debits, credits = trial.totals(at)
        if debits != credits:
            message = (
                f"The trial balance ({when.label}) has debits of {debits:,f} and credits of {credits:,f}."
            )
            report.add(Remark(RemarkKind.TOTAL_MISMATCH, message, period=when.label))
            report.checks.append(Check(message, holds=False))
        elif len(dates) <= _SHOWN_PERIODS or at == len(dates) - 1:
            report.checks.append(Check(f"Debits equal credits ({dates[at]}): {debits:,f} each.", holds=True))
    if len(dates) > _SHOWN_PERIODS and not any(f.period for f in report.of(RemarkKind.TOTAL_MISMATCH)):
        report.checks.append(Check(f"Debits equal credits on all {len(dates)} dates.", holds=True))


def _in_words(when: BalanceDate) -> str:
    return day_in_words(when.end) if when.end else when.label


def state_columns(
    amounts: Mapping[str, AmountColumn], stored: Collection[str], report: ReadingReport
) -> None:
    held = {Holds.MOVEMENT: "holds movements, and ", Holds.OPENING: "holds opening balances, and "}
    for name, each in amounts.items():
        if name not in stored:
            message = f"Column {quoted(name)} {held.get(Holds(each.holds), '')}is not used as a balance."
            report.add(Remark(RemarkKind.UNUSED, message, column=name))


def state_totals(rows: BalanceRows, reading: Reading, report: ReadingReport) -> None:
    proven = reading.summed
    for at in np.flatnonzero(reading.totals).tolist():
        row, label = int(rows.table.rows[at]), rows.labels[at]
        named = f"Row {row}, {quoted(label)}," if label else f"Row {row}"
        if proven[at] or rows.sure[at] or not rows.values[at].any():
            report.add(Remark(RemarkKind.TOTAL_ROW, f"{named} is a total.", row))
        else:
            message = f"{named} was taken for a total, though the rows next to it do not add up to it."
            report.add(Remark(RemarkKind.UNUSED, message, row))
    if proven.any():
        message = f"The accounts add up to the {counted(int(proven.sum()), 'total')} above or below them."
        report.checks.append(Check(message, holds=True))


def check_grand_total(
    rows: BalanceRows,
    reading: Reading,
    money: Mapping[str, np.ndarray],
    places: int,
    mapping: TrialBalanceMapping,
    report: ReadingReport,
) -> None:
    """Books that balance may still lack an account on each side. `money` has the debit and credit columns."""
    accounts = rows.priced & ~reading.totals
    below = np.flatnonzero(reading.totals & ~rows.values.any(axis=1))
    if not len(below) or below[-1] < np.flatnonzero(accounts)[-1]:
        return
    at, row = below[-1], int(rows.table.rows[below[-1]])
    stated, outermost = [name for name, values in money.items() if values[at]], _outermost(reading, accounts)
    for name in stated:
        given, added = int(money[name][at]), int(money[name][accounts].sum())
        # Some packages total the groups' net balances, and some the groups as well as their accounts.
        sums = np.array([added, money[name][outermost].sum(), money[name][:at].sum()]) / 10**places
        if not adds_up(np.full(3, given / 10**places), sums, int(accounts.sum())).any():
            total, found = (f"{Decimal(each).scaleb(-places):,f}" for each in (given, added))
            message = (
                f"Row {row} gives {total} as the total of {quoted(name)}, but the accounts add up to {found}."
            )
            if not rows.values[accounts].sum(axis=0).any():
                choices = {"accounts": "Use the accounts as they stand"}
                mapping.answer("stated_total", f"{message} Accounts may be missing. Go on?", choices)
            report.checks.append(Check(message, holds=False))
            return
    if stated:
        report.checks.append(Check(f"The accounts add up to the totals in row {row}.", holds=True))


def _outermost(reading: Reading, accounts: np.ndarray) -> np.ndarray:
    rows = accounts.copy()
    for each in sorted(reading.sums, key=lambda each: each.last - each.first):
        rows[each.first : each.last + 1], rows[each.at] = False, True
    return rows


def check_movements(
    change: np.ndarray, movements: Sequence[np.ndarray], labels: list[str], report: ReadingReport
) -> None:
    """By account. A file may give each month's movement, or the same movement in two ways."""
    wrong = min((change != moved for moved in (sum(movements), *movements)), key=np.sum)
    differing = [label for label, differs in zip(labels, wrong, strict=True) if differs]
    verb, where = ("do not add", f" of {listed(differing)}") if differing else ("add", "")
    message = f"Opening balances and movements {verb} up to the closing balances{where}."
    report.checks.append(Check(message, not differing))

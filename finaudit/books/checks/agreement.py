"""Agreement of the ledger's movements with the trial balance."""

import re
from itertools import pairwise

import numpy as np

from finaudit.books.journal.grouping import sum_by
from finaudit.books.journal.lines import Lines, day_number, day_words
from finaudit.books.journal.periods import period_ends
from finaudit.books.journal.settings import Settings
from finaudit.books.journal.summary import LISTED, Control, ControlState
from finaudit.readers.journal.fields import Field
from finaudit.readers.names import fold
from finaudit.readers.trial_balance.reading import TrialBalance
from scoring.results.words import counted

_NAME = "Trial balance"
_BEFORE_ALL, _AFTER_ALL = -(10**9), 10**9
# A ledger may start some days into the month that it covers, or end some days before its last.
_QUIET_DAYS = 20


def agreement(lines: Lines, trial: TrialBalance | None, settings: Settings) -> Control:
    """Between two balances of an account, the ledger's lines must add up to their difference."""
    if trial is None:
        return Control(_NAME, ControlState.NOT_RUN, "No trial balance was given.")
    if not lines.has(Field.ACCOUNT):
        return Control(_NAME, ControlState.NOT_RUN, "There is no column for the account.")
    names, account = _matched(lines, trial)
    balances = np.zeros((len(trial.periods), len(names)), "int64")
    balances[:, : len(trial.accounts)] = np.array(
        [list(map(lines.minor, a.balances)) for a in trial.accounts]
    ).T
    ends = [day_number(p.end) if p.end else _BEFORE_ALL if p.opening else _AFTER_ALL for p in trial.periods]
    points, note = list(zip(ends, balances, strict=True)), ""
    if len(points) == 1:
        points.insert(0, (_BEFORE_ALL, 0 * balances[0]))
        note = " It has no opening balances, so an account with a balance brought forward will differ."
    days = lines.day[lines.dated]
    year_ends = period_ends(lines, settings) if len(days) else days
    items: list[str] = []
    differing = set()
    checked = []
    for (start, opening), (end, closing) in pairwise(points):
        covered = len(days) and start >= days.min() - _QUIET_DAYS and end <= days.max() + _QUIET_DAYS
        if not covered and start != _BEFORE_ALL and end != _AFTER_ALL:
            continue
        checked.append((start, end))
        moved = np.zeros(len(names), "int64")
        within = (lines.day > start) & (lines.day <= end)
        sums = sum_by(account[within], lines.amount[within])
        moved[: len(sums)] = sums
        change = closing - opening
        if start == _BEFORE_ALL or ((year_ends >= start) & (year_ends < end)).any():
            change += _year_end_closing(names, opening, closing, moved)
        when = f" to {day_words(end)}" if end != _AFTER_ALL else ""
        for at in np.flatnonzero(change != moved):
            differing.add(at)
            ledger, stated = (f"{lines.exact(amount):,f}" for amount in (moved[at], change[at]))
            items.append(f"{names[at]}{when}: the ledger moves {ledger} and the trial balance {stated}.")
    if not checked:
        return Control(
            _NAME,
            ControlState.NOT_RUN,
            "The ledger does not cover the time between any two of its balances.",
        )
    start, end = checked[0][0], checked[-1][1]
    span = f" from {day_words(start + 1)}" if start != _BEFORE_ALL else ""
    span += f" to {day_words(end)}" if end != _AFTER_ALL else ""
    if not differing:
        return Control(_NAME, ControlState.AGREES, f"All {counted(len(names), 'account')} agree{span}.")
    finding = f"{len(differing):,} of {counted(len(names), 'account')} differ{span}.{note}"
    return Control(_NAME, ControlState.DIFFERS, finding, items[:LISTED])


def _matched(lines: Lines, trial: TrialBalance) -> tuple[list[str], np.ndarray]:
    """The trial balance's accounts and then the ledger's others; and each line's place among them."""
    names = [account.label for account in trial.accounts]
    known = {
        fold(spelling): at
        for at, account in enumerate(trial.accounts)
        for spelling in (account.name, account.number, account.label)
        if spelling
    }
    code, texts = lines.coded(Field.ACCOUNT)
    place = np.zeros(len(texts), "int64")
    for used in np.flatnonzero(np.bincount(code)):
        place[used] = known.setdefault(fold(texts[used]), len(names))
        if place[used] == len(names):
            names.append(texts[used] or "Lines with no account")
    return names, place[code]


def _year_end_closing(
    names: list[str], opening: np.ndarray, closing: np.ndarray, moved: np.ndarray
) -> np.ndarray:
    """The closing of income and expenses to retained earnings, which many systems make without an entry."""
    closed = np.where(closing == moved, opening, 0)
    unexplained = closing - opening + closed - moved
    named = [at for at, name in enumerate(names) if re.search("retained (earnings|profit)", fold(name))]
    receiving = [*np.flatnonzero(unexplained == closed.sum()), *named] if closed.sum() else []
    if not receiving:
        return 0 * closed
    closed[receiving[0]] -= closed.sum()
    return closed

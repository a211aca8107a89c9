"""Tests that read what an account is: journals by hand to revenue or profit, suspense, related parties."""

from collections.abc import Iterator

import numpy as np

from finaudit.books.entry_tests.hits import Hits, LedgerTest, NotRun, Routine, Together
from finaudit.books.journal.grouping import sum_by
from finaudit.books.journal.lines import Lines
from finaudit.books.journal.periods import PERIOD_END, end_of_period
from finaudit.books.journal.settings import Settings
from finaudit.readers.accounts.items import INCOME, AccountItem
from finaudit.readers.accounts.meaning import is_unknowable
from finaudit.readers.accounts.related import is_related_party
from finaudit.readers.journal.fields import Field

_LAST_DAYS = 31


def _require_names(lines: Lines) -> None:
    if not any(map(any, lines.account_words)):
        raise NotRun("The accounts have neither names nor types.")


def _manual(lines: Lines, settings: Settings) -> Iterator[Hits]:
    _require_names(lines)
    if not lines.manual.any():
        raise NotRun("No source is named as a manual journal, such as GL, JE or General.")
    credit, income = lines.manual[lines.entry] & (lines.amount < 0), lines.on(*INCOME)
    late = lines.dated & (end_of_period(lines, settings) - lines.day < _LAST_DAYS)
    # Takings that are banked are written up by hand in many firms.
    banked = (np.bincount(lines.entry, lines.on(AccountItem.CASH)) > 0)[lines.entry]
    sold = credit & lines.on(AccountItem.REVENUE)
    strength = np.select([banked[sold], late[sold]], [0.2, 3], 1)
    yield Hits(np.flatnonzero(sold), lambda _: "Revenue is credited by a manual journal.", strength=strength)
    raises = (sum_by(lines.entry, lines.amount * income) < 0)[lines.entry]
    at = np.flatnonzero(credit & income & ~sold & raises & ~banked & late)
    yield Hits(at, lambda _: "A manual journal near the period end raises profit without any cash.")


def _sensitive(lines: Lines, settings: Settings) -> Iterator[Hits]:
    _require_names(lines)
    account = lines.codes(Field.ACCOUNT)
    suspense, related = (
        np.array([fits(name) for name, _ in lines.account_words])
        for fits in (is_unknowable, is_related_party)
    )
    left = np.sign(sum_by(account, lines.amount))
    at = np.flatnonzero(suspense[account] & (left[account] * lines.amount > 0))
    yield Hits(at, lambda _: "The amount goes to a suspense account, which the ledger does not clear.")
    at = np.flatnonzero(related[account] & (lines.size > 0))
    lent = np.where((lines.amount[at] > 0) & (left[account[at]] > 0), 1, 0.2)
    yield Hits(
        at, lambda _: "The account's name points to a director, owner or related party.", strength=lent
    )


TESTS = (
    LedgerTest(
        "manual",
        "Manual entry",
        "A journal made by hand credits revenue, or raises profit near the period end without any cash.",
        _manual,
        (Field.SOURCE, Field.ACCOUNT, Field.DATE),
        (PERIOD_END,),
        weight=2,
        excuses=Routine.RECURRING | Routine.ACCRUAL,
        habit_from=0.5,
        together=Together.POSTER,
    ),
    LedgerTest(
        "sensitive_account",
        "Suspense or related",
        "The amount is left in suspense, or is on the account of a director, owner or related party.",
        _sensitive,
        (Field.ACCOUNT,),
        excuses=Routine.FIXED,
        together=Together.ACCOUNT,
    ),
)

"""A journal's lines summed by account and month."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import numpy as np

from finaudit.books.accounts.books import FIRST_FINDINGS, NIL, Posted, SummedJournal, month_end
from finaudit.books.entry_tests.hits import LedgerTest, Routine
from finaudit.books.examining.examination import examine
from finaudit.books.examining.routine import routine_of
from finaudit.books.journal.lines import Lines, day_number
from finaudit.books.journal.periods import period_ends
from finaudit.books.journal.settings import Settings
from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.audit_files.stated import Stated
from finaudit.readers.journal.fields import Field
from scoring.errors import DataError

_HALF_YEAR = 183


def last_year_end(lines: Lines, month: int | None) -> date:
    """The end of the journal's last year. A few months that follow it are no year."""
    _require_a_journal(lines)
    settings = {"period_end": str(month_end(date(2001, month, 28)))} if month else {}
    ends, days = period_ends(lines, settings), lines.day[lines.dated]
    year = np.searchsorted(ends, days)
    counts = np.bincount(year)
    full = [
        at
        for at in np.flatnonzero(counts >= counts.max() / 20)
        if np.ptp(np.quantile(days[year == at], [0.02, 0.98])) >= _HALF_YEAR
    ]
    end: date = ends[full[-1] if full else counts.argmax()].astype("datetime64[D]").item()
    return end


def sum_journal(
    lines: Lines, year_end: date, settings: Settings, from_nil: bool = False, rules: Sequence[LedgerTest] = ()
) -> SummedJournal:
    """`settings` and `rules` are those of the journal tests. With `from_nil`, the books begin here."""
    _require_a_journal(lines)
    settings = {"period_end": str(year_end), **settings}
    finding = examine(lines, settings, rules=rules).ranking.finding[lines.entry]
    finding = np.resize(finding, len(lines.both_sides))
    lines = lines.both_sides
    beside = lines.stated or Stated()
    routine = routine_of(lines, settings)[lines.entry]
    ends = [*(month_end(year_end, months) for months in range(-24, 0)), year_end]
    bounds = np.array([*map(day_number, ends)])
    month = np.where(lines.dated, np.searchsorted(bounds, lines.day) - 1, 24)  # 12 to 23 are this year
    opens, closes = (routine & kind > 0 for kind in (Routine.OPENING, Routine.CLOSING))
    dealings = ~opens & ~closes
    this, last = (dealings & (month // 12 == year) for year in (1, 0))
    if not this.any():
        raise DataError(f"The journal has no line in the year to {year_end}.")
    account = lines.codes(Field.ACCOUNT)
    count = account.max() + 1

    def total(where: np.ndarray, amounts: np.ndarray = lines.amount) -> np.ndarray:
        sums = np.zeros(count, "int64")
        np.add.at(sums, account[where], amounts[where])
        return sums

    def brought_into(start: int) -> np.ndarray:
        """Opening entries that repeat the balances so far stand for them, and any others add to them."""
        held = np.zeros(count, "int64")
        for year in np.unique(month_years[lines.dated & (month_years <= start)]):
            own = lines.dated & (month_years == year)
            stated = total(own & opens)
            repeated = (stated != 0) & (stated == held)
            whole = beside.opened and stated.any()
            held = stated + (0 if whole or 2 * repeated.sum() > np.count_nonzero(stated) else held)
            held += total(own & ~opens) if year < start else 0
        return held

    month_years = np.where(month < 0, -1 - (bounds[0] - lines.day) // 365, month // 12)
    by_month = np.zeros((count, 24), "int64")
    np.add.at(by_month, (account[this | last], month[this | last]), lines.amount[this | last])
    by_hand = this & lines.manual[lines.entry] & (routine & (Routine.RECURRING | Routine.ACCRUAL) == 0)
    hit = this & (finding > 0) & (finding <= FIRST_FINDINGS)
    by_finding = np.zeros((count, FIRST_FINDINGS), "int64")
    np.add.at(by_finding, (account[hit], finding[hit] - 1), lines.size[hit])
    best = (by_finding / np.arange(1, FIRST_FINDINGS + 1)).argmax(axis=1)
    first_day = lines.day[lines.dated].min()
    founded = lines.on(AccountItem.CAPITAL) & (lines.amount < 0) & (lines.day == first_day)
    opened = len(np.unique(account[opens & (month < 24)])) > 2
    from_the_start = from_nil or beside.whole or bool(founded.any()) or opened
    compared = len(np.unique(month[last])) >= 10 or (from_the_start and last.any())
    opening, prior_opening = brought_into(1), brought_into(0)
    gross, manual = (total(where, lines.size) for where in (this, by_hand))
    counts, prior_counts = (np.bincount(account[where], minlength=count) for where in (this, last))
    texts, exact = lines.coded(Field.ACCOUNT)[1], lines.exact
    accounts = tuple(
        Posted(
            texts[at] or "Lines with no account",
            name=lines.account_words[at][0],
            kind=lines.account_words[at][1],
            opening=exact(opening[at]),
            months=tuple(map(exact, by_month[at, 12:].tolist())),
            prior_opening=exact(prior_opening[at]),
            prior_months=tuple(map(exact, by_month[at, :12].tolist())) if compared else (),
            lines=int(counts[at]),
            prior_lines=int(prior_counts[at]),
            gross=exact(gross[at]),
            manual=exact(manual[at]),
            flagged=exact(by_finding[at, best[at]]),
            finding=int(best[at]) + 1 if by_finding[at].any() else 0,
        )
        for at in np.unique(account[(month < 24) & ((account > 0) | (lines.size > 0))]).tolist()
    )
    part_year = str(ends[12] + timedelta(8)) < beside.opened <= str(year_end)
    return _with_last_year(SummedJournal(year_end, accounts, from_the_start, part_year), beside)


def _with_last_year(journal: SummedJournal, stated: Stated) -> SummedJournal:
    """An audit file's comparatives, if its year is the journal's. They bring accounts that are idle now."""
    if not stated.year_end or month_end(date.fromisoformat(stated.year_end)) != month_end(journal.year_end):
        return journal
    used = {each.account for each in journal.accounts}
    idle = (
        Posted(account, name, kind, NIL, (NIL,) * 12, NIL, (), 0, 0, NIL, NIL, NIL, 0)
        for account, (name, kind, _) in stated.last_year.items()
        if account not in used
    )
    last_year = {account: Decimal(amount) for account, (*_, amount) in stated.last_year.items()}
    return replace(journal, accounts=(*journal.accounts, *idle), last_year=last_year)


def has_year(lines: Lines, year_end: date) -> bool:
    """Whether the lines are a journal with any entry in that year."""
    within = (lines.day > day_number(month_end(year_end, -12))) & (lines.day <= day_number(year_end))
    return _is_a_journal(lines) and bool((lines.dated & within).any())


def _is_a_journal(lines: Lines) -> bool:
    return bool(lines.has(Field.ACCOUNT) and lines.dated.any() and lines.both_sides.double_entry)


def _require_a_journal(lines: Lines) -> None:
    if not _is_a_journal(lines):
        raise DataError("Accounts need a journal with dates, accounts and both sides of each entry.")

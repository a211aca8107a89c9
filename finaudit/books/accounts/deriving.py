"""Balances from a journal alone."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from finaudit.books.accounts.books import NIL, AccountFigures, Posted, SummedJournal
from finaudit.readers.accounts.items import INCOME, AccountItem
from finaudit.readers.accounts.meaning import code_in, item_of
from finaudit.readers.headings import mentions

NO_OPENING = "The journal has no opening entries, so it gives the year's movements and not the balances."


def proposed_area(posted: Posted) -> AccountItem | None:
    net = posted.opening + posted.moved
    return item_of(posted.name, posted.kind, (net > 0) - (net < 0))[0]


def derive(
    journal: SummedJournal, area_of: Callable[[Posted], AccountItem | None] = proposed_area
) -> list[AccountFigures]:
    """Income of earlier years goes to retained earnings, which many packages do without an entry.

    Without opening entries, only the income accounts have balances.
    """
    accounts, earned, earned_before = [], NIL, NIL
    for posted in journal.accounts:
        area, compared = area_of(posted), bool(posted.prior_months)
        balance: Decimal | None = posted.moved
        prior = sum(posted.prior_months, NIL) if compared else None
        if journal.part_year:
            balance, prior = posted.opening + posted.moved, None
        elif area in INCOME:
            earned += posted.opening
            earned_before += posted.prior_opening if compared else posted.opening
        elif journal.from_the_start:
            balance = posted.opening + posted.moved
            prior = posted.opening if prior is None else posted.prior_opening + prior
        else:
            balance = prior = None
        if journal.last_year:
            prior = journal.last_year.get(posted.account, NIL)
        number = code_in(posted.account) if posted.name == posted.account else posted.account
        name = posted.name.removeprefix(number).strip(" ·:–-")
        accounts.append(AccountFigures(number, name, area, balance, prior, posted))
    if journal.last_year:
        # Packages differ in whether equity holds last year's result yet. Each year must hold it once.
        result = sum((each.prior or NIL for each in accounts if each.area in INCOME), NIL)
        earned += result if sum(each.opening for each in journal.accounts) == -result else NIL
        earned_before = -result if sum(journal.last_year.values()) == result else NIL
    if journal.from_the_start and (earned or earned_before):
        _retain(accounts, earned, earned_before)
    if not any(each.prior for each in accounts):
        return [replace(each, prior=None) for each in accounts]
    return accounts


def _retain(accounts: list[AccountFigures], earned: Decimal, earned_before: Decimal) -> None:
    named = (
        at
        for at, each in enumerate(accounts)
        if each.area == AccountItem.RETAINED_EARNINGS and mentions(each.name, "retained|accumulated")
    )
    if (at := next(named, len(accounts))) == len(accounts):
        accounts.append(AccountFigures("", "Retained earnings", AccountItem.RETAINED_EARNINGS, NIL, NIL))
    own = accounts[at]
    accounts[at] = replace(
        own, balance=(own.balance or NIL) + earned, prior=(own.prior or NIL) + earned_before
    )

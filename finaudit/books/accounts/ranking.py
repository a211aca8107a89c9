"""Accounts in the order in which to look at them, each with its reasons.

A sign earns points for its amount as a multiple of materiality, on a logarithmic scale, so that a large
account does not lead on size alone. The strongest sign counts in full, the next by half, and so on.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from math import log2, sqrt
from statistics import median

from finaudit.books.accounts.books import NIL, AccountFigures, Posted
from finaudit.books.accounts.expectations import Expectation, Expectations, is_deduction
from finaudit.books.accounts.signs import AccountSign
from finaudit.readers.accounts.items import EQUITY, INCOME, AccountItem, usual_side
from finaudit.readers.accounts.meaning import is_unknowable
from finaudit.readers.accounts.related import is_related_party

# As parts of materiality: the least amount that is worth a sentence, and the clearly trivial.
_NOTABLE, _TRIVIAL = 0.25, 0.05
# The least change, as a part of last year's balance or of the expected one.
_CHANGED = 0.1
# Beyond this many points, fifteen times materiality, a larger amount says no more.
_LARGEST = 4
# An error in an income account goes straight to profit.
_ON_PROFIT = 1.25
_EITHER_SIDE = (AccountItem.OTHER_INCOME, AccountItem.INCOME_TAX, *EQUITY)
# Input tax, tax paid ahead and changes of stock live on the other side of these, under names in any language.
_MIXED = (AccountItem.OTHER_CURRENT_ASSETS, AccountItem.OTHER_CURRENT_LIABILITIES, AccountItem.COST_OF_SALES)
_TURNING_OVER = (
    *(AccountItem.RECEIVABLES, AccountItem.INVENTORY, AccountItem.OTHER_CURRENT_ASSETS),
    *(AccountItem.PAYABLES, AccountItem.OTHER_CURRENT_LIABILITIES),
)
_POSTED_AT_YEAR_END = (AccountItem.DEPRECIATION, AccountItem.INCOME_TAX, *EQUITY)


@dataclass(frozen=True)
class AccountReason:
    sign: AccountSign
    text: str
    points: float


@dataclass(frozen=True)
class Ranked:
    """`place` is the account's position among those given. The weightiest reason comes first."""

    place: int
    rank: int
    reasons: list[AccountReason]


def rank_accounts(accounts: Sequence[AccountFigures], materiality: Decimal) -> list[Ranked]:
    """The riskiest first. Accounts that show no sign follow by size."""
    expectations, found = Expectations(accounts), []
    for place, account in enumerate(accounts):
        signs = _Signs(account, expectations.of(account), materiality)
        reasons = sorted(signs, key=lambda reason: -reason.points)
        score = sum(reason.points / 2**order for order, reason in enumerate(reasons))
        found.append((-score, -abs(account.balance or account.change or NIL), place, reasons))
    return [Ranked(place, rank, reasons) for rank, (*_, place, reasons) in enumerate(sorted(found), 1)]


def _money(amount: Decimal) -> str:
    return f"{abs(amount).to_integral_value(ROUND_HALF_UP):,f}"


def _side(amount: Decimal) -> str:
    return "debit" if amount > 0 else "credit"


@dataclass(frozen=True)
class _Signs:
    account: AccountFigures
    expectation: Expectation | None
    materiality: Decimal

    def __iter__(self) -> Iterator[AccountReason]:
        account, balance = self.account, self.account.balance
        found = [*self._by_nature(), *self._against_last_year()]
        if account.posted:
            found += self._in_the_journal(account.posted)
        if not found and balance and self._times(balance) >= 1:
            text = f"Its balance is {self._times(balance):,.1f} times materiality, with no other sign."
            found.append(AccountReason(AccountSign.SIZE, text, self._size(balance) / 100))
        return iter(found)

    def _times(self, amount: Decimal) -> float:
        return float(abs(amount) / self.materiality)

    def _size(self, amount: Decimal) -> float:
        weight = _ON_PROFIT if self.account.area in INCOME else 1
        return weight * min(log2(1 + self._times(amount)), _LARGEST)

    def _in_itself(self, amount: Decimal) -> float:
        """For what matters by its nature: most of the points come as soon as it is more than trivial."""
        return 2 * min(self._times(amount) / _TRIVIAL, 1) + self._size(amount)

    def _by_nature(self) -> Iterator[AccountReason]:
        account = self.account
        balance, posted = account.balance, account.posted
        left = account.change if balance is None else balance
        if is_unknowable(account.name):
            if left:
                text = f"{_money(left)} is left in a suspense or clearing account."
                yield AccountReason(AccountSign.SUSPENSE, text, self._in_itself(left))
        elif balance and self._times(balance) >= _TRIVIAL and _is_on_the_wrong_side(account, balance):
            text = f"It is a {_side(balance)} of {_money(balance)}, where a {_side(-balance)} is usual."
            as_before = (account.prior or 0) * balance > 0
            yield AccountReason(
                AccountSign.WRONG_SIDE, text, self._in_itself(balance) * (0.4 if as_before else 0.8)
            )
        dealt = max(abs(left or NIL), abs(account.change or NIL), posted.gross / 2 if posted else NIL)
        if dealt and is_related_party(account.name):
            held = f"has a {_side(balance)} balance of {_money(balance)}" if balance else "has moved"
            text = f"Its name points to a related party, and it {held}."
            yield AccountReason(
                AccountSign.RELATED, text, self._in_itself(dealt) * (1 if (left or 0) > 0 else 0.6)
            )
        if account.stated_prior is not None:
            gap = account.stated_prior - (account.prior or NIL)
            text = f"The client's comparative differs by {_money(gap)} from last year's final balance."
            yield AccountReason(AccountSign.COMPARATIVE, text, self._in_itself(gap) * 0.6)

    def _against_last_year(self) -> Iterator[AccountReason]:
        account, balance, prior = self.account, self.account.balance, self.account.prior
        change = account.change
        if balance is None or prior is None or change is None:
            if change and self._times(change) >= 1:
                text = f"The year's lines add up to a {_side(change)} of {_money(change)}."
                yield AccountReason(AccountSign.MOVEMENT, text, self._size(change) / 10)
            return
        if not change:
            idle = account.area in _TURNING_OVER and not (account.posted and account.posted.lines)
            if idle and self._times(balance) >= _NOTABLE:
                text = f"Its balance of {_money(balance)} is exactly last year's."
                yield AccountReason(AccountSign.DORMANT, text, min(self._size(balance) / 2, 1))
            return
        if not prior:
            if self._times(balance) >= _NOTABLE and account.area != AccountItem.RETAINED_EARNINGS:
                text = f"It had no balance last year, and now has {_money(balance)}."
                yield AccountReason(AccountSign.NEW, text, self._size(balance))
            return
        points = self._size(change) * sqrt(min(float(abs(change / prior)), 1))
        said = f"It {_moved(prior, balance)}"
        if self.expectation:
            expected = self.expectation.nearest(balance)
            gap = balance - expected
            share = float(abs(gap / expected)) if expected else 1.0
            if self._times(gap) >= _NOTABLE and (share >= _CHANGED or self._times(gap) >= 2):
                way = "above" if gap * prior > 0 else "below"
                far = _money(gap) if self.expectation.is_exact else f"at least {_money(gap)}"
                text = f"{said}, while {self.expectation.because}: {far} {way} what that implies."
                yield AccountReason(AccountSign.DRIVER, text, self._size(gap) * sqrt(min(share, 1.0)))
                return
            fit = "which fits" if self._times(gap) < _NOTABLE else "which is not far out"
            said, points = f"{said}, {fit}, as {self.expectation.because}", points / 5
        if self._times(change) >= _NOTABLE and (abs(change / prior) >= _CHANGED or self._times(change) >= 1):
            yield AccountReason(
                AccountSign.MOVEMENT, f"{said}.", points * (0.5 if account.area == AccountItem.CASH else 0.8)
            )

    def _in_the_journal(self, posted: Posted) -> Iterator[AccountReason]:
        area = self.account.area
        woken = posted.prior_months and not posted.prior_lines and posted.prior_opening
        if woken and area not in (*INCOME, *EQUITY) and self._times(posted.gross) >= _NOTABLE:
            text = f"It had no line all last year, and this year has lines of {_money(posted.gross)}."
            yield AccountReason(AccountSign.DORMANT, text, self._size(posted.gross) / 2)
        excess = _excess(posted.months)
        yearly = area in _POSTED_AT_YEAR_END or (
            area in (AccountItem.PPE, AccountItem.INTANGIBLES) and excess < 0
        )
        if not yearly and self._times(excess) >= _NOTABLE:
            last, usual = posted.months[-1], median(map(abs, posted.months[:-1]))
            others = f"a usual month moves {_money(usual)}" if usual else "most months have nothing"
            text = f"The last month has a net {_side(last)} of {_money(last)}, where {others}."
            seasonal = posted.prior_months and _excess(posted.prior_months) / excess >= 0.5
            yield AccountReason(AccountSign.SPIKE, text, self._size(excess) * (0.2 if seasonal else 0.6))
        if self._times(posted.flagged) >= _NOTABLE:
            text = f"Journal tests flag postings of {_money(posted.flagged)} (finding {posted.finding})."
            share = sqrt(posted.flagged / posted.gross)
            yield AccountReason(
                AccountSign.FLAGGED,
                text,
                self._size(posted.flagged) * (0.2 + 0.5 * share) / sqrt(posted.finding),
            )
        if self._times(posted.manual) >= _NOTABLE and (part := posted.manual / posted.gross) >= 0.2:
            text = (
                f"One-off journals by hand are {part:.0%} of its lines by value, or {_money(posted.manual)}."
            )
            yield AccountReason(AccountSign.MANUAL, text, self._size(posted.manual) * 0.3 * float(part))


def _is_on_the_wrong_side(account: AccountFigures, balance: Decimal) -> bool:
    if account.area is None or account.area in _EITHER_SIDE:
        return False
    if account.area in _MIXED and (account.prior or 0) * balance >= 0:
        return False
    return balance * usual_side(account.area) < 0 and not is_deduction(account)


def _moved(prior: Decimal, balance: Decimal) -> str:
    if prior * balance < 0:
        return f"turned from a {_side(prior)} of {_money(prior)} to a {_side(balance)} of {_money(balance)}"
    if not balance:
        return f"fell from {_money(prior)} to nil"
    way = "rose" if abs(balance) > abs(prior) else "fell"
    share = abs(balance / prior - 1)
    return f"{way} {share:,.{int(share < 0.01)}%}, from {_money(prior)} to {_money(balance)}"


def _excess(months: Sequence[Decimal]) -> Decimal:
    """How far the last month lies from the usual one, if that is twice as far as any other."""
    *others, last = months
    usual = median(others)
    return last - usual if abs(last - usual) > 2 * max(abs(each - usual) for each in others) else NIL

"""What the other accounts imply for an account's balance (ISA 520)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from finaudit.books.accounts.books import NIL, AccountFigures
from finaudit.books.accounts.statements import statement_of
from finaudit.readers.accounts.items import INCOME, AccountItem, between
from finaudit.readers.accounts.meaning import is_contra
from finaudit.readers.headings import mentions

_FIXED = (AccountItem.PPE, AccountItem.INTANGIBLES)
_DEDUCTED = r"dep(?:reciation|n)?|amorti\w+|impair\w+|provisions?|allowances?|reserves?|closing"


def is_deduction(account: AccountFigures) -> bool:
    """Whether it is taken off its area, as accumulated depreciation is."""
    if account.area in _FIXED and (account.balance or 0) < 0 and (account.prior or 0) <= 0:
        return True
    held = account.area in (
        *_FIXED,
        AccountItem.RECEIVABLES,
        AccountItem.INVENTORY,
        AccountItem.COST_OF_SALES,
    )
    return is_contra(account.name) or (held and mentions(account.name, _DEDUCTED))


@dataclass(frozen=True)
class Expectation:
    """The balance should lie between `one` and `other`. `because` is a clause, such as "sales rose 4%"."""

    one: Decimal
    other: Decimal
    because: str

    @property
    def is_exact(self) -> bool:
        return self.one == self.other

    def nearest(self, balance: Decimal) -> Decimal:
        return sorted([self.one, balance, self.other])[1]


@dataclass(frozen=True)
class _Driver:
    """A `gradual` one is a balance that may have changed on any day, so its effect may be anywhere so far."""

    name: str
    areas: Sequence[AccountItem]
    gradual: bool = False
    gross: bool = False


_REVENUE = _Driver("revenue", [AccountItem.REVENUE])
_DRIVERS = {
    AccountItem.RECEIVABLES: _REVENUE,
    AccountItem.COST_OF_SALES: _REVENUE,
    AccountItem.INVENTORY: _Driver("cost of sales", [AccountItem.COST_OF_SALES]),
    AccountItem.PAYABLES: _Driver("spending", [AccountItem.COST_OF_SALES, AccountItem.OPERATING_EXPENSES]),
    AccountItem.OPERATING_EXPENSES: _Driver("revenue", [AccountItem.REVENUE], gradual=True),
    AccountItem.INTEREST_EXPENSE: _Driver(
        "debt", [AccountItem.SHORT_TERM_DEBT, AccountItem.LONG_TERM_DEBT], gradual=True
    ),
    AccountItem.DEPRECIATION: _Driver("the cost of fixed assets", _FIXED, gradual=True, gross=True),
    AccountItem.INCOME_TAX: _Driver(
        "profit before tax", between(AccountItem.REVENUE, AccountItem.INTEREST_EXPENSE)
    ),
}
_OWED = _Driver("the amount owed by customers", [AccountItem.RECEIVABLES], gross=True)


class Expectations:
    def __init__(self, accounts: Sequence[AccountFigures]) -> None:
        self.accounts = accounts
        self._growth: dict[int, Decimal | None] = {}

    def of(self, account: AccountFigures) -> Expectation | None:
        if account.area is None or not account.prior or account.balance is None:
            return None
        if account.area == AccountItem.RETAINED_EARNINGS:
            return self._retained(account, account.prior)
        if account.area in _FIXED and is_deduction(account):
            return self._written_off(account.prior, account.balance)
        provided = account.area == AccountItem.RECEIVABLES and is_deduction(account)
        driver = _OWED if provided else _DRIVERS.get(account.area)
        if driver is None or (growth := self.growth(driver)) is None:
            return None
        moved = f"{'rose' if growth > 1 else 'fell'} {abs(growth - 1):.0%}"
        because = f"{driver.name} {'was level' if abs(growth - 1) < 0.005 else moved}"
        implied = account.prior * growth
        return Expectation(account.prior if driver.gradual else implied, implied, because)

    def growth(self, driver: _Driver) -> Decimal | None:
        """This year as a multiple of last year, where both lie on the same side."""
        if id(driver) not in self._growth:
            now, prior = self._sums(
                lambda each: each.area in driver.areas and not (driver.gross and is_deduction(each))
            )
            self._growth[id(driver)] = now / prior if now * prior > 0 else None
        return self._growth[id(driver)]

    def _retained(self, account: AccountFigures, prior: Decimal) -> Expectation | None:
        """Last year's result arrives in one of the accounts, so the one that moved nearest to it answers."""
        result, receiving = self._last_result
        if account is not receiving:
            return None
        because = f"last year's {'profit' if result < 0 else 'loss'} was {abs(result):,.0f}"
        return Expectation(prior + result, prior + result, because)

    @cached_property
    def _last_result(self) -> tuple[Decimal, AccountFigures | None]:
        result = self._sums(lambda each: each.area in INCOME)[1]
        own = [each for each in self.accounts if result and each.area == AccountItem.RETAINED_EARNINGS]
        return result, min(own, key=lambda each: abs((each.change or NIL) - result), default=None)

    def _written_off(self, prior: Decimal, balance: Decimal) -> Expectation | None:
        """The charge is shared out as the accumulated amounts moved."""
        charge, moved = self._charge
        if not charge:
            return None
        implied = prior - charge * ((balance - prior) / moved if moved else 1)
        return Expectation(implied, implied, f"the charge for the year is {charge:,.0f}")

    @cached_property
    def _charge(self) -> tuple[Decimal, Decimal]:
        now, prior = self._sums(lambda each: each.area in _FIXED and is_deduction(each))
        return self._sums(lambda each: each.area == AccountItem.DEPRECIATION)[0], now - prior

    def _sums(self, counts: Callable[[AccountFigures], bool]) -> tuple[Decimal, Decimal]:
        own = [*filter(counts, self.accounts)]
        return sum((each.balance or NIL for each in own), NIL), sum((each.prior or NIL for each in own), NIL)


def assumed_materiality(accounts: Sequence[AccountFigures]) -> tuple[Decimal, str]:
    """A customary figure to rank against until the auditor sets one, with what it rests on."""
    statement = statement_of((each.area or "", each.balance or NIL) for each in accounts)
    candidates = [
        (statement.get("pretax_income", NIL) / 20, "5% of profit before tax"),
        (statement.get("revenue", NIL) / 200, "0.5% of revenue"),
    ]
    if max(candidates)[0] <= 0:
        gross = sum((abs(each.balance or each.change or NIL) for each in accounts), NIL)
        candidates = [(gross / 200, "1% of the debits")]
    amount, basis = max(candidates)
    return max(Decimal(round(amount)), Decimal(1)), basis

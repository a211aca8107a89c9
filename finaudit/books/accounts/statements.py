"""The statements that the balances of mapped accounts add up to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from finaudit.readers.accounts.items import ASSETS, EQUITY, INCOME, LIABILITIES, AccountItem, between


def statement_of(balances: Iterable[tuple[str, Decimal]]) -> dict[str, Decimal]:
    """Standard line items, from each account's item and balance (debits positive).

    Income accounts hold the year to date, which is not yet in retained earnings, so equity includes them.
    Where none has a balance the books have been closed, and the income is unknown rather than nil.
    """
    debits: dict[str, Decimal] = defaultdict(Decimal)
    for item, balance in balances:
        if balance:
            debits[item] += balance

    def debit(*items: AccountItem) -> Decimal:
        return sum((debits.get(item, Decimal()) for item in items), Decimal())

    def credit(*items: AccountItem) -> Decimal:
        return 0 - debit(*items)

    position = {
        **{
            item.value: debit(item)
            for item in (AccountItem.CASH, AccountItem.RECEIVABLES, AccountItem.INVENTORY)
        },
        "current_assets": debit(*between(AccountItem.CASH, AccountItem.OTHER_CURRENT_ASSETS)),
        **{item.value: debit(item) for item in (AccountItem.PPE, AccountItem.INTANGIBLES)},
        "total_assets": debit(*ASSETS),
        **{item.value: credit(item) for item in (AccountItem.PAYABLES, AccountItem.SHORT_TERM_DEBT)},
        "current_liabilities": credit(*between(AccountItem.PAYABLES, AccountItem.OTHER_CURRENT_LIABILITIES)),
        "long_term_debt": credit(AccountItem.LONG_TERM_DEBT),
        "total_liabilities": credit(*LIABILITIES),
        "retained_earnings": credit(AccountItem.RETAINED_EARNINGS, *INCOME),
        "equity": credit(*EQUITY, *INCOME),
        "liabilities_and_equity": credit(*LIABILITIES, *EQUITY, *INCOME),
    }
    if debits.keys().isdisjoint(INCOME):
        return position
    return position | {
        "revenue": credit(AccountItem.REVENUE),
        "cost_of_sales": debit(AccountItem.COST_OF_SALES),
        "gross_profit": credit(AccountItem.REVENUE, AccountItem.COST_OF_SALES),
        "operating_expenses": debit(AccountItem.OPERATING_EXPENSES),
        "depreciation": debit(AccountItem.DEPRECIATION),
        "ebit": credit(*between(AccountItem.REVENUE, AccountItem.DEPRECIATION)),
        "interest_expense": debit(AccountItem.INTEREST_EXPENSE),
        "pretax_income": credit(*between(AccountItem.REVENUE, AccountItem.INTEREST_EXPENSE)),
        "income_tax": debit(AccountItem.INCOME_TAX),
        "net_income": credit(*INCOME),
    }


def operating_cash_flow(opening: Mapping[str, Decimal], closing: Mapping[str, Decimal]) -> Decimal | None:
    """By the indirect method, from the statements at the start of the year and now.

    Gains on disposals and other items that are not cash stay in it, since a trial balance does not show them.
    """

    def working_capital(items: Mapping[str, Decimal]) -> Decimal:
        owed = items["current_liabilities"] - items["short_term_debt"]
        return items["current_assets"] - items["cash"] - owed

    if "net_income" not in closing:
        return None
    tied_up = working_capital(closing) - working_capital(opening)
    return closing["net_income"] + closing["depreciation"] - tied_up

"""The statements that the balances of mapped accounts add up to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from finaudit.readers.accounts.items import ASSETS, EQUITY, INCOME, LIABILITIES, Item, between


def statement_of(balances: Iterable[tuple[str, Decimal]]) -> dict[str, Decimal]:
    """Standard line items, from each account's item and balance (debits positive).

    Income accounts hold the year to date, which is not yet in retained earnings, so equity includes them.
    Where none has a balance the books have been closed, and the income is unknown rather than nil.
    """
    debits: dict[str, Decimal] = defaultdict(Decimal)
    for item, balance in balances:
        if balance:
            debits[item] += balance

    def debit(*items: Item) -> Decimal:
        return sum((debits.get(item, Decimal()) for item in items), Decimal())

    def credit(*items: Item) -> Decimal:
        return 0 - debit(*items)

    position = {
        **{item.value: debit(item) for item in (Item.CASH, Item.RECEIVABLES, Item.INVENTORY)},
        "current_assets": debit(*between(Item.CASH, Item.OTHER_CURRENT_ASSETS)),
        **{item.value: debit(item) for item in (Item.PPE, Item.INTANGIBLES)},
        "total_assets": debit(*ASSETS),
        **{item.value: credit(item) for item in (Item.PAYABLES, Item.SHORT_TERM_DEBT)},
        "current_liabilities": credit(*between(Item.PAYABLES, Item.OTHER_CURRENT_LIABILITIES)),
        "long_term_debt": credit(Item.LONG_TERM_DEBT),
        "total_liabilities": credit(*LIABILITIES),
        "retained_earnings": credit(Item.RETAINED_EARNINGS, *INCOME),
        "equity": credit(*EQUITY, *INCOME),
        "liabilities_and_equity": credit(*LIABILITIES, *EQUITY, *INCOME),
    }
    if debits.keys().isdisjoint(INCOME):
        return position
    return position | {
        "revenue": credit(Item.REVENUE),
        "cost_of_sales": debit(Item.COST_OF_SALES),
        "gross_profit": credit(Item.REVENUE, Item.COST_OF_SALES),
        "operating_expenses": debit(Item.OPERATING_EXPENSES),
        "depreciation": debit(Item.DEPRECIATION),
        "ebit": credit(*between(Item.REVENUE, Item.DEPRECIATION)),
        "interest_expense": debit(Item.INTEREST_EXPENSE),
        "pretax_income": credit(*between(Item.REVENUE, Item.INTEREST_EXPENSE)),
        "income_tax": debit(Item.INCOME_TAX),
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

"""The statement items that accounts map to."""

from finaudit.readers.mapping import FieldName


class AccountItem(FieldName):
    CASH = "cash", "Cash"
    RECEIVABLES = "receivables", "Receivables"
    INVENTORY = "inventory", "Inventory"
    OTHER_CURRENT_ASSETS = "other_current_assets", "Other current assets"
    PPE = "ppe", "Property, plant and equipment"
    INTANGIBLES = "intangibles", "Intangible assets"
    OTHER_ASSETS = "other_noncurrent_assets", "Other non-current assets"
    PAYABLES = "payables", "Payables"
    SHORT_TERM_DEBT = "short_term_debt", "Short-term debt"
    OTHER_CURRENT_LIABILITIES = "other_current_liabilities", "Other current liabilities"
    LONG_TERM_DEBT = "long_term_debt", "Long-term debt"
    OTHER_LIABILITIES = "other_noncurrent_liabilities", "Other non-current liabilities"
    CAPITAL = "capital", "Capital and reserves"
    RETAINED_EARNINGS = "retained_earnings", "Retained earnings"
    REVENUE = "revenue", "Revenue"
    COST_OF_SALES = "cost_of_sales", "Cost of sales"
    OPERATING_EXPENSES = "operating_expenses", "Operating expenses"
    DEPRECIATION = "depreciation", "Depreciation and amortisation"
    OTHER_INCOME = "other_income", "Other income and expenses"
    INTEREST_EXPENSE = "interest_expense", "Interest expense"
    INCOME_TAX = "income_tax", "Income tax"


def between(first: AccountItem, last: AccountItem) -> list[AccountItem]:
    """In the order of the statements, with both ends."""
    order = list(AccountItem)
    return order[order.index(first) : order.index(last) + 1]


ASSETS = between(AccountItem.CASH, AccountItem.OTHER_ASSETS)
LIABILITIES = between(AccountItem.PAYABLES, AccountItem.OTHER_LIABILITIES)
EQUITY = between(AccountItem.CAPITAL, AccountItem.RETAINED_EARNINGS)
INCOME = between(AccountItem.REVENUE, AccountItem.INCOME_TAX)
POSITION = ASSETS + LIABILITIES + EQUITY


def usual_side(item: AccountItem) -> int:
    """1 where the item's balance is normally a debit, and -1 where it is a credit."""
    return -1 if item in (*LIABILITIES, *EQUITY, AccountItem.REVENUE, AccountItem.OTHER_INCOME) else 1

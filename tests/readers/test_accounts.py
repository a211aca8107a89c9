import pytest

from finaudit.readers.accounts.meaning import proposal
from finaudit.readers.accounts.related import is_related_party


@pytest.mark.parametrize(
    ("name", "kind", "is_debit", "item"),
    [
        ("Wages payable", "", False, "other_current_liabilities"),
        ("Prepaid rent", "", True, "other_current_assets"),
        ("Deferred revenue", "", False, "other_current_liabilities"),
        ("Bank charges", "", True, "operating_expenses"),
        ("Bank loan", "", False, "long_term_debt"),
        ("Bank interest", "", True, "interest_expense"),
        ("Truck:Depreciation", "", False, "ppe"),
        ("Depreciation", "", True, "depreciation"),
        ("Equipment rental", "", True, "operating_expenses"),
        ("Sales tax", "", False, "other_current_liabilities"),
        ("Cost of sales", "", True, "cost_of_sales"),
        ("Trade debtors", "", True, "receivables"),
        ("Suspense", "", True, ""),
        ("Inventory Asset", "Other Current Assets", True, "inventory"),
        ("Equipment", "Expense", True, "operating_expenses"),
        ("Bank loan - due within one year", "", False, "short_term_debt"),
        ("Bank loan - due after one year", "", False, "long_term_debt"),
        ("Bank loan", "Creditors: amounts falling due within one year", False, "short_term_debt"),
        ("Term loan", "Bank loan", False, "long_term_debt"),
        ("Rent", "Fixed costs", True, "operating_expenses"),
        ("Output VAT", "Sales tax", False, "other_current_liabilities"),
        ("Van", "Capital assets", True, "ppe"),
        ("Depreciation", "Fixed assets", False, "ppe"),
        ("Motor vehicles", "Expenses", True, "operating_expenses"),
        ("Director's loan account", "", True, "other_current_assets"),
        ("Provision for doubtful debts", "", False, "receivables"),
        ("Bad debt expense", "", False, "operating_expenses"),
        ("Bad debts", "", False, "operating_expenses"),
        ("Bad debts recovered", "", False, "operating_expenses"),
        ("Bad debts provision", "", False, "receivables"),
        ("Bad debts", "Accounts receivable", False, "receivables"),
        ("Bank interest payable", "", True, "interest_expense"),
        ("Corporation tax payable", "", False, "other_current_liabilities"),
        ("Corporation tax charge", "", True, "income_tax"),
        ("Bits", "Asset", True, ""),
    ],
)
def test_proposals_follow_an_accountants_reading(name, kind, is_debit, item):
    assert proposal(name, kind, [1 if is_debit else -1])[0] == item


@pytest.mark.parametrize(
    ("name", "related"),
    [
        ("Due from Harbour Holdings (parent)", True),
        ("Amounts owed by subsidiaries", True),
        ("Loan from holding company", True),
        ("Parent fees receivable", False),
        ("Loans subsidiary ledger", False),
    ],
)
def test_a_balance_within_the_group_is_with_a_related_party(name, related):
    assert is_related_party(name) == related

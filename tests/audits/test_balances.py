from decimal import Decimal as D

import pytest
from django.db.models import Sum
from django.utils import timezone

from finaudit.audits.services.balances import take_balances
from finaudit.errors import NotPermitted, UserError
from tests.audits.books import BOOKS, audit_of, moved, trial_of


def test_accounts_hold_both_years_exactly(manager, portfolio):
    large = moved(a1000="99999999999999.99", a3000="-99999999999999.99")
    audit = audit_of(manager, portfolio, large)
    bank = audit.accounts.get(number="1000")
    assert (bank.name, bank.area, bank.prior_balance) == ("Bank", "cash", 300000)
    assert str(bank.balance) == "100000000250000.09"
    assert audit.accounts.aggregate(sum=Sum("balance"))["sum"] == 0
    assert audit.balances.statement["pretax_income"] == D("200000.10")


def test_a_later_trial_balance_keeps_the_rows_and_says_what_moved(manager, portfolio):
    audit = audit_of(manager, portfolio)
    debtors, signed = audit.accounts.get(number="1100"), timezone.now()
    later = moved(a1100="-50000", a4000="50000")
    later["1100"] = ("Customers", *later["1100"][1:])
    later["1600"] = ("Vans", "ppe", "0", later.pop("1500")[-1])
    later["6200"] = ("Repairs", "cost_of_sales", *BOOKS["6200"][2:])
    audit = take_balances(user=manager, audit=audit, trial=trial_of(manager, portfolio, later))
    debtors.refresh_from_db()
    assert (debtors.name, debtors.balance) == ("Customers", 400000)
    assert set(audit.changes_since(signed).values_list("account__number", "area", "before", "after")) == {
        ("1100", "receivables", 450000, 400000),
        ("4000", "revenue", D("-2000000.10"), D("-1950000.10")),
        ("1500", "ppe", 500000, 0),
        ("1600", "ppe", 0, 500000),
        ("6200", "operating_expenses", 400000, 0),
        ("6200", "cost_of_sales", 0, 400000),
    }
    assert not audit.changes_since(timezone.now())


def test_a_trial_balance_without_last_year_leaves_the_comparatives(manager, portfolio):
    audit = audit_of(manager, portfolio)
    take_balances(user=manager, audit=audit, trial=trial_of(manager, portfolio, ends=["2025-12-31"]))
    assert audit.accounts.get(number="1100").prior_balance == 200000


def test_another_year_or_a_viewer_is_refused(manager, viewer, portfolio):
    audit = audit_of(manager, portfolio)
    with pytest.raises(UserError, match="no balances at the year end"):
        take_balances(user=manager, audit=audit, trial=trial_of(manager, portfolio, ends=["2025-06-30"]))
    with pytest.raises(NotPermitted):
        take_balances(user=viewer, audit=audit, trial=trial_of(manager, portfolio))

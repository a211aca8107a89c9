"""A small client, for the tests of client audits."""

import datetime
from decimal import Decimal

from finaudit.audits.services.balances import begin_audit, take_balances
from finaudit.portfolios.data.entities import find_or_add_entity
from finaudit.trial_balances.models import TrialBalance

YEAR_END = datetime.date(2025, 12, 31)
# Number: name, area, last year, this year. Profit before tax is 200,000.10.
BOOKS = {
    "1000": ("Bank", "cash", "300000", "250000.10"),
    "1100": ("Trade debtors", "receivables", "200000", "450000"),
    "1500": ("Plant", "ppe", "500000", "500000"),
    "2000": ("Trade creditors", "payables", "-150000", "-150000"),
    "3000": ("Share capital", "capital", "-100000", "-100000"),
    "3100": ("Retained earnings", "retained_earnings", "-600000", "-750000"),
    "4000": ("Sales", "revenue", "-2000000", "-2000000.10"),
    "5000": ("Cost of sales", "cost_of_sales", "1400000", "1400000"),
    "6200": ("Repairs", "operating_expenses", "450000", "400000"),
}


def trial_of(user, portfolio, books=BOOKS, ends=("2024-12-31", "2025-12-31")):
    accounts = [
        {
            "label": f"{number} {name}",
            "number": number,
            "kind": "",
            "balances": balances[-len(ends) :],
            "item": area,
            "basis": "name",
        }
        for number, (name, area, *balances) in books.items()
    ]
    return TrialBalance.objects.create(
        portfolio=portfolio,
        author=user,
        entity_key="Client Ltd",
        name="tb.csv",
        sha256="0" * 64,
        year_end=12,
        period_ends=list(ends),
        accounts_json=accounts,
    )


def moved(books=BOOKS, **by):
    """The books with amounts added to this year, as in `moved(a1100="-5", a4000="5")`."""
    return {n: (*rest, str(Decimal(now) + Decimal(by.get(f"a{n}", 0)))) for n, (*rest, now) in books.items()}


def audit_of(manager, portfolio, books=BOOKS):
    """The portfolio's first engagement, as the audit of Client Ltd with these books."""
    entity = find_or_add_entity(user=manager, portfolio=portfolio, key="Client Ltd")
    engagement = portfolio.engagements.last()
    audit = begin_audit(user=manager, engagement=engagement, entity=entity, year_end=YEAR_END)
    return take_balances(user=manager, audit=audit, trial=trial_of(manager, portfolio, books))

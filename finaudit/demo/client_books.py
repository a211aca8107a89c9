"""A generated company's books for 2025, with a few things for an auditor to find."""

import calendar
import datetime
import random
from decimal import Decimal

import pandas as pd

YEAR_END = datetime.date(2025, 12, 31)
# Number: name, and the balance at the end of 2024.
ACCOUNTS = {
    1010: ("Bank", 420_000),
    1200: ("Trade receivables", 610_000),
    1210: ("Allowance for doubtful debts", -30_000),
    1300: ("Inventory", 480_000),
    1350: ("Prepaid insurance", 36_000),
    1390: ("Loan to director", 0),
    1600: ("Machinery at cost", 1_200_000),
    1610: ("Accumulated depreciation", -480_000),
    2010: ("Trade payables", -390_000),
    2200: ("Accrued expenses", -74_000),
    2700: ("Long-term bank loan", -600_000),
    3010: ("Share capital", -200_000),
    3200: ("Retained earnings", -672_000),
    4010: ("Sales", -4_800_000),
    5010: ("Cost of sales", 2_880_000),
    6010: ("Salaries", 1_080_000),
    6110: ("Rent", 240_000),
    6210: ("Machinery repairs", 96_000),
    6310: ("Legal and professional fees", 48_000),
    6410: ("Bad debt expense", 0),
    6810: ("Depreciation expense", 120_000),
    7010: ("Interest expense", 36_000),
}
# Source, description, debit, credit, a month's amount, and the entries that it comes in.
_MONTHLY = [
    ("SL", "Sales invoice", 1200, 4010, 415_000, 12),
    ("CB", "Customer receipt", 1010, 1200, 412_000, 8),
    ("PL", "Goods received", 1300, 2010, 250_000, 6),
    ("PL", "Repairs", 6210, 2010, 8_000, 2),
    ("PL", "Professional fees", 6310, 2010, 4_200, 1),
    ("CB", "Supplier payment", 2010, 1010, 261_000, 6),
    ("ST", "Goods despatched", 5010, 1300, 249_000, 4),
    ("PR", "Payroll", 6010, 1010, 93_000, 1),
    ("CB", "Rent", 6110, 1010, 20_000, 1),
    ("CB", "Loan interest", 7010, 1010, 3_000, 1),
    ("FA", "Depreciation", 6810, 1610, 10_000, 1),
]
EARLY_SALE = ("Invoiced before despatch", 1200, 4010, 168_000)
CAPITALISED = ("Repairs moved to machinery", 1600, 6210, 61_500)


def journal(seed: int = 7) -> pd.DataFrame:
    chance, entries = random.Random(seed), []
    for month in range(1, 13):
        days = [datetime.date(2025, month, n + 1) for n in range(calendar.monthrange(2025, month)[1])]
        working = [day for day in days if day.weekday() < 5 and 1 < day.day < 24]
        for source, text, debit, credit, amount, count in _MONTHLY:
            for _ in range(count):
                spread = chance.uniform(0.6, 1.4) if count > 1 else chance.uniform(0.97, 1.03)
                day = chance.choice(working) if count > 1 else working[-1]
                entries.append((day, source, "clerk", text, debit, credit, amount / count * spread))
    entries.append((datetime.date(2025, 8, 14), "GL", "director", "Advance", 1390, 1010, 45_000))
    entries += [(YEAR_END, "GL", "director", *each) for each in (EARLY_SALE, CAPITALISED)]
    lines = [
        (f"J{number:04}", day, source, poster, account, ACCOUNTS[account][0], text, Decimal(f"{signed:.2f}"))
        for number, (day, source, poster, text, debit, credit, amount) in enumerate(sorted(entries), 1)
        for account, signed in ((debit, amount), (credit, -amount))
    ]
    header = ["Entry", "Date", "Source", "User", "Account", "Account name", "Description", "Amount"]
    return pd.DataFrame(lines, columns=header)


def trial_balance(lines: pd.DataFrame) -> pd.DataFrame:
    moved = lines.groupby("Account")["Amount"].sum()
    opening = {number: prior if number < 4000 else 0 for number, (_, prior) in ACCOUNTS.items()}
    opening[3200] += sum(prior for number, (_, prior) in ACCOUNTS.items() if number >= 4000)
    rows = [(n, name, opening[n] + moved.get(n, 0), prior) for n, (name, prior) in ACCOUNTS.items()]
    return pd.DataFrame(rows, columns=["Account code", "Account name", "2025-12-31", "2024-12-31"])

"""A made-up year of double-entry books, with a few irregular entries planted in it."""

import numpy as np
import pandas as pd
from pandas.tseries.holiday import USFederalHolidayCalendar

# What a trading company books: debit, credit, description, usual amount, share of entries, poster, party.
_ROUTINE = pd.DataFrame(
    [
        ("1200 Trade receivables", "4000 Sales", "Sales invoice", 2400, 26, "sales.ledger", "Customer"),
        ("1000 Bank", "1200 Trade receivables", "Customer receipt", 2300, 22, "cashier", "Customer"),
        ("1400 Inventory", "2000 Trade payables", "Materials", 1500, 17, "purchase.ledger", "Vendor"),
        ("2000 Trade payables", "1000 Bank", "Payment run", 1500, 17, "cashier", "Vendor"),
        ("5000 Cost of sales", "1400 Inventory", "Goods issued", 2600, 8, "stores", ""),
        ("6100 Freight", "2000 Trade payables", "Carriage", 310, 4, "purchase.ledger", "Vendor"),
        ("6200 Repairs", "2000 Trade payables", "Plant maintenance", 620, 2, "purchase.ledger", "Vendor"),
        ("6300 Travel", "1000 Bank", "Expense claim", 140, 3, "cashier", ""),
        ("6000 Wages", "1000 Bank", "Weekly payroll", 9000, 1, "payroll", ""),
    ],
    columns=["debit", "credit", "Description", "amount", "share", "Posted by", "Party"],
)
_SOURCES = {
    "sales.ledger": "Sales",
    "purchase.ledger": "Purchases",
    "cashier": "Cash book",
    "stores": "Stock",
    "payroll": "Payroll",
    "finance.director": "Manual",
}
_SALES, _PAYMENT = ("1200 Trade receivables", "4000 Sales"), ("6200 Repairs", "1000 Bank")
# Accounts, description, amount, poster, party, month and day, and when it was entered (days later, hour).
_IRREGULAR = [
    (*_SALES, "Year-end sale per CFO", 185_000, "finance.director", "Customer 3", "12-31", 12, 22),
    (*_SALES[::-1], "Credit note", 185_000, "finance.director", "Customer 3", "13-09", 5, 9),
    ("1600 Plant", "6200 Repairs", "Reclass", 64_000, "finance.director", "", "12-30", 41, 21),
    ("9999 Suspense", "1000 Bank", "", 27_500, "cashier", "Vendor 908", "07-04", 0, 23),
    ("1400 Inventory", "4000 Sales", "To balance", 38_420.55, "stores", "", "09-30", 2, 18),
    *[
        (*_PAYMENT, "Consultancy", part, "cashier", "Vendor 907", "05-17", 0, 16)
        for part in (4950, 4900, 4975, 4880)
    ],
    *[
        (*_PAYMENT, "Roof repair", 18_342.17, "cashier", "Vendor 12", day, 0, 11)
        for day in ("03-11", "03-11", "04-08")
    ],
]


def generate_journal(entries: int = 3000, seed: int = 0, year: int = 2025) -> pd.DataFrame:
    """Two lines per entry, as an accounting system exports them, running to the middle of next January."""
    chance = np.random.default_rng(seed)
    count = entries - len(_IRREGULAR)
    routine = _ROUTINE.sample(count, replace=True, weights="share", random_state=seed).reset_index(drop=True)
    routine["amount"] = (routine["amount"] * chance.lognormal(0, 0.95, count)).round(2)
    number = pd.Series(1 + (chance.random(count) ** 2 * max(entries // 60, 20)).astype(int)).astype("str")
    routine["Party"] = (routine["Party"] + " " + number).where(routine["Party"] != "", "")
    workdays = pd.bdate_range(f"{year}-01-02", f"{year + 1}-01-15")
    workdays = workdays.difference(USFederalHolidayCalendar().holidays(workdays[0], workdays[-1]))
    routine["Date"] = workdays[chance.integers(len(workdays), size=count)]
    minutes = np.where(chance.random(count) < 0.01, 1260, 480) + chance.integers(0, 600, count)
    routine["Entered at"] = routine["Date"] + pd.to_timedelta(minutes, "min")

    planted = pd.DataFrame(_IRREGULAR, columns=[*_ROUTINE.columns.drop("share"), "day", "later", "hour"])
    planted["Date"] = pd.to_datetime(
        (f"{year}-" + planted["day"]).str.replace(f"{year}-13", f"{year + 1}-01")
    )
    planted["Entered at"] = planted["Date"] + pd.to_timedelta(planted["later"] * 24 + planted["hour"], "h")
    planted["Reference"] = [
        "INV-90417",
        "CN-0031",
        "",
        "",
        "",
        "C-101",
        "C-102",
        "C-103",
        "C-104",
        "R-7731",
        "R-7731",
        "R-7731A",
    ]
    routine["Reference"] = "D-" + pd.Series(chance.permutation(count) + 100_000).astype("str")
    books = pd.concat([routine, planted]).sort_values("Entered at", kind="stable", ignore_index=True)
    books["Entry"] = "JE-" + (books.index + 10_001 + 2 * (books.index > entries // 2)).astype("str")
    books["Source"] = books["Posted by"].map(_SOURCES)
    debits = books.assign(Account=books["debit"], Debit=books["amount"])
    credits = books.assign(Account=books["credit"], Credit=books["amount"])
    names = ["Entry", "Date", "Account", "Party", "Reference", "Description", "Debit", "Credit", "Posted by"]
    return pd.concat([debits, credits]).sort_index(kind="stable")[[*names, "Entered at", "Source"]]


def trial_balance(journal: pd.DataFrame) -> pd.DataFrame:
    """The balances that the journal leads to from nil."""
    closing = journal["Debit"].fillna(0).sub(journal["Credit"].fillna(0)).groupby(journal["Account"]).sum()
    return pd.DataFrame({"Opening balance": 0, "Closing balance": closing.round(2)}).reset_index()

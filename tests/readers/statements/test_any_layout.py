"""Accounts written in many layouts give their true figures or a question, and are never wrong in silence."""

import csv
import io
import random

import pytest

from finaudit.readers.questions import Unsettled
from scoring.statements.figures import compute_ratios
from tests.readers.saved import workbook

NAMES = {
    "revenue": ["Turnover", "Revenue", "Net sales", "Sales"],
    "cost_of_sales": ["Cost of sales", "Cost of goods sold"],
    "gross_profit": ["Gross profit"],
    "sga": ["Admin expenses", "Administrative expenses", "SG&A"],
    "ebit": ["Operating profit", "Income from operations", "Operating profit/(loss)"],
    "interest_expense": ["Interest payable", "Finance costs", "Interest expense"],
    "pretax_income": ["PBT", "Profit before taxation", "Income before income taxes"],
    "income_tax": ["Taxation", "Income tax expense", "Corporation tax"],
    "net_income": ["Profit after tax", "Net income", "Profit for the financial year"],
    "ppe": ["Tangible assets", "Property, plant and equipment"],
    "inventory": ["Stocks", "Inventories"],
    "receivables": ["Debtors", "Trade receivables", "Accounts receivable"],
    "cash": ["Cash at bank and in hand", "Cash and cash equivalents"],
    "payables": ["Trade creditors", "Accounts payable"],
    "retained_earnings": ["P&L reserve", "Retained earnings", "Profit and loss account"],
    "equity": ["Shareholders' funds", "Total equity", "Total capital and reserves"],
}
TRUE = [*NAMES, "current_assets", "current_liabilities", "total_assets", "total_liabilities"]
COMPANIES = ["Alder Ltd", "Studio 9", "Birch Income Fund", "Cole & Sons", "Dene Motors (1987) Limited"]


def year(rng):
    f = {"revenue": rng.randint(3000, 9000), "cost_of_sales": rng.randint(900, 2900)}
    f |= {n: rng.randint(110, 2500) for n in ("sga", "ppe", "inventory", "receivables", "cash", "payables")}
    f |= {n: rng.randint(11, 700) for n in ("interest_expense", "income_tax", "other", "loan", "goodwill")}
    f["gross_profit"] = f["revenue"] - f["cost_of_sales"]
    f["ebit"] = f["gross_profit"] - f["sga"]
    f["pretax_income"] = f["ebit"] - f["interest_expense"]
    f["net_income"] = f["pretax_income"] - f["income_tax"]
    f["fixed"] = f["ppe"] + f["goodwill"]
    f["current_assets"] = f["inventory"] + f["receivables"] + f["cash"]
    f["current_liabilities"] = f["payables"] + f["other"]
    f["total_assets"] = f["fixed"] + f["current_assets"]
    f["total_liabilities"] = f["current_liabilities"] + f["loan"]
    f["working"] = f["current_assets"] - f["current_liabilities"]
    f["employed"] = f["total_assets"] - f["current_liabilities"]
    f["equity"] = f["total_assets"] - f["total_liabilities"]
    return f | {"capital": 100, "retained_earnings": f["equity"] - 100}


def layout(rng):
    """The lines of the two statements, as label, figure and sign. A heading has no figure."""
    cost, owed = rng.choice([1, -1]), rng.choice([1, -1])

    def line(item, sign=1):
        return rng.choice(NAMES[item]), item, sign

    def section(heading, parts, total, sign=1):
        labels = ["", "Total", f"Total {heading.lower()}", "Together", None]
        closing = [] if (label := rng.choice(labels)) is None else [(label, total, sign)]
        return [(heading, None, 0), *parts, *closing]

    costs = ("cost_of_sales", "sga", "interest_expense", "income_tax")
    flows = [line(item, cost if item in costs else 1) for item in list(NAMES)[:9]]
    british = rng.random() < 0.5
    fixed = [("Intangible assets", "goodwill", 1), line("ppe")]
    balances = section("Fixed assets" if british else "Non-current assets", fixed, "fixed")
    balances += section(
        "Current assets", [*map(line, ("inventory", "receivables", "cash"))], "current_assets"
    )
    reserves = [("Called up share capital", "capital", 1), line("retained_earnings"), line("equity")]
    if british:
        return flows, [
            *balances,
            ("Creditors: amounts falling due within one year", "current_liabilities", owed),
            ("Net current assets", "working", 1),
            ("Total assets less current liabilities", "employed", 1),
            ("Creditors: amounts falling due after more than one year", "loan", owed),
            ("Net assets", "equity", 1),
            ("Capital and reserves", None, 0),
            *reserves,
        ]
    return flows, [
        *balances,
        ("Total assets", "total_assets", 1),
        *section("Current liabilities", [line("payables"), ("Accruals", "other", 1)], "current_liabilities"),
        ("Non-current liabilities", None, 0),
        ("Borrowings", "loan", 1),
        ("Total liabilities", "total_liabilities", 1),
        ("Equity", None, 0),
        *reserves,
    ]


def written(rng):
    """A file, and the truth by company and year."""
    kind = rng.choice(["csv", "one", "statement", "client", "client and statement", "year"])
    companies = rng.sample(COMPANIES, 3 if "client" in kind else 1)
    years = rng.choice([[2024, 2023], [2022, 2023, 2024]])
    truth = {(company, y): year(rng) for company in companies for y in years}
    style = rng.choice(["stored", "brackets", "continental"])
    firm = rng.choice([[], [["Hale & Co"]], [["Hale LLP, Chartered Accountants"]]])

    def number(value):
        if style == "stored" or (style == "brackets" and value > 0 and kind != "csv"):
            return value
        text = f"{abs(value):,}" if style == "brackets" else f"{abs(value):,}".replace(",", ".")
        return f"({text})" if value < 0 else text

    def sheet(company, lines, shown, top):
        extra = rng.choice([None, None, "Note", "Budget"])
        rows = [*top, [company], [rng.choice(["£'000", "In thousands of pounds"])], []]
        rows.append(
            ["", *([extra] if extra == "Note" else []), *shown, *([extra] if extra == "Budget" else [])]
        )
        for label, item, sign in lines:
            amounts = [number(sign * truth[company, y][item]) if item else None for y in shown]
            note = [rng.choice([None, 3, 7]) if item and label else None] * (extra == "Note")
            rows.append(
                [label, *note, *amounts, *[rng.randint(9, 999) if item else None] * (extra == "Budget")]
            )
        return rows

    sheets = {}
    for place, company in enumerate(companies):
        flows, balances = layout(rng)
        top = firm if len(companies) > 1 or "Acc" in str(firm) else []
        if kind == "year":
            sheets |= {str(y): sheet(company, flows + balances, [y], top) for y in years}
        elif "statement" in kind:
            sheets[f"P&L {place}"] = sheet(company, flows, years, top)
            sheets[f"Balance sheet {place}"] = sheet(company, balances, years, top)
        else:
            sheets[rng.choice([company, f"Sheet{place}"])] = sheet(company, flows + balances, years, top)
    if kind != "csv":
        return workbook(**sheets), truth
    text = io.StringIO()
    csv.writer(text, delimiter=rng.choice(",;\t")).writerows(*sheets.values())
    return text.getvalue(), truth


def misreadings(load, seed):
    """None for a question."""
    content, truth = written(random.Random(seed))
    try:
        dataset = load(content).dataset
    except Unsettled:
        return None
    read = compute_ratios(dataset, TRUE).set_index([dataset.keys, dataset.period_end.dt.year])
    assert (sorted(read.index), dataset.unit) == (sorted(truth), 1000)
    return {
        (*observation, item): (value, truth[observation][item])
        for observation, figures in read.iterrows()
        for item, value in figures.items()
        # British balance sheets do not show trade creditors.
        if value != truth[observation][item] and (value == value or item != "payables")
    }


@pytest.mark.parametrize("first", range(0, 20, 10))
def test_each_reading_is_the_truth_and_few_are_questions(load, first):
    results = {seed: misreadings(load, seed) for seed in range(first, first + 10)}
    assert {seed: wrong for seed, wrong in results.items() if wrong} == {}
    assert list(results.values()).count(None) <= 1

import subprocess
import sys

import pytest

from scoring.statements.industries import industry_of
from scoring.statements.items import ITEMS, item_named, recognise


@pytest.mark.parametrize(
    ("name", "item"),
    [
        (" TOTAL  assets ", "total_assets"),
        ("Total assets (€m)", "total_assets"),
        ("Total Current Liabilities", "current_liabilities"),
        ("Net income (loss)", "net_income"),
        ("Shareholders’ equity", "equity"),
        ("Property, plant & equipment, net", "ppe"),
        ("SG&A", "sga"),
        ("Total liabilities & stockholders' equity", "liabilities_and_equity"),
        ("Net cash provided by (used in) operating activities", "operating_cash_flow"),
        ("saleq", "revenue"),
        ("oancf", "operating_cash_flow"),
        ("us-gaap:AssetsCurrent", "current_assets"),
        ("ifrs-full_ProfitLoss", "net_income"),
        ("Revenue (1)", "revenue"),
        ("Total assets [a]", "total_assets"),
        ("Net income²", "net_income"),
        ("III. Gross profit", "gross_profit"),
        ("(a) Inventories", "inventory"),
        ("2. Less: Cost of sales", "cost_of_sales"),
        ("Net (loss) income", "net_income"),
        ("Creditors < 1 year", "current_liabilities"),
        ("Creditors >1 year", "long_term_creditors"),
        ("Creditors: amounts falling due after more than one year", "long_term_creditors"),
        ("Creditors - due in less than 12 months", "current_liabilities"),
        ("Bank loans (over one year)", "long_term_debt"),
        ("Admin expenses", "sga"),
        ("Administration costs", "sga"),
        ("Interest payable", "interest_expense"),
        ("PBT", "pretax_income"),
        ("(Loss)/profit on ordinary activities before taxation", "pretax_income"),
        ("Tax on profit/(loss)", "income_tax"),
        ("P & L Reserve", "retained_earnings"),
        ("Capital & Reserves", "equity"),
        ("Net assets/(liabilities)", "equity"),
        ("Net current liabilities", "net_current_liabilities"),
        ("Total for Cost of Sales", "cost_of_sales"),
        ("4000 - Sales", "revenue"),
        ("2024 - Sales", None),
        ("Sales tax", None),
        ("Interest receivable", None),
        ("Bank loans", None),
        ("Net loss", "net_loss"),
        ("Net loss per share", None),
        ("Revenue (2023)", None),
        ("Revenue less cost of sales", None),
        ("Revenue (prior year)", None),
        ("Revenue %", None),
        ("Other current assets", None),
        ("Net income / total assets", None),
        ("Income", None),
    ],
)
def test_names_are_recognised_and_look_alikes_are_not(name, item):
    assert item_named(name) == item


def test_no_name_is_claimed_by_two_items():
    for item in ITEMS.values():
        names = (item.name, item.label, *item.everyday, *item.compustat, *item.us_gaap, *item.ifrs)
        assert {name: item_named(name) for name in names} == dict.fromkeys(names, item.name)


def test_column_order_does_not_decide_between_two_claims():
    columns = ["Net Sales", "Total Revenue"]
    assert recognise(columns) == recognise(columns[::-1]) == {"revenue": "Total Revenue"}


def test_a_name_without_a_footnote_wins_over_its_repeat():
    assert recognise(["Revenue (2)", "Revenue"]) == {"revenue": "Revenue"}


def test_short_mnemonic_needs_company():
    assert recognise(["re", "subject"]) == {}
    assert recognise(["RE", "AT"]) == {"total_assets": "AT", "retained_earnings": "RE"}


def test_declarations_load_without_numpy():
    code = "import sys, scoring.concerns.signs, scoring.statements.industries; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("value", "industry"),
    [("3711", "Vehicles and aircraft"), ("0100", "Agriculture, forestry and fishing"), ("9995", "9995")],
)
def test_sic_codes_name_their_industry(value, industry):
    assert industry_of(value) == industry

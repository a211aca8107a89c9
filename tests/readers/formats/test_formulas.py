"""Formulas whose saved results are 0 or missing are worked out, or left blank, and never stored as 0."""

import io

import pytest
import xlsxwriter

from scoring.statements.figures import compute_ratios
from tests.readers.saved import workbook
from tests.readers.views import items, notes


def statement(total):
    return [
        ["Account", 2026, 2025],
        ["Income"],
        ["Goods", 700, 600],
        ["Services", 300, 300],
        ["Total income", *total("=SUM(B3:B4)")],
        ["Cost of sales"],
        ["Purchases", 600, 500],
        ["Total cost of sales", *total("=B7")],
        ["Gross profit", *total("=B5-B8")],
        ["Operating expenses"],
        ["Rent", 700, 100],
        ["Total operating expenses", *total("=SUM(B11:B11)")],
        ["Net profit", *total("=B9-B12")],
    ]


def formulas(formula):
    return formula, formula.replace("B", "C")


def saved_as_zero(rows):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        saved_as_zero(statement(formulas)),
        workbook(Accounts=statement(formulas)),
        saved_as_zero(statement(lambda formula: ["=NOSUCH(B3)"] * 2)),
        workbook(Accounts=statement(lambda formula: [0, 0])),
    ],
    ids=["zero", "missing", "unknown function", "pasted as values"],
)
def test_totals_are_worked_out(load, content):
    found = items(load(content))
    assert (found["revenue"], found["gross_profit"], found["net_income"]) == (
        [1000, 900],
        [400, 400],
        [-300, 300],
    )


def test_formulas_in_a_list_of_clients(load):
    rows = [
        ["Client", "Sales", "Cost of sales", "Gross profit"],
        ["A", 9, 5, "=B2-C2"],
        ["B", 7, 7, "=B3-C3"],
    ]
    result = load(saved_as_zero([*rows, ["C", 8, 1, "=NOSUCH(B4)"]]))
    assert items(result)["gross_profit"] == [4, 0, None]
    assert "failed for 1, the first in row 4" in notes(result)


def test_profit_that_is_truly_nil_stays(load):
    result = load(
        ",2024,2023\nRevenue,50,40\nCOGS,50,30\nGross profit,0,10\nNet income,0,5\nTotal assets,9,8\n"
    )
    assert items(result)["net_income"] == [0, 5]


def test_columns_of_totals_pasted_as_zero_are_derived(load):
    result = load("Client,Sales,COGS,Gross profit,Net profit\nA,100,60,0,0\nB,200,90,0,0\n")
    assert items(result)["net_income"] == [None, None]
    assert compute_ratios(result.dataset)["gross_margin"].tolist() == [0.4, 0.55]

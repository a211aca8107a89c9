import pytest

from finaudit.readers.observations.mapping import Layout
from finaudit.readers.report import RemarkKind, RowErrors
from tests.readers.views import figures, keys, rows_of

STATEMENT = """Acme Ltd
Balance sheet
In thousands of EUR

,Note,2024,2023
Assets,,,
Cash,4,2000,45000
Other,,10.5,-
Total assets,,"2,010.5","45,000"
Liabilities,,,
Other,7,5,tbc
Total liabilities,,5,6
"""


def test_statement_with_line_items_down_and_periods_across(load):
    result = load(STATEMENT)
    assert (keys(result), result.period_labels.tolist()) == (["Acme Ltd"] * 2, ["2024", "2023"])
    assert figures(result) == {
        "Cash": [2000, 45000],
        "Other": [10.5, 0],
        "Total assets": [2010.5, 45000],
        "Other (2)": [5, None],
        "Total liabilities": [5, 6],
    }
    assert (result.dataset.unit, result.dataset.currency) == (1e3, "EUR")
    assert result.dataset.items["total_assets"] == "Total assets"
    assert rows_of(result, RemarkKind.STRAY) == [11]


def test_statement_of_one_period(load):
    result = load("Acme Ltd,\n,2024\nIncome,\nRevenue,1000.5\nNet income,20\n")
    assert (keys(result), figures(result)) == (["Acme Ltd"], {"Revenue": [1000.5], "Net income": [20]})


@pytest.mark.parametrize(
    ("header", "months"),
    [
        (',Three months ended,\n,"Sep 30, 2024","Sep 30, 2023"', [3, 3]),
        (',Nine months ended,\n,"September 30,",\n,2024,2023', [9, 9]),
        (',Three months ended,Nine months ended\n,"Sep 30, 2024","Sep 30, 2024"', [3, 9]),
    ],
)
def test_length_of_a_period_may_stand_above_its_date(load, header, months):
    result = load(f"{header}\nRevenue,1.5,2\nNet income,1,2\n")
    assert (result.dataset.period_months.tolist(), result.period_labels[0]) == (months, "2024-09-30")
    assert keys(result) == ["client"] * 2


def test_unit_beside_each_period_and_a_column_of_changes(load):
    result = load("Item,FY2024 ($m),FY2023 ($m),% change\nRevenue,100,50,100%\nNet income,10,5,100%\n")
    assert (figures(result), result.dataset.unit) == ({"Revenue": [100, 50], "Net income": [10, 5]}, 1e6)


def test_companies_are_not_run_together_whatever_their_column_is_called(load):
    result = load("Mandant,Item,2024\nA,Revenue,1\nA,Cash,3\nB,Revenue,5\nB,Cash,7\n")
    assert (keys(result), figures(result)) == (["A", "B"], {"Revenue": [1, 5], "Cash": [3, 7]})


def test_statements_of_several_companies(load):
    result = load("Company,Item,FY23,FY24\nA,Revenue,1,2\n,Net income,3,4\nB,Revenue,5,6\n,Net income,7,8\n")
    assert keys(result) == ["A", "B", "A", "B"]
    assert figures(result) == {"Revenue": [1, 5, 2, 6], "Net income": [3, 7, 4, 8]}


def test_one_figure_with_entities_down_and_periods_across(load):
    result = load("Company,2023,2024\nA,1,2\nB,3,4\n")
    assert (keys(result), figures(result)) == (["A", "B", "A", "B"], {"Amount": [1, 3, 2, 4]})


def test_one_row_per_line_item(load):
    result = load(
        "Amount,Line item,Section,year,company,Industry\n"
        "10,Revenue,P&L,2024,007,Retail\n20,Total assets,BS,2024,007,Retail\n30,revenue ,P&L,2024,7,Mining\n"
    )
    assert (result.mapping.layout, keys(result)) == (Layout.LINE_ITEMS, ["007", "7"])
    assert figures(result) == {
        "Industry": ["Retail", "Mining"],
        "Revenue": [10, 30],
        "Total assets": [20, None],
    }


def test_repeated_line_item_is_refused(load):
    with pytest.raises(RowErrors, match='Row 4 repeats the line item "Revenue" for "A", "2024" of row 2'):
        load("id,year,item,value\nA,2024,Revenue,1\nA,2024,Cash,2\nA,2024,Revenue,3\n")


def test_account_numbers_are_no_periods(load):
    assert list(figures(load("company,1000,2000,4000,40010\nA,1,2,3,4.5\n"))) == [
        "1000",
        "2000",
        "4000",
        "40010",
    ]

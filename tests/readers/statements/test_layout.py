"""Statements as accountants lay them out give the line items of a plain table."""

import pytest

from finaudit.readers.files import open_table
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, Layout, MappedColumn
from finaudit.readers.observations.proposal import propose
from finaudit.readers.questions import Unsettled
from finaudit.readers.report import Fact, RemarkKind
from scoring.errors import DataError
from tests.readers.views import items, keys

BALANCES = [["Current assets", 40, 35], ["Total assets", 100, 90], ["Current liabilities", 20, 18]]
FLOWS = [["Revenue", 200, 180], ["Cost of sales", 150, 140], ["Net income", 5, 3]]


def test_movements_in_a_cash_flow_statement_are_not_balances(load):
    result = load(
        ",2024,2023\nCash flows from operating activities,,\nAccounts receivable,4,7\n"
        "Net cash from operating activities,10,11\nAccounts receivable,20,24\n"
    )
    assert items(result) == {"receivables": [20, 24], "operating_cash_flow": [10, 11]}


def test_heading_says_whether_a_line_is_current(load):
    result = load(
        ",2024,2023\nNon-current assets,,\nTrade and other receivables,1,2\nCurrent assets,,\n"
        "Trade and other receivables,3,4\nCurrent liabilities,,\nBorrowings,5,6\n"
        "Non-current liabilities,,\nBorrowings,7,8\n"
    )
    found = items(result)
    assert (found["receivables"], found["short_term_debt"], found["long_term_debt"]) == (
        [3, 4],
        [5, 6],
        [7, 8],
    )


@pytest.mark.parametrize("label", ["", "Total"])
def test_total_without_a_name_takes_its_heading_if_it_adds_up(load, label):
    statement = ",2024,2023\nCurrent assets,,\nStocks,10,9\nDebtors,30,26\n{},{},35\n"
    assert items(load(statement.format(label, 40)))["current_assets"] == [40, 35]
    missed = load(statement.format(label, 75))
    assert "current_assets" not in items(missed) or not all(check.holds for check in missed.report.checks)


def test_labels_indented_into_the_next_column(load):
    result = load(",,2024,2023\n,Cash,1,2\nTotal current assets,,3,4\nTotal assets,,5,6\n")
    assert items(result) == {"cash": [1, 2], "current_assets": [3, 4], "total_assets": [5, 6]}


def test_creditors_in_brackets_are_amounts_owed(load):
    result = load(
        ",2024,2023\nCurrent assets,40,35\nCreditors: amounts falling due within one year,(20),(18)\n"
    )
    assert items(result)["current_liabilities"] == [20, 18]
    table = load("company,Current assets,Current liabilities\nA,40,-20\nB,35,18\n")
    assert items(table)["current_liabilities"] == [-20, 18]


@pytest.mark.parametrize("top", ["{},,,\n,Note,2024,2023\n", "{},Note,2024,2023\n"])
def test_companies_one_below_another(load, top):
    block = top + "Revenue,2,{},2\nCash,3,3,4\nNet income,,5,6\n"
    result = load(block.format("Acme Ltd", 1) + block.format("Beta Ltd", 9))
    assert (keys(result), items(result)["revenue"]) == (["Acme Ltd", "Beta Ltd"] * 2, [1, 9, 2, 2])


def test_second_table_with_other_periods_is_refused(load):
    with pytest.raises(DataError, match='Row 4 starts another table with the periods "2023", "2024"'):
        load(",2024,2023\nRevenue,1,2\nNet income,3,4\n,2023,2024\nTotal assets,5,6\n")


@pytest.mark.parametrize(
    "header",
    [
        "Company,Revenue 2023,Revenue 2024,Net income 2023,Net income 2024",
        "Company,2023 Revenue,2024 Revenue,2023 Net income,2024 Net income",
        "Company,Revenue,,Net income,\n,2023,2024,2023,2024",
    ],
)
def test_line_items_and_years_both_across(load, header):
    result = load(f"{header}\nA,1,2,3,4\nB,5,6,7,8\n")
    assert (keys(result), result.period_labels.tolist()) == (list("ABAB"), ["2023", "2023", "2024", "2024"])
    assert items(result) == {"revenue": [1, 5, 2, 6], "net_income": [3, 7, 4, 8]}


def test_years_across_beside_an_outcome_stay_one_observation(load):
    result = load("company,sales_2023,sales_2024,cash_2023,cash_2024,failed\nA,1,2,3,4,1\nB,5,6,7,8,0\n")
    assert (result.mapping.layout, keys(result)) == (Layout.OBSERVATIONS, ["A", "B"])


def test_group_and_company_side_by_side(load):
    result = load(
        ",Group,,Company,\n,2024,2023,2024,2023\nAssets,,,,\nCash,1,2,3,4\n"
        "Total assets,5,6,7,8\nRevenue,9,9,9,9\n"
    )
    assert (keys(result), items(result)["cash"]) == (["Group", "Group", "Company", "Company"], [1, 2, 3, 4])


def test_companies_across_unless_the_lines_are_the_key(load, save):
    text = "FY2024,,\nItem,Acme,Beta\nRevenue,1,2\nCash,3,4\nTotal assets,5,6\n"
    result = load(text)
    assert (keys(result), items(result)["cash"], result.period_labels[0]) == (
        ["Acme", "Beta"],
        [3, 4],
        "2024",
    )
    chosen = ColumnMapping((MappedColumn("Item", ColumnRole.KEY),))
    assert propose(open_table(save(text)), chosen).layout == Layout.OBSERVATIONS


def test_excel_dates_that_lost_their_format_head_periods(load):
    result = load("Item,45291,45657\nRevenue,1.5,2\nNet income,4,5\n")
    assert (result.period_labels.tolist(), items(result)["revenue"]) == (
        ["2023-12-31", "2024-12-31"],
        [1.5, 2],
    )


def test_tickers_that_are_mnemonics_stay_keys(load):
    assert keys(load("Ticker,Sales,Cash\nACT,1,2\nAT,3,4\nNI,5,6\n")) == ["ACT", "AT", "NI"]


def test_months_take_the_year_of_the_title(load):
    result = load("Management accounts 2024,,,\n,Jan,Feb,Total\nRevenue,1,2,3\nNet income,4,5,9\n")
    assert (result.period_labels.tolist(), items(result)["revenue"]) == (["2024-01", "2024-02"], [1, 2])


def test_two_row_header_names_a_line_item_together(load):
    result = load("Company,Assets,,Liabilities,\n,Current,Total,Current,Total\nA,4,10,2,6\nB,5,11,3,7\n")
    assert (items(result)["total_assets"], items(result)["total_liabilities"]) == ([10, 11], [6, 7])


@pytest.mark.parametrize(
    "text",
    [
        ",2024,,2023,\nCash,1,,2,\nTotal assets,,3,,4\n",
        ",,2024,,2023\nCash,1,,2,\nTotal assets,,3,,4\n",
        ",2024,,2023,\nCash,1,,2,\nTotal assets,$,3,$,4\n",
    ],
)
def test_amounts_in_inner_and_outer_columns(load, text):
    assert items(load(text)) == {"cash": [1, 2], "total_assets": [3, 4]}


def test_total_of_a_section_wins_over_one_of_its_lines(load):
    result = load(",2024,2023\nRevenue,,\nSales,15,13\nServices,5,5\nTotal income,20,18\nNet income,1,2\n")
    assert items(result)["revenue"] == [20, 18]


def test_period_may_stand_only_in_the_title(load):
    title = "Acme Ltd\nAccounts as at 30 June 2024\n"
    one = load(f"{title}Item,Amount\nCash,1\nOther,2\nTotal assets,3\nOther,4\nRevenue,5\n")
    assert (keys(one), one.period_labels.tolist(), items(one)["revenue"]) == (
        ["Acme Ltd"],
        ["2024-06-30"],
        [5],
    )
    two = load(f"{title}Item,Current year,Prior year\nCash,1,2\nTotal assets,3,4\nRevenue,5,6\n")
    assert (two.period_labels.tolist(), items(two)["revenue"]) == (["2024-06-30", "2023-06-30"], [5, 6])


def test_restated_year_beside_the_original_is_a_question(load):
    text = ",2023 restated,2023\nRevenue,1,2\nCash,3,4\n"
    with pytest.raises(Unsettled, match='The period "2023" heads more than one column'):
        load(text)
    assert items(load(text, {"column_for_2023": ["2023 restated"]}))["revenue"] == [1]


def test_column_like_a_period_under_another_header_is_a_question(load):
    text = ",2024,2023,{}\nRevenue,200,180,170\nCash,30,40,35\nTotal assets,90,80,70\n"
    with pytest.raises(Unsettled, match='"2O22" holds amounts like those of the periods'):
        load(text.format("2O22"))
    assert load(text.format("2O22"), {"column_2o22": ["2022"]}).period_labels.tolist()[-1] == "2022"
    assert [finding.column for finding in load(text.format("Budget")).report.of(RemarkKind.UNUSED)] == [
        "Budget"
    ]


@pytest.mark.parametrize(
    ("title", "unit"), [("£'000", 1000), ("£000", 1000), ("$m", 1e6), ("Whole pounds", 1)]
)
def test_unit_in_the_corner(load, title, unit):
    result = load(f"Acme Ltd,,\n{title},2024,2023\nRevenue,1,2\nCash,3,4\n")
    assert (result.dataset.unit, keys(result)) == (unit, ["Acme Ltd"] * 2)


def test_proof_says_what_was_read_and_which_totals_hold(load):
    text = ",2024,2023\nCurrent assets,,\nStocks,110,90\nDebtors,330,260\nTotal current assets,{},350\n,7,9\n"
    report = load("Year ended 31 March 2024\n" + text.format(440)).report
    assert Fact("Periods", "31 Mar 2023, 31 Mar 2024; 12 months each") in report.facts
    assert ([check.holds for check in report.checks], report.of(RemarkKind.UNUSED)[0].row) == ([True], 7)
    report = load(text.format(470)).report
    assert [check.holds for check in report.checks] == [False]
    assert "its lines come to 440" in report.of(RemarkKind.TOTAL_MISMATCH)[0].message


@pytest.mark.parametrize("mark", ",.")
def test_totals_show_which_mark_groups_thousands(load, mark):
    text = "Client;Sales;Cost of sales;Gross profit\nA;1_250;(900);350\nB;2_400;(1_700);700\n"
    assert items(load(text.replace("_", mark)))["revenue"] == [1250, 2400]


@pytest.mark.parametrize(
    ("header", "months"),
    [("Mar-22,Mar-23,Mar-24", 12), ("Mar-24,Jun-24,Sep-24", 3), ("Mar-24,Apr-24,May-24", 1)],
)
def test_months_that_lie_apart_end_longer_periods(load, header, months):
    result = load(f"Item,{header}\nSales,1,2,3\nCash,4,5,6\n")
    assert result.dataset.period_months.tolist() == [months] * 3


def test_company_on_a_row_above_its_years(load):
    result = load("Company,Year,Cash\nAcme,,\n,2023,1\n,2024,2\nBeta,,\n,2024,3\n")
    assert (keys(result), items(result)["cash"]) == (["Acme", "Acme", "Beta"], [1, 2, 3])


@pytest.mark.parametrize(
    ("parts", "labels"), [("Q1 Q2", ["2024 Q1", "2024 Q2"]), ("4 5", ["2024-04", "2024-05"])]
)
def test_column_called_period_divides_the_years(load, parts, labels):
    rows = "".join(f"A,2024,{part},7\n" for part in parts.split())
    assert load(f"Company,Year,Period,Cash\n{rows}").period_labels.tolist() == labels


def test_year_over_two_columns_of_pounds(load):
    result = load(
        ",Notes,2024,,2023,\n,,£,£,£,£\nCURRENT ASSETS,,,,,\nStocks,,420,,390,\nDebtors,5,315,,280,\n"
        ",,735,,670,\nCREDITORS,,,,,\nAmounts falling due within one year,6,298,,271,\n"
        "NET CURRENT ASSETS,,,437,,399\nTotal,,,2205,,2010\n"
    )
    assert (items(result)["current_assets"], items(result)["current_liabilities"]) == ([735, 670], [298, 271])


def test_foot_of_a_british_balance_sheet(load):
    result = load(
        "Balance sheet as at 31 March 2024\n,2024,2023\nTotal assets less current liabilities,7107,6233\n"
        "Creditors due after one year,(2000),(2500)\nNet assets,5107,3733\nCapital and reserves,,\n"
        "Share capital,100,100\nOther reserves,5007,3633\n,5107,3733\n"
    )
    assert (items(result)["long_term_creditors"], result.mapping.year_end) == ([2000, 2500], 3)
    assert not result.report.of(RemarkKind.UNUSED)


@pytest.mark.parametrize(
    ("header", "revenue"),
    [
        ("Actual 2025,Budget 2025,Variance,Actual 2024", [200, 180]),
        ("2025 Unaudited,2025 Forecast,Diff,2024 Audited", [200, 180]),
        ("Actual,Budget,Variance,Prior year", [200, 180]),
        ("Actual 2025,Budget 2025,Variance,Budget 2026", [200]),
    ],
)
def test_actual_and_budget_are_no_companies(load, header, revenue):
    lines = "".join(f"{name},{now},{now + 7},-7,{before}\n" for name, now, before in FLOWS)
    result = load(f"Acme Ltd\nYear ended 31 December 2025\n,{header}\n{lines}")
    assert (set(keys(result)), items(result)["revenue"]) == ({"Acme Ltd"}, revenue)
    assert len(result.report.of(RemarkKind.UNUSED)) == 4 - len(revenue)


def test_under_a_pound_sign_the_comma_groups_thousands(load):
    text = ',2025,2024\n,{0},{0}\nTurnover,"820,400","760,100"\nTotal assets,"425,000","380,000"\n'
    assert items(load(text.format("£")))["revenue"] == [820_400, 760_100]
    with pytest.raises(Unsettled, match="decimal mark"):
        load(text.format("€"))


@pytest.mark.parametrize(
    ("header", "cells", "revenue"),
    [
        ("CY,PY", "{now},{before}", [200, 180]),
        ("Month,Year to date", "{now},9{before}", [200]),
        ("Underlying,One-off,Total 2025,Total 2024", "{now},0,{now},{before}", [200, 180]),
    ],
)
def test_line_items_and_states_are_never_entities(load, header, cells, revenue):
    lines = "".join(f"{name},{cells.format(now=now, before=before)}\n" for name, now, before in FLOWS)
    result = load(f"Acme Ltd\nAccounts for March 2025\n,{header}\n{lines}")
    assert (set(keys(result)), items(result)["revenue"]) == ({"Acme Ltd"}, revenue)

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fuzz.samples import PROFIT_AND_LOSS
from finaudit.portfolios.data.tables import portfolio_table
from finaudit.readers.files import open_table
from scoring.errors import DataError
from scoring.statements.checks import check_statements
from tests.portfolios.loading import import_frame
from tests.readers.views import by_item, items, observations

COMPANY = "Sandbox Company_US_2"


def test_balance_sheet_gives_its_reference_values_and_no_income(shared_data):
    found = observations(shared_data / "quickbooks" / "balance_sheet.csv")
    rows = by_item(found)
    december = rows.loc[COMPANY, "2023-12-31"]
    assert december[["total_assets", "total_liabilities", "equity"]].tolist() == [
        1486907.73,
        32958.04,
        1453949.69,
    ]
    assert rows.loc[COMPANY, "2023-01-31"]["retained_earnings"] == 633015.37
    assert "net_income" not in rows
    assert check_statements(found.dataset) == []


def test_profit_and_loss_has_the_keys_and_periods_of_the_balance_sheet(shared_data):
    rows = by_item(observations(shared_data / "quickbooks" / "profit_and_loss_by_month.xlsx"))
    assert rows.loc[COMPANY, "2023-01-31"][["revenue", "net_income", "months"]].tolist() == [
        16633.41,
        3809.89,
        1,
    ]
    assert rows.index.equals(by_item(observations(shared_data / "quickbooks" / "balance_sheet.csv")).index)


def test_one_column_takes_its_period_from_the_heading_and_ebit_is_restated(tmp_path):
    (tmp_path / "export.csv").write_text(PROFIT_AND_LOSS)
    row = by_item(observations(tmp_path / "export.csv")).loc["Example Gardens", "2024-12-31"]
    assert row[["months", "revenue", "interest_expense", "depreciation", "ebit"]].tolist() == [
        12,
        1000,
        50,
        100,
        300,
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("January - December 2024", "All Dates", "names no period"), ("600.00", "6OO", "Row 15.*6OO")],
)
def test_a_report_that_cannot_be_read_is_refused(tmp_path, old, new, message):
    (tmp_path / "export.csv").write_text(PROFIT_AND_LOSS.replace(old, new))
    with pytest.raises(DataError, match=message):
        observations(tmp_path / "export.csv")


def test_desktop_export_is_indented_by_columns_and_keyed_by_its_file(tmp_path):
    lines = [
        ',,,"Dec 31, 24"',
        "ASSETS,,,",
        ",Current Assets,,",
        ",,Checking,70.00",
        ",,Total Checking/Savings,70.00",
        ",,Inventory Asset,30.00",
        ",Total Current Assets,,100.00",
        "TOTAL ASSETS,,,100.00",
        "LIABILITIES & EQUITY,,,",
        ",Equity,,",
        ",,Net Income,100.00",
        ",Total Equity,,100.00",
        "TOTAL LIABILITIES & EQUITY,,,100.00",
    ]
    (tmp_path / "Example.csv").write_text("\n".join(lines))
    row = by_item(observations(tmp_path / "Example.csv")).loc["Example", "2024-12-31"]
    assert row[["cash", "inventory", "total_liabilities", "retained_earnings"]].tolist() == [70, 30, 0, 100]


def test_a_remark_below_the_heading_is_not_the_company(tmp_path):
    (tmp_path / "export.csv").write_text(PROFIT_AND_LOSS.replace("2024\n", "2024\nDraft for review\n"))
    assert observations(tmp_path / "export.csv").dataset.keys.tolist() == ["Example Gardens"]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(-(10**11), 10**11), min_size=2, max_size=2))
def test_any_amounts_are_read_to_the_cent_and_blank_is_nil(tmp_path_factory, cents):
    cells = ",".join(f'"{amount / 100:,.2f}"' if amount else "" for amount in cents)
    lines = ["Profit and Loss", "Example", "", "Distribution account,January 2024,February 2024", "Income,,"]
    lines += [f"{name},{cells}" for name in ("Sales", "Total for Income", "Net Income")]
    path = tmp_path_factory.mktemp("report") / "export.csv"
    path.write_text("\n".join([*lines[:5], "Fees,1.00,1.00", *lines[5:]]))
    assert by_item(observations(path))["revenue"].tolist() == [amount / 100 for amount in cents]


def test_both_reports_merge_in_a_portfolio_and_give_a_year_of_income(shared_data, portfolio, auditor):
    for name in ("balance_sheet.csv", "profit_and_loss_by_month.xlsx"):
        table = open_table(shared_data / "quickbooks" / name)
        frame = pd.DataFrame([line for _, line in table.lines()], columns=table.names)
        import_frame(user=auditor, portfolio=portfolio, frame=frame, name=name, mapping=table.mapping)
        portfolio.refresh_from_db()
    returns = portfolio_table(portfolio).ratios["return_on_assets"]
    assert returns.notna().tolist() == [False] * 11 + [True] * 25
    # The year's income is the rise in equity over the opening retained earnings.
    assert returns[11] == pytest.approx((1453949.69 - 629205.48) / 1486907.73)


def test_section_under_another_name_is_found_or_blank_and_never_nil(load):
    text = (
        "Acme,\nBalance Sheet,\nAs of 31 December 2025,\n,Total\nAssets,\nCurrent Assets,\nChequing,500\n"
        "Total Cash and Cash Equivalents,500\nOwed by customers,300\nTotal Current Assets,800\n"
        "Total for Assets,800\nTotal Equity,800\nTotal Liabilities and Equity,800\n"
    )
    found = items(load(text))
    assert (found["cash"], found["ppe"], found["total_liabilities"]) == ([500], [0], [0])
    assert not {"receivables", "inventory"} & found.keys()

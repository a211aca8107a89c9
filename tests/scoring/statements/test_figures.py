import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from scoring.statements.catalogue import MEASURES
from scoring.statements.figures import Figures, compute_ratios
from scoring.statements.periods import Timeline
from scoring.statements.working import workings
from tests.scoring.statements.tables import statements, three_years

NAN = np.nan


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("current_ratio", 500 / 260),
        ("quick_ratio", 370 / 260),
        ("debt_to_equity", 700 / 550),
        ("gross_margin", 0.35),
        ("return_on_assets", 0.08),
        ("receivable_days", 43.8),
        ("inventory_days", 36.5),
        ("accruals_to_assets", 0.04),
        ("ebitda_to_liabilities", 250 / 700),
        ("market_to_book", 1400 / 550),
        ("revenue_growth", 0.25),
    ],
)
def test_ratios_match_hand_calculations(name, expected):
    assert compute_ratios(three_years())[name][2] == pytest.approx(expected)


def test_last_year_is_a_year_earlier_and_not_the_row_before():
    ends = ["2024-12-31", "2021-12-31", "2022-12-31", "2023-12-31"]
    assert Timeline(statements(ends, keys=list("AAAB"))).earlier().tolist() == [-1, -1, 1, -1]


def test_years_of_52_and_53_weeks_follow_each_other():
    assert Timeline(statements(["2022-01-29", "2023-01-28", "2024-02-03"])).earlier().tolist() == [-1, 0, 1]


def test_a_quarter_is_not_last_year_for_a_year():
    assert Timeline(statements(["2023-12-31", "2024-12-31"], months=[3, 12])).earlier().tolist() == [-1, -1]


@pytest.mark.parametrize("months", [3, 0])
def test_quarters_use_the_trailing_twelve_months(months):
    ends = pd.date_range("2023-03-31", periods=8, freq="QE")
    ratios = compute_ratios(statements(ends, months=months, revenue=range(1, 9), total_assets=10))
    assert_allclose(ratios["asset_turnover"], [NAN, NAN, NAN, 1.0, 1.4, 1.8, 2.2, 2.6])
    assert_allclose(ratios["revenue_growth"], [NAN] * 7 + [1.6])


def test_a_missing_month_blanks_the_year_that_holds_it():
    ends = pd.date_range("2023-01-31", periods=25, freq="ME").delete(12)
    revenue = Figures(statements(ends, months=1, revenue=1))["revenue"]
    assert_allclose(revenue, [NAN] * 11 + [12] + [NAN] * 11 + [12])


def test_nine_months_are_never_taken_for_a_year():
    dataset = statements(["2023-12-31", "2024-09-30"], months=[12, 9], revenue=[12, 9])
    assert_allclose(Figures(dataset)["revenue"], [12, NAN])


def test_derivation_fills_blanks_and_replaces_nothing():
    dataset = statements(
        ["2023-12-31", "2024-12-31"], total_assets=100, equity=30, total_liabilities=[65, NAN]
    )
    assert Figures(dataset)["total_liabilities"].tolist() == [65, 70]


def test_costs_in_brackets_give_the_same_ratios():
    bracketed = three_years(cost_of_sales=[-850, -960, -1300], depreciation=[-90, -100, -100])
    pd.testing.assert_frame_equal(compute_ratios(bracketed), compute_ratios(three_years()))


@pytest.mark.parametrize(("interest", "tax", "ebit"), [(10, 20, 100), (-10, -20, 100), (10, -20, 60)])
def test_tax_takes_its_sign_from_the_other_expenses(interest, tax, ebit):
    dataset = statements(["2024-12-31"], net_income=70, interest_expense=interest, income_tax=tax)
    assert Figures(dataset)["ebit"][0] == ebit


def test_a_loss_over_negative_equity_is_no_return():
    dataset = statements(["2024-12-31"], net_income=-10, equity=-20)
    assert np.isnan(Figures(dataset)["return_on_equity"][0])


amounts = st.lists(st.sampled_from([NAN, 0, -5, 1e-3, 7, 1e12]), min_size=3, max_size=3)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.dictionaries(st.sampled_from(list(three_years().columns)), amounts, min_size=4))
def test_every_measure_is_a_finite_number_or_says_why_not(changes):
    found = workings(three_years(unit=1, **changes), 2)
    assert len(found) == len(MEASURES)
    for working in found:
        assert working.blank_reason if working.value is None else np.isfinite(working.value)
        assert not (working.blank_reason and working.shown)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("name", "item"),
    [
        ("Net loss", "net_income"),
        ("Loss for the year (£000)", "net_income"),
        ("Loss from operations", "ebit"),
        ("Loss before income taxes", "pretax_income"),
        ("Accumulated deficit", "retained_earnings"),
        ("Net cash used in operating activities", "operating_cash_flow"),
    ],
)
def test_a_loss_is_negative_with_or_without_its_brackets(name, item, sign):
    assert Figures(statements(["2020-12-31"], **{name: [sign * 40]}))[item][0] == -40


@pytest.mark.parametrize("nothing", [0, np.nan])
def test_quarters_of_profit_and_of_loss_in_two_columns_add_up(nothing):
    columns = {"Net profit": [10, nothing, 30, nothing], "Net loss": [nothing, 25, nothing, 45]}
    year = statements(["2020-03-31", "2020-06-30", "2020-09-30", "2020-12-31"], months=3, **columns)
    assert Figures(year)["net_income"][3] == 10 - 25 + 30 - 45

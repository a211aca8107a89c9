"""Files whose rows or columns differ in unit, currency or length of period."""

import pytest

from scoring.statements.figures import compute_ratios
from tests.readers.views import figures, notes, plain


def ratio(observations, name):
    return plain(compute_ratios(observations.dataset, [name])[name].round(9))


def test_columns_in_different_units_give_true_ratios_and_keep_their_figures(load):
    result = load("company,Total assets ($m),Revenue ($000)\nA,1,2000\nB,4,2000\n")
    assert ratio(result, "asset_turnover") == [2, 0.5]
    assert figures(result)["Total assets ($m)"] == [1, 4]
    assert 'The units of "Total assets ($m)" differ' in notes(result)


@pytest.mark.parametrize("unit", ["in millions", "USD millions", "EUR mn", "in thousands of USD"])
def test_unit_in_words_does_not_hide_a_line_item(load, unit):
    assert load(f"company,Total assets ({unit})\nA,1\nB,2\n").dataset.items.keys() == {"total_assets"}


def test_rows_in_different_units_give_true_growth(load):
    result = load("company,year,Unit,Revenue\nA,2023,thousands,2000\nA,2024,millions,2.2\n")
    assert ratio(result, "revenue_growth") == [None, 0.1]


def test_years_in_two_currencies_are_not_compared(load):
    result = load(
        "company,year,Currency,Revenue\nA,2023,EUR,10\nA,2024,USD,11\nB,2023,EUR,10\nB,2024,EUR,12\n",
        unit=1e3,
    )
    assert ratio(result, "revenue_growth") == [None, None, None, 0.2]
    assert ratio(result, "dollars") == [None, 1000, None, None]
    assert 'several currencies ("EUR", "USD")' in notes(result)


def test_quarterly_entity_among_yearly_ones_keeps_its_quarters(load):
    years = "".join(f"{key},{year}-12-31,40\n" for key in "ABCDEFGH" for year in (2022, 2023, 2024))
    quarters = "".join(f"Q,2024-{day},10\n" for day in ("03-31", "06-30", "09-30", "12-31"))
    result = load(f"company,date,Revenue\n{years}{quarters}")
    assert result.dataset.period_months.tolist() == [12] * 24 + [3] * 4
    assert ratio(result, "revenue")[-2:] == [None, 40]


def test_line_item_that_is_not_written_in_numbers_is_named(load):
    assert '"Revenue" is no figure' in notes(
        load("company,Cash,Revenue\nA,1,2-4m\nB,2,over 3bn\nC,3,over 3bn\n")
    )


def test_year_end_that_differs_from_the_title_is_named(load):
    text = "Acme\nFor the year ended 31 March 2024\n,2024,2023\nRevenue,10,9\nNet income,2,1\n"
    assert "Choose March as the year end" in notes(load(text, year_end=12))
    assert (load(text).mapping.year_end, "year end" in notes(load(text))) == (3, False)

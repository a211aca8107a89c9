import datetime as dt

import pytest

from finaudit.readers.report import RowErrors
from finaudit.readers.values.periods import parse_period


@pytest.mark.parametrize(
    ("spellings", "end", "months"),
    [
        (
            "2024|2024.0|FY2024|fy 24|2023/24|FY2023-2024|Jan - Dec 2024|Year ended 31 December 2024",
            "2024-12-31",
            12,
        ),
        (
            "2024Q1|Q1 2024|2024-Q1|1Q24|Q1 FY24|2024-01-01/2024-03-31|Three months ended March 31, 2024",
            "2024-03-31",
            3,
        ),
        ("H1 2024|2024 H1", "2024-06-30", 6),
        ("2024-02|02/2024|Feb-24|February 2024|2024M02|202402|févr. 2024", "2024-02-29", 1),
        (
            "2024-03-31|31/03/2024|3/31/24|31.03.2024|31-Mar-24|As of March 31st, 2024|45382|20240331",
            "2024-03-31",
            0,
        ),
    ],
)
def test_period_has_an_end_and_a_length(spellings, end, months):
    for text in spellings.split("|"):
        period = parse_period(text)
        assert period and (period.end.isoformat(), period.months) == (end, months), text
        assert parse_period(period.label).end == period.end


@pytest.mark.parametrize("text", ["", "12", "9999", "Q5 2024", "2024-13", "31/02/2024", "36 months", "Total"])
def test_other_text_is_no_period(text):
    assert parse_period(text) is None


def test_financial_year_may_end_in_another_month():
    assert parse_period("FY2024", year_end=3).end == dt.date(2024, 3, 31)
    assert parse_period("Q1 FY2024", year_end=3).end == dt.date(2023, 6, 30)


def test_spans_of_years_are_not_taken_for_months(load):
    assert load("id,year,x\nA,2011-12,1\nA,2012-13,2\n").period_labels.tolist() == ["2012", "2013"]


@pytest.mark.parametrize(
    ("dates", "months", "last"),
    [
        (("2023-09-30", "2024-09-28"), 12, "2024-09-28"),
        (("2024-03-31", "2024-06-30"), 3, "2024-06-30"),
        (("2024-01-01", "2024-02-01"), 1, "2024-02-29"),
        (("2024-01-05", "2024-01-19"), 0, "2024-01-19"),
    ],
)
def test_dates_last_as_long_as_the_gaps_between_them(load, dates, months, last):
    dataset = load("id,date,x\n" + "".join(f"A,{date},1.5\n" for date in dates)).dataset
    assert dataset.period_months.tolist() == [months, months]
    assert str(dataset.period_end.iloc[-1].date()) == last


@pytest.mark.parametrize(
    ("part", "labels"), [("quarter", ["2024 Q1", "2024 Q2"]), ("month", ["2024-01", "2024-02"])]
)
def test_year_and_its_part_may_be_two_columns(load, part, labels):
    assert load(f"id,year,{part},x\nA,2024,1,5.5\nA,2024,2,6\n").period_labels.tolist() == labels


def test_month_beside_one_row_a_year_leaves_the_figures_yearly(load):
    assert load("id,year,month,x\nA,2023,6,5.5\nA,2024,6,6\n").dataset.period_months.tolist() == [12, 12]


def test_length_unit_and_currency_may_be_columns(load):
    dataset = load("id,period,period_months,x,unit,currency\nA,2024-06-30,6,5.5,thousands,EUR\n").dataset
    assert (dataset.period_months[0], dataset.unit, dataset.currency, *dataset.columns) == (
        6,
        1e3,
        "EUR",
        "x",
    )


def test_cell_that_is_no_period_refuses_the_file(load):
    with pytest.raises(RowErrors, match='Row 4, column "year": "2O25" is not a period'):
        load("id,year,x\nA,2023,1\nA,2024,1\nA,2O25,2\n")


def test_firsts_of_months_are_months_where_each_entity_has_one_row(load):
    dataset = load("loan,date,x\nA,2011-07-01,1.5\nB,2011-09-01,2.5\nC,2011-09-01,3.5\n").dataset
    assert dataset.period_months.tolist() == [1, 1, 1]


@pytest.mark.parametrize("text", ["FY2022*", "2022 (1)", "2022¹", "2022 (restated) [a]"])
def test_footnote_mark_does_not_hide_a_period(text):
    assert parse_period(text).label == "2022"

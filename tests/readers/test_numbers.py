from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finaudit.readers.questions import Unsettled
from finaudit.readers.report import ReadingReport, RemarkKind, RowErrors
from finaudit.readers.values.numbers import parse_amounts, parse_number, parse_numbers
from scoring.errors import DataError
from tests.readers.views import cells, figures, plain, rows_of


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[
            (text, 1234.5)
            for text in ("1,234.50", "1.234,50", "1 234,50", "1\u202f234,5", "1'234.50", "１２３４.５")
        ],
        *[(text, -123) for text in ("(123)", "123-", "−123", "-$123", "$(123.00)", "(€ 123)", "123,00- EUR")],
        *[
            (text, 100)
            for text in ("Rs.100", "Fr. 100.-", "kr.100", "USD 100", "100 zł", "+100", "1e2", "1,0E+02")
        ],
        *[(text, 0) for text in ("-", "–", "$ -", "nil")],
        *[(text, None) for text in ("", "n/a", "N.A.", "NULL", "#N/A", "NaN")],
        ("7.51%", 0.0751),
        ("(2,5 %)", -0.025),
        ("12,34,567.80", 1234567.8),
        ("$1,234", 1234),
        ("0,125", 0.125),
        (".5", 0.5),
        ("1200.5*", 1200.5),
    ],
)
def test_number_is_read_as_written(text, value):
    assert plain(parse_numbers(cells(text))) == [value]


@pytest.mark.parametrize(
    "text",
    ["tbc", "#DIV/0!", "inf", "1e999", "12 34", "1,23,4", "5m", "(5", "--5", "1-2", "31.12.2024", "<5", "5²"],
)
def test_anything_else_is_blank_and_reported_with_its_row(text):
    report = ReadingReport()
    assert plain(parse_numbers(cells("1.5", text, "3"), report=report)) == [1.5, None, 3]
    assert [(finding.kind, finding.row) for finding in report.findings] == [(RemarkKind.STRAY, 3)]


@pytest.mark.parametrize(("text", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)])
def test_three_digits_after_a_mark_are_never_guessed(text, point, comma):
    with pytest.raises(Unsettled, match="Row 3"):
        parse_numbers(cells("12", text))
    assert parse_numbers(cells(text), ".")[0] == point
    assert parse_numbers(cells(text), ",")[0] == comma


def test_a_columns_own_cells_outrank_the_chosen_mark():
    assert plain(parse_numbers(cells("1.234", "2.500,75"), ".")) == [1234, 2500.75]


def test_a_number_stored_by_a_spreadsheet_follows_no_convention():
    assert plain(parse_numbers(cells(1.234, "2.500,75"))) == [1.234, 2500.75]


def test_both_marks_in_real_use_refuse_the_column():
    with pytest.raises(RowErrors, match="another decimal mark"):
        parse_numbers(cells("1.5", "2.5", "3,5", "4,5"), report=ReadingReport())


def test_each_column_has_its_own_convention(load):
    assert figures(load("id;a;b\nA;1.234,5;1,234.5\nB;2.000;2.000\n")) == {
        "a": [1234.5, 2000],
        "b": [1234.5, 2],
    }


def test_a_column_in_doubt_follows_the_others_and_says_so(load):
    result = load("id;a;b\nA;1.234;7,5\nB;2.000;8\n")
    assert figures(result)["a"] == [1234, 2000]
    assert "as in the other columns" in result.report.of(RemarkKind.NOTE)[0].message


def test_one_slip_does_not_shrink_a_column_a_thousand_times(load):
    result = load("id;a;b\n" + "".join(f"C{i};1,{i:03};2.5\n" for i in range(40)) + "X;12,34;1\n")
    assert figures(result)["a"] == [*range(1000, 1040), None]
    assert rows_of(result, RemarkKind.STRAY) == [42]


def test_a_typed_figure():
    assert (parse_number("(1,250.5)"), parse_number(" ")) == (-1250.5, None)
    with pytest.raises(DataError, match="is not a number"):
        parse_number("lots")


def test_amounts_know_debit_and_credit_and_never_round_unseen():
    assert parse_amounts(cells("12.10 DR", "3.05CR", 0.1 + 0.2)).tolist() == [1210, -305, 30]
    with pytest.raises(RowErrors, match="Write it in full"):
        parse_amounts(cells("1.2k"))
    with pytest.raises(RowErrors, match="more than 2 decimals"):
        parse_amounts(cells("0.125"))


@given(
    st.lists(st.integers(-(10**15), 10**15), min_size=1, max_size=6),
    st.sampled_from([",.", ".,", " ,", "'.", "\xa0,"]),
    st.sampled_from(["-{}", "({})", "{}-", "−{}"]),
    st.sampled_from(["{}", "$ {}", "{} €", "CHF{}"]),
)
def test_any_amount_in_any_convention_comes_back_exactly(cents, marks, negative, currency):
    digits = [f"{Decimal(abs(c)).scaleb(-2):,.2f}".translate(str.maketrans(",.", marks)) for c in cents]
    written = [
        currency.format(negative.format(d) if c < 0 else d) for c, d in zip(cents, digits, strict=True)
    ]
    assert parse_amounts(cells(*written)).tolist() == cents


def test_commas_group_where_round_thousands_stand_beside_hundreds(load):
    assert figures(load('company,Revenue\nA,"1,800"\nB,950\n')) == {"Revenue": [1800, 950]}
    with pytest.raises(Unsettled):
        load('company,Revenue\nA,"1,834"\nB,950\n')

from decimal import Decimal

import pytest

from finaudit.web import formats
from finaudit.web.charts import drawable


@pytest.mark.parametrize(
    ("value", "text"),
    [(1234567.89, "1,234,568"), (12.345, "12.3"), (-0.012345, "−0.0123"), (0, "0"), (-1e-9, "0.000000")],
)
def test_numbers_keep_three_significant_digits(value, text):
    assert formats.number(value) == text


def test_half_a_unit_of_money_rounds_up():
    assert [formats.number(Decimal(each), 0) for each in ("7312.50", "-2.50")] == ["7,313", "−3"]


def test_blanks_and_signs():
    assert {formats.number(None), formats.percent(float("nan")), formats.signed(None)} == {"–"}
    assert [formats.signed(value, 1) for value in (1.26, -1.26, 0.04, -0.04)] == [
        "+1.3",
        "−1.3",
        "0.0",
        "0.0",
    ]
    assert formats.percent(-0.1234) == "−12.3%"


def test_a_charts_texts_are_escaped_and_its_gaps_are_null():
    figure = {
        "data": [{"text": ["<a href=x>A</a>"], "y": [float("nan")], "hovertemplate": "<extra></extra>"}]
    }
    assert drawable(figure)["data"] == [
        {"text": ["&lt;a href=x&gt;A&lt;/a&gt;"], "y": [None], "hovertemplate": "<extra></extra>"}
    ]

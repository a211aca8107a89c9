"""Numbers and dates for reading. A blank number is a dash, and a minus is a real minus sign."""

from datetime import date, datetime
from decimal import ROUND_HALF_UP, localcontext
from math import floor, isfinite, log10
from typing import Any

from django.utils import timezone

BLANK = "–"


def _is_blank(value: Any) -> bool:
    return value is None or value == "" or not isfinite(value)


def _with_minus(text: str) -> str:
    return text.replace("-", "−" if text.strip("-0.,%") else "")


def number(value: Any, places: int | None = None) -> str:
    """With thousands separators, and without `places` to at least three significant digits."""
    if _is_blank(value):
        return BLANK
    if places is None:
        places = 0 if value == round(value) else min(max(2 - floor(log10(abs(value))), 0), 6)
    with localcontext(rounding=ROUND_HALF_UP):  # As an accountant rounds money.
        return _with_minus(f"{value:,.{places}f}")


def percent(value: Any, places: int = 1) -> str:
    """A fraction as a percentage: 0.123 is 12.3%."""
    return BLANK if _is_blank(value) else _with_minus(f"{value:,.{places}%}")


def signed(value: Any, places: int | None = None) -> str:
    text = number(value, places)
    return f"+{text}" if text[0].isdigit() and text.strip("0.,") else text


def day(value: date | None) -> str:
    """Such as 3 Mar 2024. A moment gives its local day, and None gives nothing."""
    if isinstance(value, datetime):
        value = timezone.localdate(value)
    return f"{value.day} {value:%b %Y}" if value else ""

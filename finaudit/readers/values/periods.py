"""Periods: years, halves, quarters, months, ranges and dates, each as a last day and a length."""

import calendar
import datetime as dt
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from finaudit.readers.cells import Cells
from finaudit.readers.names import fold
from finaudit.readers.values.dates import MONTHS, full_year, parse_date, parse_month, settle_order

_MONTH_DAYS = 365.25 / 12
_YEAR = r"(?:fy|cy|fiscal year|financial year|fiscal|year|ye|gj)?[ '’-]*(?P<year>\d{4}|\d\d)"
_PART = r"(?P<part>(?:q|qtr|quarter|t) ?[1-4]|[1-4] ?q|h ?[12]|[12] ?h)"
_PARTS = re.compile(rf"{_YEAR}[ ,/_.:-]*{_PART}"), re.compile(rf"{_PART}[ ,/_.:-]*{_YEAR}")
_SPAN = re.compile(r"(?:fy ?)?(\d{4}|(?<=[y ])\d\d) ?[-–/] ?(\d{4}|\d\d)")
_ENDED = re.compile(r"(?:for )?(?:the )?(?:fiscal |financial )?(.+?) end(?:ed|ing),? (?:on )?(.+)")
_LENGTHS = {
    "year": 12,
    "years": 12,
    "half year": 6,
    "quarter": 3,
    "month": 1,
    "period": 0,
    "52 weeks": 12,
    "53 weeks": 12,
} | {
    f"{count} months": months
    for word, months in {"three": 3, "six": 6, "nine": 9, "twelve": 12}.items()
    for count in (word, months)
}
_FOOTNOTE = re.compile(r"(?:[*†‡¹²³⁴-⁹]+|[(\[][a-z\d][)\]])\s*$")
_NOISE = re.compile(
    r"^(?:as (?:of|at)|at) |[ t]\d\d?:\d\d[\d:.+z]*(?: [ap]m)?$"
    r"|\s*\(?\b(?:restated|(?:un)?audited|actual)\)?$"
    r"| \(?(?:in )?(?:[$€£]|[kmt]?(?:usd|eur|gbp|chf)) ?(?:['’]?000s?|[km]|bn)?\)?$"
)


@dataclass(frozen=True)
class Period:
    """`months` is 0 for a date alone, whose length the text does not say."""

    end: dt.date
    months: int
    label: str


def parse_period(text: str, order: str | None = None, year_end: int = 12) -> Period | None:
    """One period, or None. A year is named for the calendar year in which it ends, in month `year_end`."""
    text = _NOISE.sub("", fold(_FOOTNOTE.sub("", text[:100])))
    if year := re.fullmatch(rf"{_YEAR}(?:[.,]0+| ?fy|a)?", text):
        named = len(year["year"]) == 4 or text[0].isalpha()
        return _year(full_year(year["year"]), year_end) if named else None
    if part := _PARTS[0].fullmatch(text) or _PARTS[1].fullmatch(text):
        return _part(full_year(part["year"]), part["part"], year_end)
    if month := parse_month(text):
        return Period(month_end(*month), 1, "{}-{:02}".format(*month))
    if last := _span(text):
        return _year(last, year_end)
    if date := _day(text, order):
        return Period(date, 0, date.isoformat())
    if (ended := _ENDED.fullmatch(text)) and ended[1] in _LENGTHS and (end := _bounds(ended[2], order)):
        return Period(end[1], _LENGTHS[ended[1]], end[1].isoformat())
    return _range(text, order)


def heads_period(text: str) -> bool:
    """Whether a header cell names a period. Any five digits are some Excel date, so those do not count."""
    return parse_period(text) is not None and not re.fullmatch(r"\d{5}(\.\d+)?", text)


def parse_periods(cells: Cells, order: str | None, year_end: int) -> tuple[list[Period | None], np.ndarray]:
    """The period of each distinct spelling, and each cell's position among them."""
    texts, codes = cells.spellings()
    order = settle_order(cells, texts, order)
    periods = [parse_period(text, order, year_end) for text in texts]
    spans = [_span(fold(text)) for text, period in zip(texts, periods, strict=True) if period]
    if len(spans) > 1 and all(spans):  # Beside 2012-13, 2011-12 is a year and not December.
        periods = [_year(last, year_end) if (last := _span(fold(text))) else None for text in texts]
    return periods, codes


def usual_months(keys: np.ndarray, ends: np.ndarray) -> int | None:
    """The length of periods given as dates, from the gaps between each entity's dates; None without gaps."""
    order = np.lexsort((ends, keys))
    gaps = np.diff(ends[order].astype("datetime64[D]")).astype(float)[np.diff(keys[order]) == 0]
    if not len(gaps := gaps[gaps > 0]):
        return None
    months = np.rint(gaps / _MONTH_DAYS)
    regular = (np.abs(gaps - months * _MONTH_DAYS) <= 8) & (months > 0)
    if regular.all() and ((months == 12).mean() >= 0.5 or ((months > 6) & (months < 24)).all()):
        return 12  # Years, with a change of year end.
    return next((length for length in (12, 6, 3, 1) if (regular & (months % length == 0)).mean() > 0.7), 0)


def own_months(keys: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each row, the gap between all its entity's dates, if three or more are evenly spaced; else 0."""
    order = np.lexsort((ends, keys))
    within = np.diff(keys[order]) == 0
    gaps = np.rint(np.diff(ends[order]).astype(float) / _MONTH_DAYS)[within]
    each = pd.Series(gaps).groupby(keys[order][1:][within]).agg(["min", "max", "size"])
    even = each.loc[
        (each["min"] == each["max"]) & (each["size"] > 1) & each["min"].isin((1, 3, 6, 12)), "min"
    ]
    return even.reindex(keys, fill_value=0).to_numpy(np.int64)


def month_end(year: int, month: int) -> dt.date:
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return dt.date(year, month, calendar.monthrange(year, month)[1])


def _year(year: int, year_end: int) -> Period | None:
    return Period(month_end(year, year_end), 12, str(year)) if 1800 < year < 2200 else None


def _part(year: int, part: str, year_end: int) -> Period | None:
    letter, months = ("H", 6) if "h" in part else ("Q", 3)
    number = int(re.sub(r"\D", "", part))
    if not 1800 < year < 2200:
        return None
    return Period(month_end(year, year_end - 12 + number * months), months, f"{year} {letter}{number}")


def _span(text: str) -> int | None:
    """The later year of `2023/24`."""
    if span := _SPAN.fullmatch(text):
        last = full_year(span[1]) + 1
        return last if str(last).endswith(span[2]) else None
    return None


def _day(text: str, order: str | None) -> dt.date | None:
    date = parse_date(text, order)
    return date.date() if date and 1800 < date.year < 2200 else None


def _bounds(text: str, order: str | None) -> tuple[dt.date, dt.date] | None:
    if month := parse_month(text):
        return dt.date(*month, 1), month_end(*month)
    return (day, day) if (day := _day(text, order)) else None


def _range(text: str, order: str | None) -> Period | None:
    """`2024-01-01/2024-12-31`, `1 Jan 2024 to 31 Mar 2024` or `Jan - Dec 2024`."""
    for cut in re.finditer(r" ?(?:[-–/]| to ) ?", text):
        first, end = text[: cut.start()], _bounds(text[cut.end() :], order)
        if not end:
            continue
        if first in MONTHS:
            first = f"{first} {end[1].year - (MONTHS[first] > end[1].month)}"
        start = _bounds(first, order) or _bounds(f"{first} {end[1].year}", order)
        if start and start[0] <= end[1]:
            return Period(end[1], round(((end[1] - start[0]).days + 1) / _MONTH_DAYS), end[1].isoformat())
    return None

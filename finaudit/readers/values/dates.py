"""Dates and times of day. A column is day-first or month-first throughout."""

import datetime as dt
import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import UNKNOWN, Cells, matches, to_mask
from finaudit.readers.names import quoted
from finaudit.readers.questions import Question, Unsettled
from finaudit.readers.report import ReadingReport

# English, German, French, Spanish, Italian and Dutch. Any beginning of three letters or more will do.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio januari",
    "february februar février fevrier febrero febbraio februari",
    "march märz mrz mars marzo maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio mei",
    "june juni juin junio giugno",
    "july juli juillet julio luglio",
    "august août aout agosto augustus",
    "september septembre septiembre settembre",
    "october oktober octobre octubre ottobre",
    "november novembre noviembre",
    "december dezember décembre decembre diciembre dicembre",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|de)\b|[年月日]"
)
_EITHER_ORDER = re.compile(r"(?<![\d/.-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?[\s\x{202f}]*(?:(?P<half>[ap])\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?(?: \([a-z]+\))?"
)
_NO_DATE = rf"|{UNKNOWN}|[-–—]+"
_EXCEL_EPOCH = dt.datetime(1899, 12, 30)


def full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 50 else 1900)


def parse_date(text: str, order: str | None = None) -> dt.datetime | None:
    """One date, without a written time. Without an `order`, day-first where that is possible."""
    text = text.strip().lower()
    if re.fullmatch(r"[1-7]\d{4}(\.\d+)?", text):
        return _EXCEL_EPOCH + dt.timedelta(seconds=round(float(text) * 86400))
    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", text):
        text = "-".join(compact.groups())
    parts = re.findall(r"[^\W\d_]+|\d+", _FILLER.sub(" ", text)) if len(text) < 40 else []
    numbers = [part for part in parts if part.isdecimal()]
    named = [MONTHS.get(part) for part in parts if not part.isdecimal()]
    if len(parts) != 3 or None in named or len(named) > 1 or ":" in text:
        return None
    if len(numbers[0]) == 4:
        year, *rest = numbers
    else:
        *rest, year = numbers
        month_first = order == "mdy" if order or named else int(rest[1][:4]) > 12
        rest = rest if month_first else rest[::-1]
    try:
        date = dt.datetime(full_year(year), *(n for n in named if n), *map(int, rest))  # type: ignore[arg-type]
    except (ValueError, OverflowError):
        return None
    return date if len(year) in (2, 4) else None


def shown_order(texts: Iterable[str]) -> tuple[str | None, str | None]:
    """The order that most of these dates show and, if none does, the first that could be either."""
    votes, doubtful = {"dmy": 0, "mdy": 0}, None
    for text in texts:
        for first, _, second in _EITHER_ORDER.findall(text):
            if max(int(first), int(second)) > 12:
                votes["dmy" if int(first) > 12 else "mdy"] += 1
            elif int(first) != int(second):
                doubtful = doubtful or text
    return (max(votes, key=votes.__getitem__), None) if any(votes.values()) else (None, doubtful)


def date_order(columns: Iterable[Cells]) -> str | None:
    """The order on which all the columns that show one agree."""
    orders = {shown_order(cells.spellings()[0])[0] for cells in columns} - {None}
    return orders.pop() if len(orders) == 1 else None


def order_question(subject: str) -> Question:
    text = (
        f"{subject} may have the day or the month first, and the file does not show which. Which comes first?"
    )
    choices = ("dmy", "The day, as in 31/12/2024"), ("mdy", "The month, as in 12/31/2024")
    return Question("date_order", text, choices)


def settle_order(cells: Cells, texts: list[str], order: str | None) -> str | None:
    """The order that the column's distinct `texts` show, else `order`; else raises `Unsettled`."""
    shown, doubtful = shown_order(texts)
    if doubtful and not order:
        row = cells.rows[to_mask(pc.starts_with(cells.text(), doubtful)).argmax()]
        raise Unsettled(order_question(f"Row {row}, column {quoted(cells.name)}: {quoted(doubtful)}"))
    return shown or order


def parse_dates(
    cells: Cells, order: str | None = None, report: ReadingReport | None = None, *, utc: bool = False
) -> np.ndarray:
    """The column as `datetime64[s]`. A month alone is its first day.

    Times stay as written; with `utc`, a written offset is taken off. Stray cells go blank into the
    report; without one they raise `RowErrors`.
    """
    with suppress(pa.ArrowInvalid):
        _iso(cells.take(slice(50)))  # A cast that fails is slow, so try a little first.
        return cells.each(_iso)
    distinct = cells.uncoded.text().dictionary_encode()
    day_text, seconds = split_clock(distinct.dictionary, utc)
    days = day_text.dictionary_encode()
    spellings = days.dictionary.to_pylist()
    order = settle_order(cells, spellings, order)
    parsed = np.array([parse_date(day, order) or _month(day) for day in spellings], "datetime64[s]")
    read = parsed[days.indices.to_numpy()] + seconds
    return _spread(cells, distinct, read, "is not a date", report)


def _iso(cells: Cells) -> np.ndarray:
    moments = pc.if_else(pc.equal(cells.text(), ""), None, cells.text()).cast(pa.timestamp("s"))
    return np.array(moments.to_numpy(zero_copy_only=False))


def _spread(
    cells: Cells, distinct: pa.DictionaryArray, read: np.ndarray, problem: str, report: ReadingReport | None
) -> np.ndarray:
    """What was `read` from each different text, for each cell."""
    place = cells.each(lambda _: distinct.indices.to_numpy())
    cells.reject((np.isnat(read) & ~matches(distinct.dictionary, _NO_DATE))[place], problem, report)
    return read[place]


def parse_times(cells: Cells, report: ReadingReport | None = None) -> np.ndarray:
    """A column of times of day (`14:05`, `2:05 PM`, a spreadsheet's fraction) as `timedelta64[s]`."""
    distinct = cells.uncoded.text().dictionary_encode()
    day_text, seconds = split_clock(distinct.dictionary, utc=False)
    seconds[to_mask(pc.equal(day_text, distinct.dictionary))] = np.timedelta64("NaT", "s")
    fraction = matches(distinct.dictionary, r"0?\.\d+")
    seconds[fraction] = np.rint(distinct.dictionary.filter(fraction).cast(pa.float64()).to_numpy() * 86400)
    return _spread(cells, distinct, seconds, "is not a time of day", report)


def split_clock(text: pa.Array, utc: bool) -> tuple[pa.Array, np.ndarray]:
    """Each text without its time of day, and that time: 0 where there is none, NaT where it is impossible."""
    parts = pc.extract_regex(text, rf"(?i)^(?:(?P<day>.*?),?[ T]+)??{_CLOCK}$")

    def part(name: str) -> pa.Array:
        return pc.utf8_lower(pc.struct_field(parts, name).fill_null(""))

    hour, minute, second, zone_hours, zone_minutes = (
        pc.utf8_lpad(part(name), 1, "0").cast(pa.int64()).to_numpy()
        for name in ("hour", "minute", "second", "zone_hours", "zone_minutes")
    )
    half = part("half")
    hour = np.where(to_mask(pc.equal(half, "")), hour, hour % 12 + 12 * to_mask(pc.equal(half, "p")))
    offset = np.where(to_mask(pc.equal(part("sign"), "-")), -60, 60) * (zone_hours * 60 + zone_minutes)
    seconds = (hour * 3600 + minute * 60 + second - utc * offset).astype("timedelta64[s]")
    seconds[(hour > 24) | (minute > 59) | (second > 60)] = np.timedelta64("NaT", "s")
    return pc.coalesce(pc.struct_field(parts, "day"), text), seconds


def parse_month(text: str) -> tuple[int, int] | None:
    """The year and month of `2024-03`, `03/2024`, `Mar-24`, `March 2024`, `2024M03` or `202403`."""
    text = text.strip().lower()
    if found := re.fullmatch(r"(\d{4})(?:[-/. ]?m|[-/ ]|\.?(?=\d\d))(\d\d?)", text):
        year, month = found[1], int(found[2])
    elif found := re.fullmatch(r"(\d\d?)[-/.](\d{4})", text):
        year, month = found[2], int(found[1])
    elif found := re.fullmatch(r"([^\W\d_]+)[-/.,' ]*(\d{4}|\d\d)", text):
        year, month = found[2], MONTHS.get(found[1], 0)
    elif found := re.fullmatch(r"(\d{4})[-/ ]*([^\W\d_]+)", text):
        year, month = found[1], MONTHS.get(found[2], 0)
    else:
        return None
    return (full_year(year), month) if 1 <= month <= 12 and 1800 < full_year(year) < 2200 else None


def _month(text: str) -> dt.datetime | None:
    return dt.datetime(*month, 1) if (month := parse_month(text)) else None

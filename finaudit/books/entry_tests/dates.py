"""Tests of when a line was dated and when it was entered."""

from collections.abc import Callable, Iterator

import numpy as np

from finaudit.books.entry_tests.hits import Hits, LedgerTest, NotRun, Routine, Together
from finaudit.books.journal.grouping import sizes
from finaudit.books.journal.lines import Lines, day_words, days
from finaudit.books.journal.periods import PERIOD_END, end_of_period, period_ends
from finaudit.books.journal.settings import Setting, Settings, between, words
from finaudit.readers.journal.fields import Field
from scoring.results.words import counted

_DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def _weekdays(text: str) -> list[int]:
    short = [name[:3].lower() for name in _DAY_NAMES]
    if not all(word[:3] in short for word in words(text)):
        raise ValueError("Name days of the week, such as Friday, Saturday.")
    return [short.index(word[:3]) for word in words(text)]


def _country(text: str) -> str:
    if text:
        import holidays  # Slow to load, so only for those who name a country.

        if text.upper() not in holidays.list_supported_countries():
            raise ValueError("Write a two-letter country code, such as US, GB or DE.")
    return text.upper()


WEEKEND = Setting("weekend", "Weekend days", _weekdays, "Saturday, Sunday")
COUNTRY = Setting(
    "country",
    "Country, for public holidays",
    _country,
    hint="Such as US or GB. Without it: 1 January, 25 December, and days when the ledger is all but idle.",
)
DAY_STARTS = Setting("day_starts", "Working hours start at (hour)", between(0, 23), "7")
DAY_ENDS = Setting("day_ends", "Working hours end at (hour)", between(1, 24), "20")
PERIOD_END_DAYS = Setting("period_end_days", "Days that count as period end", between(1, 60), "3")
CLOSING_DAYS = Setting("closing_days", "Days after period end when the books close", between(0, 366), "5")
BACK_DAYS = Setting("back_days", "Back-dated by more than (days)", between(0, 366), "30")
REVERSAL_DAYS = Setting(
    "reversal_days", "Days around period end to look for reversals", between(1, 180), "31"
)


def _posting_days(lines: Lines) -> tuple[np.ndarray, np.ndarray, str]:
    """Which lines have a day, those days and their verb: when they were entered if known, else their date."""
    if not lines.has(Field.ENTERED):
        return lines.dated, lines.day[lines.dated], "Dated"
    entered = lines.frame[Field.ENTERED]
    known = entered.notna().to_numpy()
    day = np.where(known, days(entered), lines.day).astype("int32")
    return lines.dated | known, day[lines.dated | known], "Entered" if known.all() else "Posted"


def _among(day: np.ndarray, fits: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The positions of the days that fit. Each day of the calendar is judged once."""
    first = day.min()
    return np.flatnonzero(fits(np.arange(first, day.max() + 1))[day - first])


def _at_weekends(day: np.ndarray, settings: Settings) -> np.ndarray:
    return _among(day, lambda each: np.isin((each + 3) % 7, WEEKEND.read(settings)))


def _weekend(lines: Lines, settings: Settings) -> Iterator[Hits]:
    known, day, verb = _posting_days(lines)
    off = _at_weekends(day, settings)
    at = np.flatnonzero(known)[off]
    # Telling where the party keeps to working days, and less so in a large batch run.
    habit = sizes(lines.owner[at]) / (np.bincount(lines.owner[known])[lines.owner[at]] + 5)
    strength = 1 / habit / np.sqrt(sizes(day[off] - day.min()))
    yield Hits(at, lambda number: f"{verb} on a {_DAY_NAMES[number]}.", (day[off] + 3) % 7, strength)


def _holiday(lines: Lines, settings: Settings) -> Iterator[Hits]:
    known, day, verb = _posting_days(lines)
    busy = np.bincount(day - day.min())
    used = np.flatnonzero(busy) + day.min()
    dates = dict(zip(used.tolist(), used.astype("datetime64[D]").tolist(), strict=True))
    if country := COUNTRY.read(settings):
        import holidays

        public = holidays.country_holidays(country, language="en_US")
        names = {number: public[when] for number, when in dates.items() if when in public}
    else:
        working = used[~np.isin((used + 3) % 7, WEEKEND.read(settings))]
        load = busy[working - day.min()]
        idle = working[load < np.median(load) / 10] if len(load) else working
        names = dict.fromkeys(idle.tolist(), "when the ledger is all but idle")
        fixed = {(1, 1): "New Year's Day", (12, 25): "Christmas Day"}
        names |= {
            n: fixed[when.month, when.day] for n, when in dates.items() if (when.month, when.day) in fixed
        }
    # A source that works through the weekend, such as a till, works on holidays too.
    source = lines.codes(Field.SOURCE)[known]
    count = np.bincount(source)
    weekends = np.bincount(source[_at_weekends(day, settings)], minlength=len(count))
    off = _among(day, lambda each: np.isin(each, list(names)))
    off = off[(weekends < np.maximum(0.2 * count, 50))[source[off]]]
    at = np.flatnonzero(known)[off]
    yield Hits(at, lambda number: f"{verb} on {day_words(number)}, {names[number]}.", day[off])


def _out_of_hours(lines: Lines, settings: Settings) -> Iterator[Hits]:
    minute = lines.frame[Field.TIME].to_numpy()
    start, end = 60 * DAY_STARTS.read(settings), 60 * DAY_ENDS.read(settings)
    early, late = minute < start, minute >= end
    at = np.flatnonzero(early | late if start < end else early & late)
    when = minute[at].astype(int)
    # An hour at which the books are often worked on, such as a nightly batch's, says less.
    strength = 1 / np.sqrt(sizes(when // 60))
    yield Hits(at, lambda m: f"Entered at {m // 60:02}:{m % 60:02}, outside working hours.", when, strength)


def _period_end(lines: Lines, settings: Settings) -> Iterator[Hits]:
    end, window = end_of_period(lines, settings), PERIOD_END_DAYS.read(settings)
    at = np.flatnonzero(lines.dated & (end - lines.day < window))
    last = f"Dated in the last {counted(window, 'day')} of the period that ends on"
    yield Hits(at, lambda day: f"{last} {day_words(day)}.", end[at], 1 / (1 + end[at] - lines.day[at]))


def _entered_after(lines: Lines, day: np.ndarray, allowed: int, what: str) -> Hits:
    entered = lines.frame[Field.ENTERED]
    late = np.where(entered.notna() & lines.dated, days(entered), day) - day
    at = np.flatnonzero(late > allowed)
    return Hits(at, lambda n: f"Entered {counted(n, 'day')} after {what}.", late[at], np.sqrt(late[at]))


def _post_closing(lines: Lines, settings: Settings) -> Iterator[Hits]:
    end = end_of_period(lines, settings)
    yield _entered_after(lines, end, CLOSING_DAYS.read(settings), "the end of the period that it is dated in")


def _back_dated(lines: Lines, settings: Settings) -> Iterator[Hits]:
    yield _entered_after(lines, lines.day, BACK_DAYS.read(settings), "its date")


def _reversals(lines: Lines, settings: Settings) -> Iterator[Hits]:
    if not lines.has(Field.ACCOUNT) and not lines.has(Field.PARTY):
        raise NotRun("There is no column for the party or the account.")
    window, ends = REVERSAL_DAYS.read(settings), period_ends(lines, settings)
    # A whole entry must be mirrored: one line alone would match every invoice with its payment.
    shape, mirror, head = lines.signature(1), lines.signature(-1), lines.head
    day, live = lines.day[head], lines.dated[head] & (lines.entry_size > 0)
    ends = ends[(ends >= lines.day[lines.dated].min()) & (ends < lines.day[lines.dated].max())]
    if not len(ends):
        raise NotRun("The ledger has no lines after the period end. Add the first weeks of the next period.")
    reverses, reversed_by = np.zeros(len(head), "int64"), np.zeros(len(head), "int64")
    for end in ends:
        before = np.flatnonzero(live & (day <= end) & (day > end - window))
        after = np.flatnonzero(live & (day > end) & (day <= end + window))
        _, one, other = np.intersect1d(shape[before], mirror[after], return_indices=True)
        reversed_by[before[one]] = lines.row[head[after[other]]]
        reverses[after[other]] = lines.row[head[before[one]]]
    for rows, sentence in (
        (reversed_by[lines.entry], "Reversed soon after the period end, in row {}."),
        (reverses[lines.entry], "Reverses row {}, from just before the period end."),
    ):
        yield Hits(np.flatnonzero(rows), sentence.format, rows[rows > 0])


_DATED, _ENTERED = (Field.DATE,), (Field.DATE, Field.ENTERED)
# A recurring entry falls on its day of the month, whatever day of the week that is.
_BY_THE_CALENDAR = Routine.RECURRING | Routine.ACCRUAL | Routine.BATCH
TESTS = (
    LedgerTest(
        "weekend",
        "Weekend",
        "Posted when few others are at work.",
        _weekend,
        _DATED,
        (WEEKEND,),
        excuses=_BY_THE_CALENDAR,
        innocent=True,
        together=Together.POSTER,
    ),
    LedgerTest(
        "holiday",
        "Holiday",
        "Posted on a public holiday.",
        _holiday,
        _DATED,
        (COUNTRY,),
        weight=0.5,
        excuses=_BY_THE_CALENDAR,
        together=Together.POSTER,
    ),
    LedgerTest(
        "out_of_hours",
        "Out of hours",
        "Entered before or after the working day.",
        _out_of_hours,
        (Field.TIME,),
        (DAY_STARTS, DAY_ENDS),
        excuses=Routine.BATCH,
        together=Together.POSTER,
    ),
    LedgerTest(
        "period_end",
        "Period end",
        "Dated in the last days of the financial year.",
        _period_end,
        _DATED,
        (PERIOD_END, PERIOD_END_DAYS),
        weight=0.2,
        excuses=Routine.RECURRING | Routine.ACCRUAL,
    ),
    LedgerTest(
        "post_closing",
        "Post-closing",
        "Entered into a year after its books were closed.",
        _post_closing,
        _ENTERED,
        (PERIOD_END, CLOSING_DAYS),
        excuses=Routine.BATCH,
        habit_from=0.5,
        together=Together.POSTER,
    ),
    LedgerTest(
        "back_dated",
        "Back-dated",
        "Entered long after its date.",
        _back_dated,
        _ENTERED,
        (BACK_DAYS,),
        excuses=Routine.BATCH,
        together=Together.POSTER,
    ),
    LedgerTest(
        "reversal",
        "Reversal",
        "Booked just before the period end and undone soon after.",
        _reversals,
        _DATED,
        (PERIOD_END, REVERSAL_DAYS),
        excuses=Routine.ACCRUAL,
        habit_from=0.5,
        together=Together.AMOUNT,
    ),
)

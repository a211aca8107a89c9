"""Where a ledger's financial years end."""

import calendar
from datetime import date

import numpy as np

from finaudit.books.journal.lines import Lines, day_number
from finaudit.books.journal.settings import Setting, Settings, optional_date

PERIOD_END = Setting(
    "period_end",
    "Period end",
    optional_date,
    hint="Such as 2025-12-31, which counts for every year. Without it, the year starts with the ledger.",
)


def period_ends(lines: Lines, settings: Settings) -> np.ndarray:
    """The financial year's last day, in every year from before the ledger starts to after it ends."""
    dated = lines.day[lines.dated]
    up_to = np.cumsum(np.bincount(dated - dated.min()))
    # A few stray dates must not move the year.
    spread = np.searchsorted(up_to, np.rint(np.array([0, 0.01, 0.99, 1]) * (len(dated) - 1)), "right")
    first, start, finish, last = (spread + dated.min()).astype("datetime64[D]").tolist()
    stated = lines.stated.year_end if lines.stated else ""
    end = PERIOD_END.read(settings) or (date.fromisoformat(stated) if stated else None)
    month = end.month if end else (start.month - 2) % 12 + 1 if (finish - start).days > 300 else finish.month
    day = end.day if end and end.day < calendar.monthrange(end.year, month)[1] else 31
    years = range(max(first.year - 1, 1), min(last.year + 1, 9999) + 1)
    ends = [date(year, month, min(day, calendar.monthrange(year, month)[1])) for year in years]
    return np.array([day_number(end) for end in ends])


def end_of_period(lines: Lines, settings: Settings) -> np.ndarray:
    ends = period_ends(lines, settings)
    every_day = np.arange(first := lines.day.min(), lines.day.max() + 1)
    return ends[np.minimum(np.searchsorted(ends, every_day), len(ends) - 1)][lines.day - first]

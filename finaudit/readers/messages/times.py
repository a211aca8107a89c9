"""When each message was sent: in UTC, and on its sender's clock."""

import datetime as dt
from dataclasses import dataclass
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from finaudit.readers.cells import matches
from finaudit.readers.headings import mentions
from finaudit.readers.messages.columns import MessageColumns
from finaudit.readers.names import quoted
from finaudit.readers.questions import Unsettled
from finaudit.readers.report import ReadingReport
from finaudit.readers.values.dates import order_question, parse_dates, parse_times
from scoring.errors import DataError

# Clocks that were never set give 1970 or 1980.
EARLIEST = np.datetime64("1985-01-01")
_WITH_ZONE = r".*\d:\d\d.*(?:z|utc|gmt|[+-]\d\d:?(?:\d\d)?)(?: \([a-z]+\))?"
_NAMED_ZONES = {"EST": 5, "EDT": 4, "CST": 6, "CDT": 5, "MST": 7, "MDT": 6, "PST": 8, "PDT": 7}  # RFC 5322


@dataclass(frozen=True, eq=False)
class Times:
    """One entry for each row. `utc` is NaT for a date that is missing, `unreadable` or `absurd`."""

    written: np.ndarray
    utc: np.ndarray
    offsets: np.ndarray
    zoned: np.ndarray
    unreadable: np.ndarray
    absurd: np.ndarray


def time_zone(name: str) -> ZoneInfo:
    if name not in available_timezones():
        raise DataError(f'There is no time zone {quoted(name)}. Name one such as "Europe/London".')
    return ZoneInfo(name)


def read_times(columns: MessageColumns, zone: ZoneInfo, order: str | None) -> Times:
    """A time with an offset is on the sender's clock. One in UTC, or with no zone, belongs to `zone`."""
    count = len(columns.sender)
    if columns.time is None:
        none, never = np.zeros(count, bool), np.full(count, "NaT", "datetime64[s]")
        return Times(never, never, np.zeros(count, np.int16), none, none, none)
    text = columns.time.text()
    if matches(text, rf".* (?:{'|'.join(_NAMED_ZONES)})").any():
        for name, hours in _NAMED_ZONES.items():
            text = pc.replace_substring_regex(text, f" {name}$", f" -0{hours}00")
    cells = columns.time.reworded(text)
    zoned = matches(text, _WITH_ZONE)
    try:
        written = parse_dates(cells, order, ReadingReport())
    except Unsettled:  # Its sentence would quote a message's time.
        raise Unsettled(order_question("The dates")) from None
    shift = (
        (written - parse_dates(cells, order, ReadingReport(), utc=True)) if zoned.any() else written - written
    )
    if columns.clock is not None:
        clock = parse_times(columns.clock, ReadingReport())
        written = np.where(np.isnat(clock), written, written.astype("datetime64[D]") + clock)
    unreadable = np.isnat(written) & cells.filled()
    tomorrow = np.datetime64(dt.datetime.now(dt.UTC).date()) + np.timedelta64(2, "D")
    absurd = (written < EARLIEST) | (written > tomorrow)
    sound = np.where(absurd, np.datetime64("NaT", "s"), written)

    zoned |= mentions(cells.name, "utc|gmt")
    # An hour that a change of the clocks repeats or skips is taken as standard time.
    here = pd.DatetimeIndex(sound).tz_localize(
        zone, ambiguous=np.zeros(count, bool), nonexistent="shift_forward"
    )
    utc = np.where(zoned, sound - shift, here.tz_convert(None).to_numpy("datetime64[s]"))
    office = (
        pd.DatetimeIndex(utc, tz="UTC").tz_convert(zone).tz_localize(None).to_numpy("datetime64[s]") - utc
    )
    offsets = np.where(shift == np.timedelta64(0, "s"), office, shift) / np.timedelta64(1, "m")
    return Times(
        written, utc, np.nan_to_num(offsets).astype(np.int16), zoned & ~np.isnat(utc), unreadable, absurd
    )

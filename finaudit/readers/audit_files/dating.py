"""Entries that are dated outside a file's period, though they count in its balances."""

from datetime import date, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.audit_files.books import Books
from finaudit.readers.names import listed
from scoring.results.words import counted


def day_before(day: str) -> str:
    return str(date.fromisoformat(day) - timedelta(1)) if day > "1900" else ""


def within_period(books: Books, lines: pa.Table) -> pa.Table:
    """Give each such line the nearest day of the period that it is booked in.

    A document of December that is booked in January would else fall in last year's accounts.
    """
    if not "" < books.start <= books.end:
        return lines
    outside = pc.or_(pc.less(lines["date"], books.start), pc.greater(lines["date"], books.end))
    strays = lines.filter(outside).select(["entry", "period", "date", "entered"]).to_pydict()
    if not 0 < 2 * len(strays["entry"]) <= len(lines):  # If most are outside, the header is what is wrong.
        return lines
    moved = {}
    for at, (entry, period, day, entered) in enumerate(zip(*strays.values(), strict=True)):
        first, last = books.periods.get(period, (books.start, books.end))
        if (first := max(first, books.start)) <= (last := min(last, books.end)):
            moved[f"{entry} of {day}"] = True
            strays["date"][at] = min(max(day, first), last)
            strays["entered"][at] = entered or (day if day > books.end else "")
    for name in ("date", "entered"):
        column = pc.replace_with_mask(lines[name], outside.combine_chunks(), pa.array(strays[name]))
        lines = lines.set_column(lines.column_names.index(name), name, column)
    if moved:
        books.notes.append(
            f"{counted(len(moved), 'entry is', 'entries are')} dated outside {books.start} to {books.end} "
            f"but booked within it, and so given the nearest day of the period booked: {listed([*moved])}."
        )
    return lines

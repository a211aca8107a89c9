"""What any audit file holds, gathered as it is read."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import pyarrow as pa

from finaudit.readers import limits
from finaudit.readers.audit_files.stated import UNNUMBERED
from finaudit.readers.names import quoted
from finaudit.readers.report import Check
from scoring.errors import DataError

_BATCH = 20_000
_NUMBER = re.compile(r"[-+]?(?:\d{1,18}(?:\.\d{0,18})?|\.\d{1,18})(?:[eE][-+]?\d)?", re.A)
_DAY = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d:\d\d:\d\d)[\d.]*)?(?:Z|[-+]\d\d:\d\d)?", re.A)


class Line(NamedTuple):
    """All text, and dates as ISO writes them."""

    entry: str
    source: str
    date: str
    account: str
    party: str = ""
    reference: str = ""
    description: str = ""
    poster: str = ""
    entered: str = ""
    period: str = ""


@dataclass
class Sums:
    """`debits` and `credits` count a negative amount on the other side; those `as_written`, on its own."""

    lines: int = 0
    debits: Decimal = Decimal(0)
    credits: Decimal = Decimal(0)
    debits_as_written: Decimal = Decimal(0)
    credits_as_written: Decimal = Decimal(0)

    def add(self, debit: Decimal, credit: Decimal) -> None:
        self.lines += 1
        self.debits += max(debit - credit, Decimal(0))
        self.credits += max(credit - debit, Decimal(0))
        self.debits_as_written += debit
        self.credits_as_written += credit


def balances() -> defaultdict[str, Decimal]:
    return defaultdict(Decimal)


def held(balances: Mapping[str, Decimal]) -> dict[str, Decimal]:
    return {account: balance for account, balance in balances.items() if balance}


@dataclass
class Books:
    """Balances are by account, with debits positive.

    Attributes:
        start: The day on which the opening balances stand, if the file names it.
        end: The last day that the file covers, if it names it.
        year_end: The last day of a financial year, if the file shows it.
        periods: The first and last day of each `Line.period` that is known.
        sources: The sources that get another name once all is read.
        posted_opening: What the journal's own opening entries bring in.
        last_year: Last year's balances, where they are stated, and apart from them its `last_results`.
        empty: The entries that have no lines.
        closing: Empty where the file states none.
    """

    format: str
    company: str = ""
    currency: str = ""
    start: str = ""
    end: str = ""
    year_end: str = ""
    periods: dict[str, tuple[str, str]] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)
    opening: defaultdict[str, Decimal] = field(default_factory=balances)
    moved: defaultdict[str, Decimal] = field(default_factory=balances)
    closing: defaultdict[str, Decimal] = field(default_factory=balances)
    posted_opening: defaultdict[str, Decimal] = field(default_factory=balances)
    last_year: defaultdict[str, Decimal] = field(default_factory=balances)
    last_results: defaultdict[str, Decimal] = field(default_factory=balances)
    entries: int = 0
    empty: list[str] = field(default_factory=list)
    _counted: int = 0
    sums: Sums = field(default_factory=Sums)
    checks: list[Check] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _rows: list[tuple[str, ...]] = field(default_factory=list)
    _batches: list[pa.Table] = field(default_factory=list)
    _bytes: int = 0

    def post(self, line: Line, debit: Decimal, credit: Decimal = Decimal(0)) -> None:
        if not line.account:
            raise DataError(f"A line of entry {quoted(line.entry)} has no account.")
        self.sums.add(debit, credit)
        self.moved[line.account] += debit - credit
        self.keep(line, debit - credit)

    def numbered(self, number: str) -> str:
        """A file that is meant for import leaves the numbering to the receiver."""
        return number or f"{UNNUMBERED}{self.entries + 1})"

    def end_entry(self, entry: str) -> None:
        self.entries += 1
        if self._counted == self.sums.lines:
            self.empty.append(entry)
        self._counted = self.sums.lines

    def keep(self, line: Line, amount: Decimal) -> None:
        """Add a line that counts in no total."""
        if max(map(len, line)) > limits.MAX_AUDIT_FILE_TEXT:
            raise DataError(f"A text is longer than the limit of {limits.MAX_AUDIT_FILE_TEXT:,} letters.")
        self._rows.append((*line, *(("", f"{-amount:f}") if amount < 0 else (f"{abs(amount):f}", ""))))
        if len(self._rows) == _BATCH:
            self._pack()

    def lines(self) -> pa.Table:
        """The fields of `Line`, with `debit` and `credit`."""
        if self._rows:
            self._pack()
        return pa.concat_tables(self._batches)

    def _pack(self) -> None:
        names = [*Line._fields, "debit", "credit"]
        self._batches.append(pa.table([*map(pa.array, zip(*self._rows, strict=True))], names))
        self._rows, self._bytes = [], self._bytes + self._batches[-1].nbytes
        limits.check_shape(self.sums.lines, len(names))
        limits.check_unpacked(self._bytes, self._bytes)  # An entry's text is repeated on each of its lines.


def amount_of(text: str) -> Decimal:
    """Blank is nil. The formats allow no separator of thousands, so a comma can only be a decimal mark."""
    if text and not _NUMBER.fullmatch(text.replace(",", ".")):
        raise DataError(f"{quoted(text)} is not an amount.")
    return Decimal(text.replace(",", ".") or 0)


def moment_of(text: str) -> str:
    """The day, with the time if there is one. It is the books' own time, so a zone is dropped."""
    try:
        if found := _DAY.fullmatch(text):
            return f"{date(*map(int, found.groups()[:3]))} {found[4] or ''}".rstrip()
    except ValueError:
        pass
    raise DataError(f"{quoted(text)} is not a date." if text else "An entry has no date.")


def optional_moment(text: str) -> str:
    """Packages fill a date that they lack with zeros, or with the first day that they can store."""
    return moment_of(text) if text[:4] > "1900" else ""

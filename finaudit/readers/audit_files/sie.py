"""Sweden's SIE 4E and 4I, after "SIE filformat", edition 4B of 30 September 2008.

Run on files of Avendo and Norstedts, and compared with parts of files of Fortnox and BL Administration.
"""

import io
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import IO, NoReturn

from finaudit.readers import limits
from finaudit.readers.audit_files.books import Books, Line, amount_of, balances, moment_of, optional_moment
from finaudit.readers.audit_files.charts import NORWAY, SWEDEN, type_in
from finaudit.readers.audit_files.proof import closing_check
from finaudit.readers.names import listed
from finaudit.readers.report import Check
from scoring.errors import DataError
from scoring.results.words import counted

# A quote that no space follows is part of the text: some packages do not escape theirs.
_FIELD = re.compile(r'"((?:\\"(?!\s*$)|"(?![\s}]|$)|[^"])*+)"?|([{}])|([^\s{}][^\s}]*)', re.A)
_TYPES = {"T": "Asset", "S": "Liabilities and equity", "I": "Income", "K": "Expense"}
_CUSTOMER, _SUPPLIER, _INVOICE = "8", "9", "10"  # reserved dimensions
_MOST_FIELDS, _SAMPLE = 8, 1024**2
# The accounts on which a subledger posts: receivables, payables, stock, payroll and fixed assets.
_SUBLEDGER = re.compile(r"(15)|(244)|(14)|(27|7[0-5])|(1[0-2])")
_FEWEST_FED, _MOSTLY = 5, 0.8
_CLASSES = {"1": "Asset", "2": "Liabilities and equity", "3": "Income", **dict.fromkeys("4567", "Expense")}


def read_sie(stream: IO[bytes]) -> Books:
    reader = _Reader()
    for number, text in enumerate(_lines(stream), 1):
        try:
            reader.take(text)
        except DataError as error:
            raise DataError(f"Line {number:,}: {error}") from error
    return reader.finished()


def refuse_sie_5(stream: IO[bytes]) -> NoReturn:
    raise DataError("This is SIE 5, which is not read. Export it as SIE 4.")


def _lines(stream: IO[bytes]) -> Iterator[str]:
    """The format prescribes code page 437, and packages that write another still declare that one."""
    start = stream.read(_SAMPLE)
    stream.seek(0)
    encoding = max(
        ("utf-8-sig", "cp437", "cp1252", "utf-16"),
        key=lambda each: len(re.findall("[åäöéüÅÄÖ]|^#", start.decode(each, "replace"))),
    )
    text = io.TextIOWrapper(stream, encoding, "replace")
    while line := text.readline(limits.MAX_AUDIT_FILE_TEXT + 1):
        if len(line) > limits.MAX_AUDIT_FILE_TEXT:
            raise DataError(f"A line is longer than the limit of {limits.MAX_AUDIT_FILE_TEXT:,} letters.")
        yield line.replace("\x1a", "").strip()  # DOS marks the end of a file.


def _split(text: str) -> tuple[list[str], list[str], str]:
    """The fields, among which an object list is a blank; that list; and what the checksum covers."""
    fields: list[str] = []
    objects: list[str] = []
    into, summed = fields, []
    for quoted, brace, bare in _FIELD.findall(text):
        if brace:
            fields += [""] * (brace == "{")
            into = objects if brace == "{" else fields
        else:
            summed.append(bare or quoted.replace('\\"', '"'))
            into.append(summed[-1].strip())
    return fields + [""] * _MOST_FIELDS, objects, "".join(summed)


class _Reader:
    def __init__(self) -> None:
        self.books = Books("SIE 4", currency="SEK")
        self.voucher: Line | None = None
        self.objects: dict[tuple[str, str], str] = {}
        self.added: tuple[list[str], list[str]] | None = None
        self.corrections = {"#RTRANS": 0, "#BTRANS": 0}
        self.checksum: int | None = None
        self.kind = self.chart = ""
        self.outside = balances()  # what vouchers that are dated in another year post
        self.subledgers: set[int | None] = set()
        # For each series, its vouchers on each subledger's accounts; and under 0, all of them.
        self.series: defaultdict[str, Counter[int | None]] = defaultdict(Counter)

    def take(self, text: str) -> None:
        if text == "}":
            self._close()
        (label, *fields), objects, summed = _split(text.removeprefix("{"))
        label, books = label.upper(), self.books
        if label == "#KSUMMA":
            self._check_sum(fields[0])
        elif self.checksum is not None:
            self.checksum = zlib.crc32(summed.encode("cp437", "replace"), self.checksum)
        match label, *fields[:3]:
            case (("#TRANS" | "#RTRANS" | "#BTRANS"), *_):
                self._row(label, fields, objects)
            case "#VER", *_:
                self._open(*fields[:6])
            case "#KONTO", account, name, _:
                books.names[account] = name
            case "#KTYP", account, kind, _:
                books.types[account] = _TYPES.get(kind.upper(), "")
            case "#OBJEKT", dimension, code, name:
                self.objects[dimension, code] = name
            case "#IB", "0", account, amount:
                books.opening[account] += amount_of(amount)
            case (("#UB" | "#RES"), "0", account, amount):
                books.closing[account] = amount_of(amount)
            case "#UB", "-1", account, amount:
                books.last_year[account] = amount_of(amount)
            case "#RES", "-1", account, amount:
                books.last_results[account] = amount_of(amount)
            case "#RAR", "0", start, end:
                books.start, books.end = optional_moment(start)[:10], optional_moment(end)[:10]
            case "#FNAMN", name, *_:
                books.company = name
            case "#VALUTA", code, *_:
                books.currency = code
            case "#KPTYP", chart, *_:
                self.chart = chart.upper()
            case "#SIETYP", kind, *_:
                self.kind = kind

    def _open(self, series: str, number: str, day: str, text: str, entered: str, sign: str) -> None:
        self._close()
        entry, source = f"{series} {self.books.numbered(number)}".lstrip(), series and f"Series {series}"
        self.voucher = Line(entry, source, moment_of(day), "", "", "", text, sign, optional_moment(entered))

    def _close(self) -> None:
        if self.voucher:
            self._post_added()
            self.books.end_entry(self.voucher.entry)
            self.series[self.voucher.source].update({0, *self.subledgers} if self.subledgers else ())
        self.voucher, self.subledgers = None, set()

    def _row(self, label: str, fields: list[str], objects: list[str]) -> None:
        """A removed row does not count, and an added one should be repeated by the #TRANS after it."""
        if fields[1]:  # The object list is left out, so this is the amount.
            fields.insert(1, "")
        added = self.added[0] if self.added else None
        if (
            label == "#TRANS"
            and added
            and (added[0], amount_of(added[2])) == (fields[0], amount_of(fields[2]))
        ):
            self.added = None
            self._post(fields, objects, added)
            return
        self._post_added()
        if label == "#TRANS":
            self._post(fields, objects)
        else:
            self.corrections[label] += 1
            self.added = (fields, objects) if label == "#RTRANS" else None

    def _post_added(self) -> None:
        if self.added:
            self._post(*self.added, self.added[0])
        self.added = None

    def _post(self, fields: list[str], listing: list[str], added: list[str] | None = None) -> None:
        account, _, amount, day, text, _, sign = fields[:7]
        books, objects = self.books, dict(zip(listing[::2], listing[1::2], strict=False))
        if (voucher := self.voucher) is None:
            raise DataError("A #TRANS stands outside any #VER.")
        if not amount:
            raise DataError("A #TRANS lacks its amount.")
        entered, day = voucher.entered, optional_moment(day) if len(day) == 8 and day.isdigit() else ""
        if added:  # Packages date such a row with the day on which it was added.
            entered, sign, day = optional_moment(added[3]) or entered, added[6] or sign, ""
        if not books.start <= voucher.date <= (books.end or "9"):
            self.outside[account] += amount_of(amount)
            day = ""
        parties = (
            self.objects.get(pair) or pair[1] for pair in objects.items() if pair[0] in (_CUSTOMER, _SUPPLIER)
        )
        line = voucher._replace(
            # A row's own date holds, unless it would take the row out of its voucher's year.
            date=day if day and books.start <= day <= (books.end or "9") else voucher.date,
            account=account,
            party=next(parties, ""),
            reference=objects.get(_INVOICE, ""),
            description=": ".join(filter(None, dict.fromkeys([voucher.description, text]))),
            poster=sign or voucher.poster,
            entered=entered,
        )
        self.subledgers.add(found.lastindex if (found := _SUBLEDGER.match(account)) else 0)
        books.post(line, amount_of(amount))

    def _check_sum(self, stated: str) -> None:
        """The first #KSUMMA starts a CRC-32, and the second states it."""
        if stated and self.checksum is not None:
            holds = amount_of(stated) in (self.checksum, self.checksum - 2**32)
            said = "fits its content" if holds else "does not fit its content, which may have been edited"
            self.books.checks.append(Check(f"The file's checksum {said}.", holds))
        self.checksum = None if stated else 0

    def finished(self) -> Books:
        books = self.books
        if self.voucher is not None or self.checksum is not None:
            lacking = "closing #KSUMMA" if self.voucher is None else "closing brace of its last entry"
            raise DataError(f"The file is cut off: it lacks the {lacking}. Export it again.")
        if not books.sums.lines and self.kind in ("1", "2", "3"):
            raise DataError(
                f"This is SIE {self.kind}, which has balances but no entries. Export it as SIE 4."
            )
        books.opening = books.opening or books.last_year
        self._place_the_year()
        if self._type_the_accounts():
            self._name_manual_series()
        if any(self.corrections.values()):
            added, removed = (counted(count, "line") for count in self.corrections.values())
            books.notes.append(
                f"Entries are read as corrected: with {added} added later, and without {removed} struck out."
            )
        return books

    def _place_the_year(self) -> None:
        """Vouchers that are dated in another year belong to this one only if its closing balances say so."""
        books = self.books
        if books.start and books.end:
            books.year_end = books.end
            if (date.fromisoformat(books.end) - date.fromisoformat(books.start)).days > 371:
                books.notes.append(
                    f"The year runs from {books.start} to {books.end}. Accounts show only its last twelve "
                    "months as this year's."
                )
        if self.outside and not (books.closing and closing_check(books).holds):
            books.end = ""
            for account, amount in self.outside.items():
                books.moved[account] -= amount

    def _type_the_accounts(self) -> bool:
        """#KTYP holds, and the chart refines it. The answer is whether that is today's BAS."""
        books = self.books
        stated = {each: kind for each, kind in books.types.items() if kind and each[:1] in _CLASSES}
        fitting = sum(kind == _CLASSES[each[0]] for each, kind in stated.items()) >= _MOSTLY * len(stated)
        if not fitting or not re.search(r"^$|BAS|^NE2007|^NS ?4102", self.chart):
            return False
        chart = NORWAY if self.chart.startswith("NS") else SWEDEN
        # A file that names no chart is BAS 95 by the rules, so only the accounts show an older layout.
        if books.names.get("1010", "").lower().startswith("kassa"):
            chart = _CLASSES
        for each in {*books.names, *books.moved, *books.opening, *books.last_year, *books.last_results}:
            in_the_balance_sheet = books.types.get(each) in (_TYPES["T"], _TYPES["S"])
            if len(each) > 3 and (not books.types.get(each) or in_the_balance_sheet == (each < "3")):
                books.types[each] = type_in(chart, each) or books.types.get(each, "")
        return chart is SWEDEN

    def _name_manual_series(self) -> None:
        """The format gives a series no meaning, but one that a subledger feeds keeps to its accounts."""
        fed = {
            series
            for series, counts in self.series.items()
            if counts[0] >= _FEWEST_FED and any(n >= _MOSTLY * counts[0] for on, n in counts.items() if on)
        }
        manual = [series for series, counts in self.series.items() if series and counts and series not in fed]
        if fed and manual:
            self.books.sources = {series: f"{series} (manual)" for series in manual}
            self.books.notes.append(
                "SIE does not say what is posted by hand. Series that are short, or do not keep to "
                f"customers, suppliers, stock, payroll or fixed assets, count as manual: {listed(manual)}."
            )

"""Sweden's SIE 4, after edition 4B of its specification."""

import io
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import IO

from finaudit.readers import limits
from finaudit.readers.audit_files.books import Books, Line, amount_of, moment_of, optional_moment
from finaudit.readers.audit_files.charts import SWEDEN, type_in
from finaudit.readers.report import Check
from scoring.errors import DataError
from scoring.results.words import counted

# A quote that no space follows is part of the text: some packages do not escape theirs.
_FIELD = re.compile(r'"((?:\\"(?!\s*$)|"(?![\s}]|$)|[^"])*+)"?|([{}])|([^\s{}][^\s}]*)', re.A)
_TYPES = {"T": "Asset", "S": "Liabilities and equity", "I": "Income", "K": "Expense"}
_CUSTOMER, _SUPPLIER, _INVOICE = "8", "9", "10"  # reserved dimensions
_MOST_FIELDS, _SAMPLE = 8, 1024**2


def read_sie(stream: IO[bytes]) -> Books:
    reader = _Reader()
    for number, text in enumerate(_lines(stream), 1):
        try:
            reader.take(text)
        except DataError as error:
            raise DataError(f"Line {number:,}: {error}") from error
    return reader.finished()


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
        yield line.strip()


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
        self.last_closing: defaultdict[str, Decimal] = defaultdict(Decimal)
        self.added: list[str] = []
        self.corrections = {"#RTRANS": 0, "#BTRANS": 0}
        self.checksum: int | None = None
        self.follows_bas = True

    def take(self, text: str) -> None:
        if text == "}":
            self._close()
        (label, *fields), objects, summed = _split(text)
        label, books = label.upper(), self.books
        if label == "#KSUMMA":
            self._check_sum(fields[0])
        elif self.checksum is not None:
            self.checksum = zlib.crc32(summed.encode("cp437", "replace"), self.checksum)
        match label, *fields[:3]:
            case "#TRANS", *_:
                self._post(fields, dict(zip(objects[::2], objects[1::2], strict=False)))
            case (("#RTRANS" | "#BTRANS"), *_):
                # A removed line does not count, and an added one is repeated by the #TRANS after it.
                self.corrections[label] += 1
                self.added = fields if label == "#RTRANS" else []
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
                self.last_closing[account] += amount_of(amount)
            case "#RAR", "0", start, _:
                books.start = optional_moment(start)
            case "#FNAMN", name, *_:
                books.company = name
            case "#VALUTA", code, *_:
                books.currency = code
            case "#KPTYP", chart, *_:
                self.follows_bas = not chart or "BAS" in chart.upper()

    def _open(self, series: str, number: str, day: str, text: str, entered: str, sign: str) -> None:
        self._close()
        # A file that is meant for import leaves the numbering to the receiver.
        entry = f"{series} {number or f'(unnumbered {self.books.entries + 1})'}".lstrip()
        source = f"Series {series}" if series else ""
        self.voucher = Line(entry, source, moment_of(day), "", "", "", text, sign, optional_moment(entered))
        self.added = []

    def _close(self) -> None:
        if self.voucher:
            self.books.end_entry(self.voucher.entry)
        self.voucher = None

    def _post(self, fields: list[str], objects: dict[str, str]) -> None:
        account, _, amount, _, text, _, sign = fields[:7]
        if (voucher := self.voucher) is None:
            raise DataError("A #TRANS stands outside any #VER.")
        if not amount:
            raise DataError("A #TRANS lacks its object list or its amount.")
        entered = voucher.entered
        if self.added[:1] == [account]:
            entered, sign = optional_moment(self.added[3]) or entered, self.added[6] or sign
        self.added = []
        parties = (
            self.objects.get(pair) or pair[1] for pair in objects.items() if pair[0] in (_CUSTOMER, _SUPPLIER)
        )
        line = voucher._replace(
            account=account,
            party=next(parties, ""),
            reference=objects.get(_INVOICE, ""),
            description=": ".join(filter(None, dict.fromkeys([voucher.description, text]))),
            poster=sign or voucher.poster,
            entered=entered,
        )
        self.books.post(line, amount_of(amount))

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
        books.opening = books.opening or self.last_closing
        if self.follows_bas:
            numbers = {*books.names, *books.moved, *books.opening}
            books.types |= {
                each: kind for each in numbers if len(each) > 3 and (kind := type_in(SWEDEN, each))
            }
        if any(self.corrections.values()):
            added, removed = (counted(count, "line") for count in self.corrections.values())
            books.notes.append(
                f"Entries are read as corrected: with {added} added later, and without {removed} struck out."
            )
        return books

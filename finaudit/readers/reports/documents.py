"""The documents in a file, one at a time. Their format is told from the content, never from the name."""

import csv
import gzip
import hashlib
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import IO

from finaudit.readers.files import GZIP, ZIP, check_archive, members
from finaudit.readers.formats.encodings import to_utf8
from finaudit.readers.questions import Answers
from finaudit.readers.reports.inline_xbrl import Tagged, read_tags
from finaudit.readers.reports.markup import parse_html, parse_xhtml, text_of
from scoring.errors import DataError

MB = 1024**2
MAX_DOCUMENT_BYTES = 200 * MB
MAX_LETTERS = 10_000_000
MAX_DOCUMENTS = 50_000
_START = 64 * 1024
_INLINE = re.compile(rb"""xmlns(:[\w-]+)?\s*=\s*["']http://www\.xbrl\.org/20(08|13)/inlineXBRL["']""")
_MARKUP = re.compile(rb"<(!doctype html|html|body|div|p)[\s>]", re.I)


class DocumentFormat(StrEnum):
    TAGGED = "inline XBRL"
    PDF = "PDF"
    HTML = "HTML"
    TEXT = "text"


@dataclass(frozen=True, eq=False)
class Document:
    """A file that is not read yet. `format` is None if it is no report."""

    name: str
    opener: Callable[[], IO[bytes]]

    @cached_property
    def format(self) -> DocumentFormat | None:
        with _unpacked(self.opener()) as stream:
            return format_of(stream.read(_START))

    def data(self) -> bytes:
        with _unpacked(self.opener()) as stream:
            data = stream.read(MAX_DOCUMENT_BYTES + 1)
        if len(data) > MAX_DOCUMENT_BYTES:
            raise DataError(f"The report is larger than the limit of {MAX_DOCUMENT_BYTES // MB} MB.")
        return data

    def read(self, answers: Answers, *, with_text: bool = True) -> "Content":
        data, tagged, unread_pages = self.data(), None, 0
        if self.format is DocumentFormat.TAGGED:
            tagged = read_tags(root := parse_xhtml(data))
            text = text_of(root) if with_text else ""
        elif self.format is DocumentFormat.PDF:
            from finaudit.readers.reports.pdf_text import pdf_text

            text, unread_pages = pdf_text(data)
        elif self.format is DocumentFormat.HTML:
            text = text_of(parse_html(data, answers))
        else:
            text = to_utf8(data, answers)[0].decode("utf-8-sig", "replace")
        if len(text) > MAX_LETTERS:
            raise DataError(f"The report's text is longer than the limit of {MAX_LETTERS:,} letters.")
        return Content(hashlib.sha256(data).hexdigest(), text, tagged, unread_pages)


@dataclass(frozen=True)
class Content:
    sha256: str
    text: str
    tagged: Tagged | None
    unread_pages: int


@contextmanager
def documents_in(stream: IO[bytes], name: str) -> Iterator[list[Document]]:
    """The file itself, or the members of a ZIP. Either may be gzipped."""

    def rewound() -> IO[bytes]:
        stream.seek(0)
        return stream

    if rewound().read(4) != ZIP:
        yield [_document(name, rewound)]
        return
    with zipfile.ZipFile(stream) as archive:
        check_archive(archive)
        if len(parts := members(archive)) > MAX_DOCUMENTS:
            raise DataError(f"The archive holds more than the limit of {MAX_DOCUMENTS:,} files. Split it.")
        yield [_document(part.filename, partial(archive.open, part)) for part in parts]


@contextmanager
def _unpacked(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    packed = stream.read(2) == GZIP
    stream.seek(0)
    yield gzip.GzipFile(fileobj=stream) if packed else stream  # type: ignore[misc]


def _document(name: str, opener: Callable[[], IO[bytes]]) -> Document:
    return Document(PurePosixPath(name).name.removesuffix(".gz"), opener)


def format_of(start: bytes) -> DocumentFormat | None:
    if b"%PDF-" in start[:1024]:
        return DocumentFormat.PDF
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.decode("utf-16", "ignore").encode()
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"<"):
        return (
            DocumentFormat.TAGGED
            if _INLINE.search(start)
            else DocumentFormat.HTML
            if _MARKUP.search(start)
            else None
        )
    return (
        DocumentFormat.TEXT if start and b"\0" not in start and _is_prose(start.decode("latin-1")) else None
    )


def _is_prose(start: str) -> bool:
    """Sentences, and not rows with one number of cells each."""
    if start.startswith("{") or len(re.findall(r"[a-z]{2} [a-z]{2,20} [a-z]{2}", start)) < len(start) / 200:
        return False
    for delimiter in ",;\t|":
        rows = [row for row in csv.reader(io.StringIO(start, newline=""), delimiter=delimiter) if any(row)]
        # A title may stand above the header, and the last row may be cut short.
        for at, header in enumerate(rows[:6]):
            if len(header) > 1 and all(len(cell.split()) <= 5 for cell in header):
                widths = [len(row) for row in rows[at + 1 : -1] or rows[at + 1 :]]
                if widths and widths.count(len(header)) >= 0.8 * len(widths):
                    return False
    return True

"""The address, date and id headers of an mbox or a ZIP of `.eml` files. Nothing else is kept or decoded."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from email.errors import HeaderParseError
from email.header import decode_header
from email.parser import HeaderParser
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from finaudit.readers import limits
from finaudit.readers.files import GZIP, ZIP, check_archive, members, reading
from finaudit.readers.formats.workbooks import is_workbook
from finaudit.readers.messages.addresses import addresses_in
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.running.progress import Progress

_START_BYTES = 64 * 1024
_LONGEST_LINE = 1024**2
_LONGEST_HEADERS = 8 * 1024**2
_FIELDS = ("message-id", "from", "to", "cc", "bcc", "date")
_KEPT = re.compile(rb"(?i)(?:message-id|from|sender|to|cc|bcc|date)[ \t]*:")
_HEADER = re.compile(rb"[!-9;-~]+[ \t]*:")
_FIRST_HEADER = re.compile(rb"[A-Za-z][\w.-]*:(?!//)|>From ")
# A body may have a line that begins with "From ". One that starts a message has one word, the sender, and
# then a date with its time, unless the mailbox never has those; and headers follow it.
_SEPARATOR = re.compile(
    rb'(?:\xef\xbb\xbf)?From (?:"[^"]*"|\S+ at )?[^\s,;|]*(?: +[A-Z][a-z]{2},? .{0,20}\d\d?:\d\d| *\r?$)'
)


def _is_mailbox(start: bytes) -> bool:
    """Whether a file that starts so is an mbox or one message."""
    start = start.lstrip(b"\xef\xbb\xbf\r\n").replace(b"\r", b"\n")
    return bool(
        _SEPARATOR.match(start.partition(b"\n")[0])
        or (_HEADER.match(start) and re.search(rb"(?im)^from:", start))
    )


def holds_mailbox(path: Path, name: str) -> bool:
    """Whether the file is an mbox, a message, or an archive with either."""
    with reading(name), path.open("rb") as stream, _mailboxes_in(stream) as (mailboxes, _):
        return next(mailboxes, None) is not None


def open_mailbox(path: Path, name: str, progress: Progress) -> tuple[Table | None, int]:
    """The messages, or None for a file that is no mailbox; and the number of other files in an archive."""
    if not path.is_file():
        return None, 0
    limits.check_size(size := path.stat().st_size)
    with reading(name or path), path.open("rb") as stream, _mailboxes_in(stream) as (mailboxes, others):
        if first := next(mailboxes, None):
            table = _read(
                chain([first], mailboxes), lambda words: progress(0.5 * stream.tell() / size, words)
            )
            return table, others
    if others > 1:
        raise DataError(
            "The archive holds no .eml files. Outlook's .msg and .pst are not read: export the mail as "
            "an mbox or a ZIP of .eml files."
        )
    return None, 0


@contextmanager
def _mailboxes_in(stream: io.BufferedReader) -> Iterator[tuple[Iterator[IO[bytes]], int]]:
    """A file's mailboxes and messages, and how many other files stand beside them."""
    start = stream.peek(4)
    if start.startswith(ZIP):
        with zipfile.ZipFile(stream) as archive:
            check_archive(archive)
            files = members(archive)
            parts = [part for part in files if _holds_mail(archive, part)]
            yield map(archive.open, parts), 0 if is_workbook(archive) else len(files) - len(parts)
    else:
        with gzip.open(stream) if start.startswith(GZIP) else stream as content:
            found = _is_mailbox(content.read(_START_BYTES))
            content.seek(0)
            yield iter([cast("IO[bytes]", content)] if found else []), 0


def _holds_mail(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bool:
    with archive.open(part) as content:
        return part.filename.lower().endswith(".eml") or _is_mailbox(content.read(_START_BYTES))


def _read(streams: Iterable[IO[bytes]], tell: Callable[[str], None]) -> Table:
    """A row for each message, with its headers as columns."""
    columns: dict[str, list[str]] = {name: [] for name in _FIELDS}
    count = 0
    for stream in streams:
        for lines in _header_blocks(stream):
            count += 1
            limits.check_shape(count, len(_FIELDS))
            if count % 1000 == 0:
                tell(f"Read {count:,} messages")
            headers = HeaderParser().parsestr(b"".join(lines).decode(errors="replace"))
            for name in ("to", "cc", "bcc"):
                columns[name].append(_addresses(headers.get_all(name, [])))
            columns["from"].append(_addresses(headers.get_all("from") or headers.get_all("sender", [])))
            columns["message-id"].append(headers.get("message-id", ""))
            columns["date"].append(_time(headers.get("date", "")))
    if not count:
        raise DataError("The mailbox holds no messages.")
    return Table.from_frame(pa.table(columns))


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Whichever way they end. Latin-1 gives every byte back as it was."""
    with io.TextIOWrapper(stream, "latin-1") as text:
        for line in iter(partial(text.readline, _LONGEST_LINE), ""):
            yield line.encode("latin-1")


def _header_blocks(stream: IO[bytes]) -> Iterator[list[bytes]]:
    """For each message, the lines of the headers that are kept."""
    lines: list[bytes] | None = None
    in_mbox, in_headers, dated, kept, size, total = False, True, False, False, 0, 0
    for line, following in pairwise(chain(_lines(stream), [b""])):
        total += len(line)
        limits.check_unpacked(total, total)
        if _SEPARATOR.match(line) and (
            lines is None or (in_mbox and _FIRST_HEADER.match(following) and not (dated and b":" not in line))
        ):
            dated = b":" in line
            if lines is not None:
                yield lines
            lines, in_mbox, in_headers, kept, size = [], True, True, False, 0
        elif not line.strip(b"\r\n"):
            in_headers = in_headers and lines is None
            if not in_headers and not in_mbox:
                break
        elif in_headers:
            if lines is None:
                lines, line = [], line.removeprefix(b"\xef\xbb\xbf")
            kept = kept if line[:1] in b" \t" else bool(_KEPT.match(line))
            if kept:
                lines.append(line)
                size += len(line)
            if size > _LONGEST_HEADERS:
                raise DataError(
                    f"A message has more than the limit of {_LONGEST_HEADERS // 1024**2} MB of headers."
                )
    if lines is not None:
        yield lines


def _addresses(headers: list[str]) -> str:
    """Some programs encode the whole header, address and all, and not only the display name."""
    text = " ".join(", ".join(headers).split())
    if "=?" not in text or addresses_in(text):
        return text
    try:
        return b"".join(part for part, _ in decode_header(text) if isinstance(part, bytes)).decode(
            errors="replace"
        )
    except HeaderParseError:
        return text


def _time(header: str) -> str:
    try:
        time = parsedate_to_datetime(header)
        # The library gives no zone for -0000, which is UTC with the sender's own zone unknown (RFC 5322).
        return time.isoformat(" ") + ("Z" if not time.tzinfo and "-0000" in header else "")
    except (ValueError, OverflowError):
        return header.strip() and "unreadable"

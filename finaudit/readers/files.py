"""The one entry from a file to a table. The format is told from the content, never from the name."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from finaudit.readers import limits
from finaudit.readers.audit_files.reading import START_BYTES, read_audit_file, reader_for
from finaudit.readers.filings.sec import read_sec
from finaudit.readers.formats.delimited import read_delimited
from finaudit.readers.formats.parquet import read_parquet
from finaudit.readers.formats.workbooks import is_workbook, read_workbook
from finaudit.readers.names import listed
from finaudit.readers.questions import Answers
from finaudit.readers.statements.quickbooks import read_quickbooks_statement
from finaudit.readers.table import Table
from scoring.errors import DataError

PREVIEW_BYTES = 16 * 1024**2
PREVIEW_ROWS = 20_000
GZIP, ZIP, _XLS, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_OUTLOOK, _PDF = b"!BDN", b"%PDF-"
_DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)


def open_table(
    path: Path | str,
    *,
    name: str = "",
    sheet: str | None = None,
    preview: bool = False,
    answers: Answers | None = None,
) -> Table:
    """Read a file of any supported format. Raises `DataError` with a sentence for the user.

    Args:
        name: The file's name as the user knows it, where `path` is a stored copy.
        sheet: The sheet of a workbook; by default the largest that holds numbers.
        preview: Read only the first rows of a large file.
        answers: To the questions that an earlier call raised as `Unsettled`, such as `encoding` and
            `sheets`. The table keeps them, and a mapping that is proposed for it starts with them.
    """
    path, answers = Path(path), answers or {}
    with reading(name or path), path.open("rb") as stream:
        if stream.seekable():
            limits.check_size(path.stat().st_size)
            table = _read(stream, sheet, preview, answers)
        else:
            piped = stream.read(limits.MAX_UPLOAD_BYTES + 1)
            limits.check_size(len(piped))
            table = _read(io.BytesIO(piped), sheet, preview, answers)
    table.check_row_lengths()
    if table.mapping is None and (statement := read_quickbooks_statement(table)) is not None:
        table = replace(statement, sheet=table.sheet, sheets=table.sheets)
    return replace(table, answers=answers, source=Path(Path(name or path).name.removesuffix(".gz")).stem)


@contextmanager
def reading(name: Path | str) -> Iterator[None]:
    """Turn a failure to read or unpack a file into a `DataError`."""
    try:
        yield
    except _DAMAGED as error:
        raise DataError("The file is damaged or cut off, and cannot be unpacked.") from error
    except OSError as error:
        raise DataError(f"{name} cannot be read: {error.strerror or 'it is damaged'}.") from error


def check_archive(archive: zipfile.ZipFile) -> None:
    """Refuse a ZIP that is past the limits, from its directory alone."""
    parts = archive.infolist()
    limits.check_unpacked(sum(part.compress_size for part in parts), sum(part.file_size for part in parts))
    if any(part.flag_bits & 1 for part in parts):
        raise DataError("The archive is protected by a password. Save a copy without one.")


def members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The files that the user packed, without those that macOS adds."""
    return [p for p in archive.infolist() if not p.is_dir() and not p.filename.startswith("__MACOSX/")]


def _read(
    stream: IO[bytes], sheet: str | None, preview: bool, answers: Answers, packed: bool = False
) -> Table:
    start = stream.read(64)
    stream.seek(0)
    most_rows = PREVIEW_ROWS if preview else None
    if start.startswith(ZIP):
        with zipfile.ZipFile(stream) as archive:
            check_archive(archive)
            if is_workbook(archive):
                return read_workbook(stream, sheet, most_rows, answers, archive)
            if (filings := read_sec(stream)) is not None:
                return filings
            if (tagged := _tagged(stream)) is not None:
                return tagged
            _check_not_nested(packed)
            return _read(io.BytesIO(_only_member(archive)), sheet, preview, answers, packed=True)
    if start.startswith(GZIP):
        _check_not_nested(packed)
        return _read(_gunzip(stream, preview), sheet, preview, answers, packed=True)
    if start.startswith(_XLS):
        return read_workbook(stream, sheet, most_rows, answers)
    if start.startswith(_OUTLOOK):
        raise DataError(
            "Outlook's .pst and .ost files are not read. Export the mail as an mbox or a ZIP of .eml files, "
            "for example with readpst, or export a message trace from Microsoft 365 as CSV."
        )
    if start.startswith(_PARQUET):
        return read_parquet(stream, most_rows)
    if (books := read_audit_file(stream)) is not None:
        return books
    if start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
        if (facts := read_sec(stream)) is not None:
            return facts
        stream.seek(0)
    if start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<"):
        if (tagged := _tagged(stream)) is not None:
            return tagged
        stream.seek(0)
    if start.startswith(_PDF):
        raise DataError(
            "A PDF holds no table or tags to take figures from. Its text can be read as an annual report."
        )
    size = stream.seek(0, io.SEEK_END)  # Read without a size, the text would be held twice.
    stream.seek(0)
    wanted = min(size, PREVIEW_BYTES) if preview else size
    return read_delimited(stream.read(wanted), answers, complete=wanted == size)


def _tagged(stream: IO[bytes]) -> Table | None:
    from finaudit.readers.reports.figures import read_tagged  # which unpacks by this module's rules

    return read_tagged(stream)


def _check_not_nested(packed: bool) -> None:
    if packed:
        raise DataError("The file is an archive inside an archive. Unpack it first.")


def _only_member(archive: zipfile.ZipFile) -> bytes:
    names = [part.filename for part in members(archive)]
    if len(names) != 1:
        raise DataError(f"The archive holds {listed(names) or 'nothing'}. Unpack it and choose one file.")
    return archive.read(names[0])


def _gunzip(stream: IO[bytes], preview: bool) -> io.BytesIO:
    unpacked = io.BytesIO()
    with gzip.open(stream) as content:
        start = content.peek(START_BYTES)
        whole = start.startswith((ZIP, _XLS, _PARQUET, b"{", b"<")) or reader_for(start)
        enough = PREVIEW_BYTES if preview and not whole else None
        while (enough is None or unpacked.tell() <= enough) and (block := content.read(4 * 1024**2)):
            limits.check_unpacked(stream.tell(), unpacked.tell() + len(block))
            unpacked.write(block)
    limits.check_size(min(unpacked.tell(), 1))
    unpacked.seek(0)
    return unpacked

"""Users' files in the default storage: keeping, hashing and opening them."""

import hashlib
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import orjson
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from finaudit.outages import NO_DATABASE, outage
from finaudit.readers import limits
from finaudit.readers.questions import Answers

if TYPE_CHECKING:
    from finaudit.readers.table import Table

RECORDS, PACKED = ".records", ".packed"


class PackedFile(ContentFile):
    """A table as `readers.packed` writes it. Its key ends in `PACKED`."""


class RecordsFile(ContentFile):
    """Rows that were posted as JSON, in the shape of an uploaded file. Its key ends in `RECORDS`."""

    def __init__(self, records: Sequence[Mapping[str, Any]], name: str = "API batch.json") -> None:
        super().__init__(orjson.dumps(records, default=str), name)


@dataclass(frozen=True)
class Kept:
    key: str
    name: str
    sha256: str


@contextmanager
def stored(file: File, folder: str) -> Iterator[Kept]:
    """Write the file under a random key, before any lock is taken. It is removed again if the block fails."""
    limits.check_size(file.size)
    sha256 = sha256_of(file)
    suffix = RECORDS if isinstance(file, RecordsFile) else PACKED if isinstance(file, PackedFile) else ""
    key = default_storage.save(f"{folder}/{secrets.token_hex(16)}{suffix}", file)
    try:
        yield Kept(key, name_of(file), sha256)
    except BaseException as error:
        # A database that went away may have committed the row first.
        if outage(error) != NO_DATABASE:
            default_storage.delete(key)
        raise


def keep(folder: str, name: str, content: bytes) -> str:
    """Store a file that FinAudit made. Its key holds its SHA-256, so its row needs no column for that."""
    sha256 = hashlib.sha256(content).hexdigest()
    return default_storage.save(
        f"{folder}/{secrets.token_hex(8)}-sha256-{sha256}-{name}", ContentFile(content)
    )


def sha256_in(key: str) -> str:
    """Blank unless `keep` made the key."""
    found = re.search(r"/[0-9a-f]{16}-sha256-([0-9a-f]{64})-", key)
    return found[1] if found else ""


def name_of(file: File) -> str:
    """What its user calls it, cut to the length that a row holds."""
    return Path(file.name or "file").name[-255:]


def sha256_of(file: File) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()


def chunks_of(key: str) -> Iterator[bytes]:
    with default_storage.open(key) as file:
        yield from file.chunks()


def stored_table(
    key: str, name: str, *, sheet: str | None = None, preview: bool = False, answers: Answers | None = None
) -> "Table":
    """Read the file that default storage has under `key`, and that its user calls `name`."""
    from finaudit.readers.files import open_table
    from finaudit.readers.formats.posted_rows import unpack
    from finaudit.readers.table import Table

    if key.endswith(PACKED):
        with default_storage.open(key) as file:
            return unpack(file)
    if key.endswith(RECORDS):
        with default_storage.open(key) as file:
            return Table.from_records(orjson.loads(file.read()))
    with local_copy(key) as path:
        return open_table(path, name=name, sheet=sheet, preview=preview, answers=answers)


@contextmanager
def local_copy(key: str) -> Iterator[Path]:
    """A path to the stored file, which is fetched for the time being if it is not on this machine."""
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(key))
        return
    with TemporaryDirectory() as folder, default_storage.open(key) as file:
        with (path := Path(folder, "upload")).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        yield path

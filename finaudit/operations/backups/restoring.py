"""Restoring a backup into an empty installation, whole or not at all.

A backup gives only values. Tables and triggers come from this release's own migrations.
"""

import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.utils import validate_file_name
from django.db import Error as DatabaseError
from django.db import connection, transaction

from finaudit.errors import UserError
from finaudit.home import KEY_FILE, SHORTEST_KEY
from finaudit.jobs.models import Worker
from finaudit.jobs.workers import known_dead, live_workers
from finaudit.operations import hosts, schema
from finaudit.operations.backups import tables
from finaudit.operations.backups.manifest import (
    MANIFEST,
    NEWER,
    SECRET_KEY,
    Manifest,
    file_member,
    table_member,
)
from finaudit.operations.folder import put_in_place
from finaudit.outages import outage
from finaudit.trail.verification import forget_witness

# Real backups pack 2 to 20 times, and sparse figures more. Small ones cost nothing to unpack.
MAX_PACKING_RATIO = 300
LARGEST_MANIFEST = 2**28
_MALFORMED = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError, SuspiciousFileOperation),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


def restore_backup(path: Path) -> Manifest:
    """Leave the database at the backup's own migrations. The caller applies later ones."""
    schema.take_turn()
    with path.open("rb") as file, _refusing_damage(path), ZipFile(file) as archive:
        manifest, key = _inspect(archive, path.stat().st_size)
        draft = settings.HOME / f"{KEY_FILE}.new"
        # SQLite lets its schema change inside a transaction only if this comes first.
        with ExitStack() as undo, tables.written_once(), connection.constraint_checks_disabled():
            with transaction.atomic():
                _require_empty()
                _restore_tables(archive, manifest)
                for name in manifest.files:
                    if _restore_file(archive, name):
                        undo.callback(default_storage.delete, name)
                if key != settings.SECRET_KEY:
                    undo.callback(draft.unlink, missing_ok=True)
                    draft.write_text(key)
            undo.pop_all()
    if key != settings.SECRET_KEY:
        put_in_place(draft, settings.HOME / KEY_FILE)
    forget_witness()
    return manifest


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (DatabaseError, OSError, *_MALFORMED) as error:
        if cause := outage(error):
            raise UserError(f"{cause} Nothing was restored.") from error
        if isinstance(error, PermissionError):
            raise
        raise UserError(f"{path} is damaged, cut off or no FinAudit backup. Nothing was restored.") from error


def _inspect(archive: ZipFile, size: int) -> tuple[Manifest, str]:
    members = archive.infolist()
    if sum(member.file_size for member in members) > max(LARGEST_MANIFEST, MAX_PACKING_RATIO * size):
        raise UserError(f"The backup unpacks to more than the limit of {MAX_PACKING_RATIO} times its size.")
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise BadZipFile("Python unpacks the other methods without a bound on memory.")
    with archive.open(MANIFEST) as text, archive.open(SECRET_KEY) as secret:
        manifest, key = Manifest.from_json(text.read(LARGEST_MANIFEST)), secret.read(2**16).decode()
    if schema.unknown(manifest.migrations):
        raise UserError(NEWER)
    for name in manifest.files:
        validate_file_name(name, allow_relative_path=True)
    if len(key.strip()) < SHORTEST_KEY or not manifest.migrations:
        raise BadZipFile("It has no key or no tables.")
    if os.environ.get("FINAUDIT_SECRET_KEY") and key != settings.SECRET_KEY:
        raise UserError(
            "FINAUDIT_SECRET_KEY is not this backup's key, without which two-step sign-in would fail. "
            f"Set it to what `unzip -p FILE {SECRET_KEY}` prints, or unset it."
        )
    return manifest, key


def _require_empty() -> None:
    present = connection.introspection.table_names()
    if hosts.has_users():
        raise UserError(
            "This installation has users, and a restore never replaces data. "
            "Restore into a new FINAUDIT_HOME, or a new database at DATABASE_URL."
        )
    running = live_workers().values_list("name", flat=True) if Worker._meta.db_table in present else []
    if not all(map(known_dead, running)):
        raise UserError("FinAudit is running on this installation. Stop it, then restore.")


def _restore_tables(archive: ZipFile, manifest: Manifest) -> None:
    schema.drop()
    schema.build(manifest.migrations)
    models = {model._meta.db_table: model for model in schema.models_after(manifest.migrations)}
    if not models.keys() == manifest.columns.keys() == manifest.rows.keys():
        raise BadZipFile("Its tables are not those of its migrations.")
    with tables.references_checked_afterwards(list(models)):
        for table, model in models.items():
            fields: dict[str, Any] = {field.column: field for field in tables.stored_fields(model)}
            if sorted(fields) != sorted(manifest.columns[table]):
                raise BadZipFile("Its columns are not those of its migrations.")
            with archive.open(table_member(table)) as stream:
                try:
                    count = tables.load(model, [fields[column] for column in manifest.columns[table]], stream)
                except DatabaseError as error:
                    cause = outage(error) or f"{connection.display_name} refuses a row of the table {table}."
                    raise UserError(f"{cause} Nothing was restored.") from error
            if count != manifest.rows[table]:
                raise BadZipFile("Rows are missing.")
    for table, last in manifest.last_ids.items():
        tables.continue_ids(models[table], last)


def _restore_file(archive: ZipFile, name: str) -> bool:
    """Return whether it was written. The files may have outlived their database."""
    with archive.open(file_member(name)) as member:
        if not default_storage.exists(name):
            content = File(member)
            content.size = archive.getinfo(file_member(name)).file_size
            if (saved := default_storage.save(name, content)) != name:
                default_storage.delete(saved)
                raise BadZipFile("FinAudit gives no file such a name.")
            return True
        with default_storage.open(name) as present:
            if _digest(present) != _digest(member):
                raise UserError(f"{settings.FILES_PLACE} holds another file as {name}. Nothing was restored.")
    return False


def _digest(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()

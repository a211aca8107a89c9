"""Taking a backup while FinAudit runs."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import FileField
from django.utils import timezone

from finaudit import __version__
from finaudit.errors import UserError
from finaudit.moments import one_moment
from finaudit.operations import schema
from finaudit.operations.backups import tables
from finaudit.operations.backups.manifest import MANIFEST, SECRET_KEY, Manifest, file_member, table_member
from finaudit.operations.folder import put_in_place
from finaudit.trail.services import wait_for_writer

# A restore must not revive a session that has ended, or show a worker that is gone.
PASSING_TABLES = {"django_session", "accounts_cacheentry", "jobs_worker"}
# A mailbox that waits for its import still has subjects and bodies, which FinAudit never keeps.
UNKEPT_FILES = {("people_messageimport", "upload")}


def write_backup(path: Path) -> tuple[Manifest, list[str]]:
    """Return what it holds, and the files that rows name but that were gone before it began."""
    if path.exists():
        raise UserError(f"{path} exists already. A backup never replaces a file: choose another name.")
    if not path.absolute().parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist.")
    with TemporaryDirectory(prefix=f".{path.name[:50]}-", dir=path.parent) as folder:
        draft = Path(folder, "unfinished")
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            gone: set[str] = set()
            while not (manifest := _copy_one_moment(archive, gone)):
                wait_for_writer()  # a purge deletes its files just before it commits
            archive.writestr(SECRET_KEY, settings.SECRET_KEY)
            archive.writestr(MANIFEST, manifest.to_json())
        draft.chmod(0o600)
        put_in_place(draft, path)
    return manifest, sorted(gone)


def _copy_one_moment(archive: ZipFile, gone: set[str]) -> Manifest | None:
    """Return None if a file is newly missing: it may have been deleted, with its row, after this moment.

    Stored files never change, so those that are copied already serve for the next moment too.
    """
    with one_moment():
        migrations, made_at = schema.applied(), timezone.now()
        models = schema.models_after(migrations)
        named = set(_file_names(models))
        gone &= named
        names, copied = sorted(named - gone), set(archive.namelist())
        missing = [name for name in names if file_member(name) not in copied and not _copy(name, archive)]
        if missing:
            gone.update(missing)
            return None
        columns, rows = {}, {}
        for model in models:
            table = model._meta.db_table
            columns[table] = [field.column for field in tables.stored_fields(model)]
            with archive.open(table_member(table), "w", force_zip64=True) as stream:
                rows[table] = 0 if table in PASSING_TABLES else tables.dump(model, stream)
        when = made_at.isoformat(timespec="seconds")
        return Manifest(__version__, when, migrations, columns, rows, tables.last_ids(models), names)


def _file_names(models: list[Any]) -> Iterator[str]:
    for model in models:
        for field in tables.stored_fields(model):
            if isinstance(field, FileField) and (model._meta.db_table, field.name) not in UNKEPT_FILES:
                yield from filter(None, model._base_manager.order_by().values_list(field.name, flat=True))


def _copy(name: str, archive: ZipFile) -> bool:
    try:
        file = default_storage.open(name)
    except FileNotFoundError:
        return False
    # As it is: most stored files are packed already.
    with file, archive.open(ZipInfo(file_member(name)), "w", force_zip64=True) as member:
        shutil.copyfileobj(file, member, 2**20)
    return True

"""Deleting the stored files that no row names, such as those that a crash left."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.apps import apps
from django.core.files.storage import default_storage
from django.utils import timezone

from finaudit.erasure.relations import files_of
from finaudit.trail.services import record
from scoring.results.words import counted

GRACE = timedelta(days=2)
"""A file is written before the row that names it."""
FOLDERS = {"evidence", "imports", "jobs", "ledgers", "mailboxes", "messages", "runs", "snapshots"}
"""Swept even when no row names a file in them. A bucket may hold folders that are not FinAudit's."""
MARKERS = "installation"


def named_keys() -> set[str]:
    return set().union(*(files_of(model._base_manager.all()) for model in apps.get_models()))


def sweep() -> None:
    named, horizon, deleted = named_keys(), timezone.now() - GRACE, 0
    # Another database has used this store, and its rows may name files that this one's do not.
    if set(_keys_in(MARKERS)) - named:
        return
    for folder in FOLDERS | {key.partition("/")[0] for key in named if "/" in key}:
        for key in set(_keys_in(folder)) - named:
            with suppress(FileNotFoundError):
                if default_storage.get_modified_time(key) < horizon:
                    default_storage.delete(key)
                    deleted += 1
    if deleted:
        record(
            user=None, action="files.swept", summary=f"Deleted {counted(deleted, 'file')} that no row named"
        )


def _keys_in(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (f"{folder}/{name}" for name in files)
        for name in folders:
            yield from _keys_in(f"{folder}/{name}")

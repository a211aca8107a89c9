"""What `finaudit verify` checks of the stored files: every one that any `FileField` names.

A new kind of file is covered by itself. It must exist, and it is held to its SHA-256 if its row has that
beside it (`x_file` has `x_sha256`; `file` has `file_sha256` or `sha256`) or if `storage.keep` wrote it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import FileField

from finaudit.storage import sha256_in, sha256_of
from finaudit.trail.services import wait_for_writer

Keys = Callable[[], Iterable[str]]

_removers: list[Keys] = []


def register_removed(keys: Keys) -> None:
    """Add a function that gives the keys of files which were removed on purpose, though rows name them."""
    _removers.append(keys)


@dataclass(frozen=True)
class NamedFile:
    """`sha256` is blank where none was recorded."""

    field: Any
    row_id: Any
    key: str
    sha256: str

    def fault(self) -> str:
        if not self.sha256:
            return "" if default_storage.exists(self.key) else "is missing"
        try:
            with default_storage.open(self.key) as file:
                return "" if sha256_of(file) == self.sha256 else "no longer matches its SHA-256"
        except FileNotFoundError:
            return "is missing"
        except (PermissionError, IsADirectoryError):
            return "cannot be read"


def named_files() -> Iterator[NamedFile]:
    removed = _removed()
    for model in apps.get_models():
        columns = {field.name: field for field in model._meta.fields}
        for name, field in columns.items():
            if isinstance(field, FileField):
                beside = [f"{name}_sha256", f"{name.removesuffix('file')}sha256"]
                hashes = [column for column in beside if column in columns]
                rows = model._base_manager.filter(**{f"{name}__gt": ""}).order_by("pk")
                for pk, key, *recorded in list(rows.values_list("pk", name, *hashes[:1])):
                    if key not in removed:
                        yield NamedFile(field, pk, key, "".join(recorded) or sha256_in(key))


def file_faults() -> Iterator[str]:
    suspects = [(file, fault) for file in named_files() if (fault := file.fault())]
    if not suspects:
        return
    wait_for_writer()  # a file may have been deleted, with its row, while this check ran
    removed = _removed()
    for file, fault in suspects:
        model, name = file.field.model, file.field.name
        row = model._base_manager.filter(pk=file.row_id, **{name: file.key}).first()
        if row and file.key not in removed:
            what = f"{file.field.verbose_name} of the {model._meta.verbose_name} “{row}”"
            yield f"The {what} {fault}: {file.key}"


def _removed() -> set[str]:
    return {key for keys in _removers for key in keys()}

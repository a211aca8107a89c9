"""Stored files in a folder."""

import os
from pathlib import Path, PurePosixPath
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from finaudit.errors import MissingFile


class Folder(FileSystemStorage):
    """A file appears whole or not at all, and is on the disk before a row can name it."""

    def _open(self, name: str, mode: str = "rb") -> File:
        try:
            return super()._open(name, mode)  # type: ignore[misc]
        except FileNotFoundError as error:
            raise MissingFile from error

    def _save(self, name: str, content: File) -> str:
        draft = str(PurePosixPath(name).with_name(f".{uuid4().hex}.part"))
        try:
            super()._save(draft, content)  # type: ignore[misc]
            name = self.get_available_name(name)
            put_in_place(Path(self.path(draft)), Path(self.path(name)))
        finally:
            self.delete(draft)
        return name


def put_in_place(draft: Path, path: Path) -> None:
    """Rename a finished file so that a power cut leaves either all of it or none."""
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

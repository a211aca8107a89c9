"""Stored files in an S3 bucket. This needs the `s3` extra."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage

from finaudit.errors import MissingFile


@contextmanager
def _as_os_error() -> Iterator[None]:
    """Callers know one kind of failure for stored files, wherever those are."""
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        cause = error.response["Error"]["Code"] if isinstance(error, ClientError) else type(error).__name__
        raise ConnectionError(errno.EIO, f"The S3 bucket cannot be used ({cause})") from error


class Bucket(S3Storage):
    def get_default_settings(self) -> dict[str, Any]:
        return super().get_default_settings() | {
            "file_overwrite": False,
            "max_memory_size": 16 * 2**20,  # by default a download of any size stays in memory
            "object_parameters": {"ContentType": "application/octet-stream"},
            "client_config": Config(connect_timeout=5, read_timeout=60, retries={"mode": "standard"}),
        }

    @_as_os_error()
    def _open(self, name: str, mode: str = "rb") -> Any:
        try:
            return super()._open(name, mode).open()  # downloads now, so that it fails here
        except FileNotFoundError as error:
            raise MissingFile from error

    _save = _as_os_error()(S3Storage._save)
    exists = _as_os_error()(S3Storage.exists)
    delete = _as_os_error()(S3Storage.delete)

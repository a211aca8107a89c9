"""Erasing as a manager does, and searching everything that is stored."""

import zlib
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.parquet as pq
from django.conf import settings
from django.db import connection

from finaudit.erasure.services import request_erasure
from finaudit.jobs.models import Job
from tests.support.jobs import run_instead_of_waiting


def erase(user, target):
    """Runs that job alone, and returns it as it ended."""
    job = request_erasure(user=user, target=target, reason="Sent in error", confirmation=str(target))
    run_instead_of_waiting(job)
    job = Job.objects.get(pk=job.pk)
    assert (job.state, job.error) == ("succeeded", "")
    return job


def _opened(content):
    if content.startswith(b"\x28\xb5\x2f\xfd"):
        content = pa.CompressedInputStream(pa.BufferReader(content), "zstd").read()
    if content.startswith(b"PAR1"):
        return str(pq.read_table(BytesIO(content)).to_pydict())
    if content.startswith(b"PK\x03\x04"):
        with ZipFile(BytesIO(content)) as archive:
            return " ".join(name + _opened(archive.read(name)) for name in archive.namelist())
    with suppress(zlib.error):
        content = zlib.decompress(content)
    return content.decode("latin-1")


def stored_files():
    return [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


def places_with(marker):
    """The tables and files that hold it, in any letter case."""
    texts = {str(path): path.name + _opened(path.read_bytes()) for path in stored_files()}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            cells = (cell for row in cursor.fetchall() for cell in row)
            texts[table] = " ".join(
                _opened(bytes(cell)) if isinstance(cell, bytes | memoryview) else str(cell) for cell in cells
            )
    return sorted(place for place, text in texts.items() if marker.lower() in text.lower())

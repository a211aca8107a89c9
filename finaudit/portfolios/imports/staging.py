"""What a preview read, as an Arrow file, so that confirming it need not read the upload again."""

import json
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa
from django.core.files import File
from django.core.files.storage import default_storage

from finaudit import __version__
from finaudit.portfolios.imports.files import write_scratch
from finaudit.portfolios.models import Import


def stage_table(upload: Import, table: pa.Table, said: dict[str, Any]) -> None:
    """`said` is whatever else the reading gave, as JSON."""
    metadata = {b"edition": _edition(upload), b"said": json.dumps(said).encode()}
    table = table.replace_schema_metadata((table.schema.metadata or {}) | metadata)
    with TemporaryFile() as file:
        with pa.ipc.new_file(file, table.schema) as writer:
            writer.write_table(table)
        write_scratch(upload, File(file), ".arrow")


def staged_table(upload: Import) -> tuple[pa.Table, dict[str, Any]] | None:
    """None unless it was read with the import's present options."""
    if not (upload.scratch and default_storage.exists(upload.scratch)):
        return None
    with default_storage.open(upload.scratch) as file:
        reader = pa.ipc.open_file(file)
        if reader.schema.metadata[b"edition"] != _edition(upload):
            return None
        return reader.read_all(), json.loads(reader.schema.metadata[b"said"])


def _edition(upload: Import) -> bytes:
    return json.dumps([__version__, upload.options], sort_keys=True).encode()

"""A preview's observations as an Arrow file, so that confirming it need not read the upload again."""

import json
from tempfile import TemporaryFile
from typing import Any

import pandas as pd
import pyarrow as pa
from django.core.files import File
from django.core.files.storage import default_storage

from finaudit import __version__
from finaudit.portfolios.imports.files import write_scratch
from finaudit.portfolios.models import Import
from finaudit.readers.observations.mapping import ColumnMapping
from finaudit.readers.observations.reading import Observations
from finaudit.readers.report import Report
from scoring.dataset import Dataset

_COLUMN, _DATASET = "column:", "dataset:"


def stage(upload: Import, read: Observations) -> None:
    parts = {name: value for name, value in vars(read).items() if isinstance(value, pd.Series)}
    parts |= {_COLUMN + str(name): values for name, values in read.dataset.columns.items()}
    settings = {}
    for name, value in vars(read.dataset).items():
        if isinstance(value, pd.Series):
            parts[_DATASET + name] = value
        elif name != "columns":
            settings[name] = value
    said = {"settings": settings, "mapping": read.mapping.to_json(), "report": read.report.to_json()}
    # Figures go as plain arrays, whose NaN then need not be turned into nulls and back.
    arrays = {name: part.to_numpy() if part.dtype == float else part for name, part in parts.items()}
    metadata = {"edition": _edition(upload), "said": json.dumps(said)}
    table = pa.table(arrays | {"rows": read.rows}, metadata=metadata)
    with TemporaryFile() as file:
        with pa.ipc.new_file(file, table.schema) as writer:
            writer.write_table(table)
        write_scratch(upload, File(file), ".arrow")


def staged(upload: Import) -> Observations | None:
    """None unless they were read with the import's present mapping. They have no `identity`."""
    if not upload.scratch or not default_storage.exists(upload.scratch):
        return None
    with default_storage.open(upload.scratch) as file:
        reader = pa.ipc.open_file(file)
        if reader.schema.metadata[b"edition"].decode() != _edition(upload):
            return None
        table = reader.read_all()
    said, frame = json.loads(table.schema.metadata[b"said"]), table.to_pandas(split_blocks=True)

    def named(prefix: str) -> dict[str, Any]:
        return {name.removeprefix(prefix): frame[name] for name in frame if name.startswith(prefix)}

    columns = pd.DataFrame(named(_COLUMN), index=frame.index, copy=False)
    return Observations(
        Dataset(columns=columns, **named(_DATASET), **said["settings"]),
        ColumnMapping.from_json(said["mapping"]),
        Report.from_json(said["report"]),
        rows=frame.pop("rows").to_numpy(),
        identity=pd.DataFrame(),
        **{name: frame[name] for name in frame if ":" not in name},
    )


def _edition(upload: Import) -> str:
    return json.dumps([__version__, upload.options], sort_keys=True)

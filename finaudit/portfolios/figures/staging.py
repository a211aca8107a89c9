"""A preview's observations, to and from the table that is staged for its confirmation."""

from typing import Any

import pandas as pd
import pyarrow as pa

from finaudit.portfolios.imports.staging import stage_table, staged_table
from finaudit.portfolios.models import Import
from finaudit.readers.observations.mapping import ColumnMapping
from finaudit.readers.observations.reading import Observations
from finaudit.readers.report import ReadingReport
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
    stage_table(upload, pa.table(arrays | {"rows": read.rows}), said)


def staged(upload: Import) -> Observations | None:
    """They have no `identity`."""
    if (found := staged_table(upload)) is None:
        return None
    frame, said = found[0].to_pandas(split_blocks=True), found[1]

    def named(prefix: str) -> dict[str, Any]:
        return {name.removeprefix(prefix): frame[name] for name in frame if name.startswith(prefix)}

    columns = pd.DataFrame(named(_COLUMN), index=frame.index, copy=False)
    return Observations(
        Dataset(columns=columns, **named(_DATASET), **said["settings"]),
        ColumnMapping.from_json(said["mapping"]),
        ReadingReport.from_json(said["report"]),
        rows=frame.pop("rows").to_numpy(),
        identity=pd.DataFrame(),
        **{name: frame[name] for name in frame if ":" not in name},
    )

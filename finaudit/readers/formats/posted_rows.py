"""A table of posted rows as Parquet, so that its job need not parse the JSON a second time."""

from io import BytesIO
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from finaudit.readers.cells import Cells
from finaudit.readers.table import Table

_PARTS = ("written", "stored")


def pack(table: Table) -> bytes:
    parts = {f"{part}:{cells.name}": getattr(cells, part) for cells in table.columns for part in _PARTS}
    file, held = BytesIO(), {name: values for name, values in parts.items() if values is not None}
    pq.write_table(pa.table(held), file, use_dictionary=False)
    return file.getvalue()


def unpack(file: IO[bytes]) -> Table:
    packed = pq.ParquetFile(file).read(use_threads=False)
    held, rows = dict(zip(packed.column_names, packed.columns, strict=True)), np.arange(1, len(packed) + 1)

    def cells(name: str) -> Cells:
        written, stored = (held.get(f"{part}:{name}") for part in _PARTS)
        return Cells(name, rows, written, None if stored is None else np.array(stored))

    return Table(tuple(map(cells, dict.fromkeys(name.partition(":")[2] for name in held))))

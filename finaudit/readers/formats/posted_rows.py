"""A table of posted rows as Parquet, so that its job need not parse the JSON a second time."""

from io import BytesIO
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from finaudit.readers.cells import Cells
from finaudit.readers.table import Table

_PARTS = ("written", "stored")


def pack(table: Table, *, to_keep: bool = False) -> bytes:
    """One `to_keep` is compressed once more, as a whole: of a few rows, the footer is nearly all."""
    parts = {f"{part}:{cells.name}": getattr(cells, part) for cells in table.columns for part in _PARTS}
    file, held = BytesIO(), {name: values for name, values in parts.items() if values is not None}
    pq.write_table(pa.table(held), file, use_dictionary=False, write_statistics=False)
    return pa.compress(file.getbuffer(), "zstd", asbytes=True) if to_keep else file.getvalue()


def unpack(file: IO[bytes]) -> Table:
    if not (content := file.read()).startswith(b"PAR1"):
        content = pa.CompressedInputStream(pa.BufferReader(content), "zstd").read()
    packed = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    held, rows = dict(zip(packed.column_names, packed.columns, strict=True)), np.arange(1, len(packed) + 1)

    def cells(name: str) -> Cells:
        written, stored = (held.get(f"{part}:{name}") for part in _PARTS)
        return Cells(name, rows, written, None if stored is None else np.array(stored))

    return Table(tuple(map(cells, dict.fromkeys(name.partition(":")[2] for name in held))))

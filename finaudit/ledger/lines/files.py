"""The two Parquet files of a run, which never change once they are written.

`lines` has every line in the file's order: the columns of `Line`, and `digits`, the first two if Benford's
tests count it. `ranking` repeats the main hit line of each flagged entry, in the order of rank, so that a
page of it reads one block. Only that line has the entry's `size` and its finding's `title`.
"""

import glob
import os
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkstemp
from threading import Timer
from typing import TYPE_CHECKING, Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from finaudit.errors import MissingFile
from finaudit.ledger.lines.engine import cursor
from finaudit.ledger.models import Run
from finaudit.storage import chunks_of, stored

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection

BLOCK_ROWS = 65_536
_COPY_SECONDS = 600


class _Copy:
    """A bucket's file on this machine, for as long as anything holds this."""

    def __init__(self, key: str) -> None:
        handle, self.path = mkstemp(".parquet")
        weakref.finalize(self, Path(self.path).unlink, missing_ok=True)
        with os.fdopen(handle, "wb") as file:
            file.writelines(chunks_of(key))


_copies: dict[str, _Copy] = {}


@contextmanager
def kept_lines(blocks: Iterable["pa.Table"]) -> Iterator[dict[str, str]]:
    """Store both files, and give the fields of `Run` that name them. They go again if the block fails."""
    import pyarrow.parquet as pq

    with TemporaryDirectory() as folder, ExitStack() as kept:
        paths = {name: str(Path(folder, name)) for name in ("lines", "ranking")}
        with ExitStack() as writing:
            writer = None
            for block in blocks:
                writer = writer or writing.enter_context(
                    pq.ParquetWriter(
                        paths["lines"],
                        block.schema,
                        use_dictionary=[name for name in block.column_names if "row" not in name],
                        write_statistics=["row", "entry_row", "date", "rank", "size"],
                    )
                )
                writer.write_table(block)
        with cursor() as database:
            leads = database.read_parquet(glob.escape(paths["lines"]), hive_partitioning=False)
            leads.filter("size IS NOT NULL").order("rank").to_parquet(paths["ranking"], row_group_size=8192)
        fields: dict[str, str] = {}
        for name, path in paths.items():
            with Path(path).open("rb") as file:
                copy = kept.enter_context(stored(File(file), "ledgers"))
            fields |= {f"{name}_file": copy.key, f"{name}_sha256": copy.sha256}
        yield fields


@contextmanager
def asking(run: Run, sql: str, values: Sequence[Any] = ()) -> Iterator["DuckDBPyConnection"]:
    """The answer to a query of `{lines}` and `{ranking}`. Users' text goes in `values`, never in `sql`."""
    paths, held = [], []
    for name in ("lines", "ranking"):
        if f"{{{name}}}" in sql:
            path, copy = _on_this_machine(getattr(run, f"{name}_file").name)
            paths.append(glob.escape(path))
            held.append(copy)
            source = f"read_parquet(${len(values) + len(paths)}, hive_partitioning = false)"
            sql = sql.replace(f"{{{name}}}", source)
    with cursor() as database:
        yield database.execute(sql, [*values, *paths])


def rows(run: Run, sql: str, values: Sequence[Any] = ()) -> Iterator[tuple[Any, ...]]:
    with asking(run, sql, values) as answer:
        while batch := answer.fetchmany(2048):
            yield from batch


def _on_this_machine(key: str) -> tuple[str, object]:
    """A path, and what keeps it there. A bucket's file is fetched once for ten minutes' questions."""
    if isinstance(default_storage, FileSystemStorage):
        if not default_storage.exists(key):
            raise MissingFile
        return default_storage.path(key), None
    if (copy := _copies.get(key)) is None:
        copy = _copies[key] = _Copy(key)
        timer = Timer(_COPY_SECONDS, _copies.pop, [key, None])
        timer.daemon = True
        timer.start()
    return copy.path, copy

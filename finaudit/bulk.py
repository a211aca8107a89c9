"""Write many rows quickly on either database, in batches that let other writers have their turn."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connection, models, transaction

T = TypeVar("T")

BATCH_ROWS = 10_000
STATEMENT_ROWS, STATEMENT_VALUES = 500, 32_000
LARGE_CACHE_KB = 300_000
# SQLite's waiting writers poll every 100 ms, so a shorter gap could pass unnoticed.
GAP_SECONDS = 0.11
TURN_SECONDS = 0.8


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def taking_turns(batches: Iterable[T]) -> Iterator[T]:
    """Pause now and then between batches that are being written, since SQLite has one writer."""
    turn_began = time.monotonic()
    for batch in batches:
        shared = connection.vendor == "sqlite" and not connection.in_atomic_block
        if shared and time.monotonic() - turn_began > TURN_SECONDS:
            time.sleep(GAP_SECONDS)
            turn_began = time.monotonic()
        yield batch


@contextmanager
def large_cache() -> Iterator[None]:
    """For batches that touch most pages of a large index, which SQLite's usual cache cannot hold."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA cache_size").fetchone()
        cursor.execute(f"PRAGMA cache_size=-{LARGE_CACHE_KB}")
    try:
        yield
    finally:
        if connection.connection:
            connection.connection.execute(f"PRAGMA cache_size={usual}")


def in_batches(
    items: Iterable[T],
    write: Callable[[list[T]], object],
    *,
    each_batch: Callable[[int], object] | None = None,
    batch_rows: int = BATCH_ROWS,
) -> int:
    """Call `write` on each batch in a transaction of its own, and return the number of items.

    `each_batch(items_done)` runs first in each transaction. It may raise to stop, for example when
    the writer has lost its claim.
    """
    done = 0
    for batch in taking_turns(chunks(items, batch_rows)):
        with transaction.atomic():
            if each_batch:
                each_batch(done)
            write(batch)
        done += len(batch)
    return done


def insert_rows(
    model: type[models.Model],
    fields: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    each_batch: Callable[[int], object] | None = None,
    batch_rows: int = BATCH_ROWS,
) -> int:
    """Insert tuples of plain Python values, as `in_batches` does, without building model instances.

    Values are int, float, bool, str, bytes or None (never NaN or numpy scalars). Pass dates as ISO
    text, times as UTC text (`2024-03-31 09:30:00`) and JSON already dumped. Django's defaults are not
    applied: name every field that has neither `null` nor `db_default`.
    """
    quote = connection.ops.quote_name
    column_of = {name: f.column for f in model._meta.concrete_fields for name in (f.name, f.attname)}
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(str(column_of[f])) for f in fields)})"

    def write(batch: list[Sequence[Any]]) -> None:
        with connection.cursor() as cursor, connection.wrap_database_errors:
            if connection.vendor == "postgresql":
                with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in batch:
                        copy.write_row(row)
            else:
                # Many rows to a statement are quicker, and far quicker where a trigger feeds an index.
                for part in chunks(batch, min(STATEMENT_ROWS, STATEMENT_VALUES // len(fields))):
                    marks = ",".join([f"({','.join('?' * len(fields))})"] * len(part))
                    values = list(chain.from_iterable(part))
                    connection.connection.execute(f"INSERT INTO {target} VALUES {marks}", values)

    written = in_batches(rows, write, each_batch=each_batch, batch_rows=batch_rows)
    if written > 2 * BATCH_ROWS:
        analyse(model)
    return written


def analyse(*changed: type[models.Model]) -> None:
    """Until autovacuum comes round, PostgreSQL would plan as if many new rows were not there."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            for model in changed:
                cursor.execute(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(model._meta.db_table)}")


def change_rows(
    rows: models.QuerySet[Any],
    values: dict[str, Any] | None,
    *,
    each_batch: Callable[[int], object] | None = None,
    batch_rows: int = BATCH_ROWS,
) -> int:
    """Update the rows with `values` in batches, or delete them when `values` is None.

    Deleting skips Django's cascade and signals, so remove the rows that refer to these first.
    """

    def write(ids: list[int]) -> None:
        batch = rows.model._base_manager.filter(pk__in=ids)
        if values is None:
            batch._raw_delete(batch.db)
        else:
            batch.update(**values)

    ids = sorted(rows.order_by().values_list("pk", flat=True))
    return in_batches(ids, write, each_batch=each_batch, batch_rows=batch_rows)

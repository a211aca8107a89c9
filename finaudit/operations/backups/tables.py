"""A table as lines of JSON, and back, in constant memory.

A line is a list of columns, each with the values of up to a thousand rows. Values take the form that Django
gives them on SQLite, which PostgreSQL reads too, and bytes are Base64.
"""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from django.db import OperationalError, connection

from finaudit.bulk import LARGE_CACHE_KB, insert_rows
from finaudit.errors import UserError

BATCH_ROWS = 1000
LONGEST_LINE = 2**28
_POSTGRESQL_FORMS = {
    "BooleanField": "{}::int",
    "DateField": "to_char({}, 'YYYY-MM-DD')",
    "DateTimeField": "replace(to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '')",
    "DecimalField": "{}::text",
    "DurationField": "(extract(epoch FROM {}) * 1000000)::bigint",
    "GenericIPAddressField": "host({})",
    "JSONField": "{}::text",
    "TimeField": "replace(to_char({}, 'HH24:MI:SS.US'), '.000000', '')",
    "UUIDField": "replace({}::text, '-', '')",
}


def stored_fields(model: Any) -> list[Any]:
    return [field for field in model._meta.local_concrete_fields if not field.generated]


def dump(model: Any, stream: IO[bytes]) -> int:
    """Write the table, and return its number of rows."""
    fields, quote, count = stored_fields(model), connection.ops.quote_name, 0
    # On SQLite, the plus sign keeps the driver from turning text into dates.
    forms = [
        _POSTGRESQL_FORMS.get(_kind(field), "{}") if connection.vendor == "postgresql" else "+{}"
        for field in fields
    ]
    selected = ", ".join(form.format(quote(field.column)) for form, field in zip(forms, fields, strict=True))
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {selected} FROM {quote(model._meta.db_table)}")
        while rows := cursor.fetchmany(BATCH_ROWS):
            stream.writelines(_lines(fields, rows))
            count += len(rows)
    return count


def _lines(fields: list[Any], rows: Sequence[Any]) -> Iterator[bytes]:
    columns: list[Any] = list(zip(*rows, strict=True))
    for place, field in enumerate(fields):
        if _kind(field) == "BinaryField":
            columns[place] = [
                v if v is None else b2a_base64(v, newline=False).decode() for v in columns[place]
            ]
    line = json.dumps(columns, separators=(",", ":")).encode() + b"\n"
    if len(line) <= LONGEST_LINE:
        yield line
    elif half := len(rows) // 2:
        yield from _lines(fields, rows[:half])
        yield from _lines(fields, rows[half:])
    else:
        raise UserError(f"A row of {fields[0].model._meta.db_table} is too large for a backup.")


@contextmanager
def written_once() -> Iterator[None]:
    """Around one huge transaction. SQLite's write-ahead log would hold a second copy of it, and grow slow."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor, suppress(OperationalError):  # another process has it open
            cursor.execute(f"PRAGMA cache_size=-{LARGE_CACHE_KB}")
            cursor.execute("PRAGMA journal_mode=DELETE")
    try:
        yield
    finally:
        if connection.vendor == "sqlite":
            connection.close()  # the next connection has the usual settings


def load(model: Any, fields: list[Any], stream: IO[bytes]) -> int:
    """Fill the table, and return its number of rows."""

    def rows() -> Iterator[tuple[Any, ...]]:
        while line := stream.readline(LONGEST_LINE):
            columns = zip(fields, json.loads(line), strict=True)
            yield from zip(*(_decoded(field, values) for field, values in columns), strict=True)

    if model._base_manager.exists():  # a migration put rows there, which the backup has too
        model._base_manager.all()._raw_delete(connection.alias)
    return insert_rows(model, [field.name for field in fields], rows(), batch_rows=5 * BATCH_ROWS)


def _decoded(field: Any, values: list[Any]) -> list[Any]:
    if _kind(field) == "BinaryField":
        return [value if value is None else a2b_base64(value, strict_mode=True) for value in values]
    if _kind(field) == "DurationField" and connection.vendor == "postgresql":
        return [value if value is None else f"{value} microseconds" for value in values]
    return values


@contextmanager
def references_checked_afterwards(tables: list[str]) -> Iterator[None]:
    """Tables load in any order, and one check of each whole table is much quicker than one of each row."""
    if connection.vendor == "sqlite":
        yield
        connection.check_constraints()
        return
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)"
            " FROM pg_constraint WHERE contype = 'f' AND conrelid::regclass::text = ANY(%s)",
            [tables],
        )
        references = cursor.fetchall()
        for table, name, _ in references:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        for table, name, definition in references:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def last_ids(models: list[Any]) -> dict[str, int]:
    """The highest id that each table has ever given out. The trail may name one whose row is gone."""
    tables = [model._meta.db_table for model in models if model._meta.auto_field]
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
        else:
            cursor.execute(
                "SELECT name, pg_sequence_last_value(pg_get_serial_sequence(name, key))"
                " FROM unnest(%s::text[], %s::text[]) AS given(name, key)",
                [tables, [model._meta.auto_field.column for model in models if model._meta.auto_field]],
            )
        return {table: last for table, last in cursor.fetchall() if last and table in tables}


def continue_ids(model: Any, last: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        else:
            sequence = [table, model._meta.auto_field.column]
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [*sequence, last])


def _kind(field: Any) -> str:
    return _kind(field.target_field) if field.is_relation else field.get_internal_type()

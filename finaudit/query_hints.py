"""What the databases' planners must be told, or they would read a million rows in order to spare a sort."""

import json
from collections.abc import Mapping
from typing import Any

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import BooleanField, Func, Q, QuerySet, Subquery
from django.db.models.expressions import RawSQL

ROWS = 1_000_000
# The planner ignores LIMIT: if a partial index looked much smaller, it would read and sort all of that.
PARTIAL_ROWS = 800_000


class _HiddenArray(Subquery):
    # In order, neighbouring look-ups share the index's pages.
    template = "(SELECT DISTINCT id FROM unnest(ARRAY(%(subquery)s)) id ORDER BY id)"


class Mostly(Func):
    """A condition that SQLite takes for true of most rows, and so seeks by only for want of a better."""

    template, output_field = "%(expressions)s", BooleanField()

    def __init__(self, **condition: Any) -> None:
        super().__init__(Q(**condition))

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="likely(%(expressions)s)", **context)


def tune(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """For each new connection. Compiling a query, or starting workers for it, takes longer than a page."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off; SET max_parallel_workers_per_gather = 0")


def looked_up(ids: list[int] | QuerySet[Any]) -> RawSQL | Subquery:
    """For `__in`: have each id looked up, and the rows then sorted.

    PostgreSQL would rather walk a whole list in order, in the hope that the ids are evenly spread. It takes
    an array that it cannot see for a short one, as SQLite does any subquery.
    """
    postgresql = connection.vendor == "postgresql"
    if not isinstance(ids, list):
        return _HiddenArray(ids) if postgresql else Subquery(ids)
    if postgresql:
        return RawSQL("SELECT unnest((SELECT %s::bigint[]))", [ids])
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(ids)])


def describe_table(schema_editor: Any, table: str, distinct: Mapping[str, int]) -> None:
    """Fix SQLite's statistics. Without any, it assumes that `portfolio_id = 1` finds ten rows.

    `distinct` is the number of values of each column that has few; any other singles out a row. A migration
    that adds an index to the table, or rebuilds it, must describe it again.
    """
    if schema_editor.connection.vendor != "sqlite":
        return
    with schema_editor.connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_master")  # creates the table of statistics, and later reloads it
        cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = %s", [table])
        for index, partial in cursor.execute(
            "SELECT name, partial FROM pragma_index_list(%s)", [table]
        ).fetchall():
            rows = [PARTIAL_ROWS if partial else ROWS]
            for (column,) in cursor.execute("SELECT name FROM pragma_index_info(%s)", [index]).fetchall():
                rows.append(max(1, rows[-1] // distinct.get(column, ROWS)))
            cursor.execute(
                "INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [table, index, " ".join(map(str, rows))]
            )
        cursor.execute("ANALYZE sqlite_master")

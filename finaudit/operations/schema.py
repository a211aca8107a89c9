"""Which migrations the database has had, against those that this release knows."""

from collections.abc import Iterable
from typing import Any

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from finaudit.operations import baseline

Migration = tuple[str, str]  # the app's label, and the name


def applied() -> list[Migration]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def unknown(migrations: Iterable[Migration]) -> str | None:
    """The first that this release does not have. Only a newer one can have applied it."""
    known = MigrationLoader(None).disk_migrations
    known_or_squashed = {*known, *(old for migration in known.values() for old in migration.replaces)}
    return next((".".join(key) for key in migrations if key not in known_or_squashed), None)


def needs_migration() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def models_after(migrations: Iterable[Migration]) -> list[Any]:
    """Every app's models as they were after these migrations, link tables included."""
    graph = MigrationLoader(None).graph
    state = graph.make_state([key for key in migrations if key in graph.nodes], real_apps=set())
    models = state.apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.managed and not model._meta.proxy]


def build(migrations: Iterable[Migration]) -> None:
    """Apply just these to an empty database."""
    wanted = set(migrations)
    if wanted.issuperset(baseline.migrations()):
        baseline.build()
    executor = MigrationExecutor(connection)
    pending = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(None, [step for step in pending if (step[0].app_label, step[0].name) in wanted])


def drop() -> None:
    """Remove FinAudit's tables, and leave any others in the database alone."""
    tables = {model._meta.db_table for model in models_after(applied())} | {"django_migrations"}
    present = tables & set(connection.introspection.table_names())
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT DISTINCT tgfoid::regprocedure::text FROM pg_trigger"
                " WHERE NOT tgisinternal AND tgrelid::regclass::text = ANY(%s)",
                [list(present)],
            )
            for (function,) in cursor.fetchall():
                cursor.execute(f"DROP FUNCTION {function} CASCADE")
        else:  # search indexes, which are tables without a model
            cursor.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%'")
            present |= {name for (name,) in cursor.fetchall()}
        cascade = " CASCADE" if connection.vendor == "postgresql" else ""
        for table in present:
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def take_turn() -> None:
    """Hosts that start together change the schema one after another. The lock ends with the connection."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(hashtext('finaudit migrations'))")

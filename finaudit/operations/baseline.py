"""An empty database gets its tables in their final shape, which is far quicker than replaying their history.

Migrations after the baseline are applied as usual, so adding one needs no change here.
"""

from importlib import import_module

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

# The number of each app's last migration in the baseline.
LAST = {
    "account": 9,
    "accounts": 2,
    "api": 3,
    "audits": 1,
    "auth": 12,
    "cases": 7,
    "contenttypes": 2,
    "jobs": 2,
    "ledger": 10,
    "mfa": 3,
    "operations": 1,
    "parties": 1,
    "peers": 3,
    "people": 6,
    "portfolios": 7,
    "reports": 1,
    "risk": 12,
    "sessions": 1,
    "socialaccount": 6,
    "trail": 3,
    "trial_balances": 2,
}
# What those migrations leave that no model describes: triggers, search indexes and the planner's statistics.
BESIDE_THE_MODELS = [
    ("finaudit.trail.triggers", "install"),
    ("finaudit.trail.triggers", "allow_erasure"),
    ("finaudit.portfolios.migrations.0002_search", "install"),
    ("finaudit.risk.migrations.0002_immutable_runs", "install"),
    ("finaudit.risk.migrations.0012_indexes_of_keys", "describe"),
]


def migrations() -> list[tuple[str, str]]:
    known = MigrationLoader(None).disk_migrations
    return sorted((app, name) for app, name in known if int(name[:4]) <= LAST.get(app, 0))


def build() -> None:
    """Make the baseline in an empty database, whole or not at all."""
    included = migrations()
    apps = MigrationLoader(None).project_state(included).apps
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.managed and not model._meta.proxy:
                editor.create_model(model)
        while editor.deferred_sql:  # the statistics describe the indexes
            editor.execute(editor.deferred_sql.pop(0), None)
        for module, function in BESIDE_THE_MODELS:
            getattr(import_module(module), function)(apps, editor)
        if connection.vendor == "sqlite":  # this index is far smaller than a description would say
            editor.execute("DELETE FROM sqlite_stat1 WHERE idx = 'entity_merged'")
            editor.execute("ANALYZE sqlite_master")
        recorder.migration_qs.bulk_create(recorder.Migration(app=app, name=name) for app, name in included)

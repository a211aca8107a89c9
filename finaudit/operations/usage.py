"""What uses the disk, by kind of data and by portfolio. Only sizes leave this module."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.db.models import Count, FileField

from finaudit.erasure.relations import path_to
from finaudit.portfolios.models import Portfolio
from scoring.running.progress import Progress

MEASURE = "operations.measure"
LARGEST_PORTFOLIOS = 10
_OTHER, _BACKUPS = "Other", "Backups made before upgrades"
# By a model's label, or else its app's.
_KINDS = {
    "portfolios.Import": "Imported files and batches",
    "portfolios.Snapshot": "Snapshots",
    "portfolios": "Figures and their history",
    "risk": "Rankings and model runs",
    "peers": "Peer groups",
    "people": "Messages",
    "cases": "Cases and evidence",
    **dict.fromkeys(["ledger", "trial_balances", "audits", "parties"], "Ledgers, accounts and parties"),
    "trail": "The trail",
    **dict.fromkeys(["jobs", "api"], "Jobs, downloads and API logs"),
}


def measure(progress: Progress) -> dict[str, Any]:
    """Bytes, as JSON. A portfolio's part of a table is estimated from its share of the rows."""
    tables, models = _table_bytes(), apps.get_models()
    database, files, portfolios = Counter[str](), Counter[str](), Counter[int | None]()
    counted: set[str] = set()
    for done, model in enumerate(models):
        progress(done / len(models), "Measuring")
        kind = _KINDS.get(model._meta.label) or _KINDS.get(model._meta.app_label, _OTHER)
        owner, size = path_to(model, Portfolio), tables.get(model._meta.db_table, 0)
        database[kind] += size
        if owner and size:
            rows = dict(model._base_manager.order_by().values_list(owner).annotate(Count("pk")))
            total = sum(rows.values())
            portfolios.update({pk: size * count // total for pk, count in rows.items()})
        for key, portfolio in _files(model, owner):
            if key not in counted:
                counted.add(key)
                with suppress(FileNotFoundError):
                    files[kind] += (size := default_storage.size(key))
                    portfolios[portfolio] += size
    files[_BACKUPS] = sum(file.stat().st_size for file in (settings.HOME / "backups").glob("*"))
    database[_OTHER] += max(0, _database_bytes() - database.total())
    portfolios.pop(None, None)
    return {
        "kinds": [[kind, database[kind], files[kind]] for kind, _ in (database + files).most_common()],
        "total": [database.total(), files.total()],
        "portfolios": portfolios.most_common(LARGEST_PORTFOLIOS),
    }


def _files(model: Any, owner: str | None) -> Iterator[tuple[str, int | None]]:
    for field in model._meta.fields:
        if isinstance(field, FileField):
            named = model._base_manager.order_by().exclude(**{field.name: ""})
            yield from (
                (key, pk if owner else None) for key, pk in named.values_list(field.name, owner or "pk")
            )


def _table_bytes() -> dict[str, int]:
    """With their indexes. Nothing, where SQLite was built without `dbstat`."""
    with suppress(OperationalError), connection.cursor() as cursor:
        cursor.execute(
            "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_master USING (name)"
            " WHERE aggregate = TRUE GROUP BY 1"
            if connection.vendor == "sqlite"
            else "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"
        )
        return dict(cursor.fetchall())
    return {}


def _database_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if connection.vendor == "sqlite"
            else "SELECT pg_database_size(current_database())"
        )
        return cursor.fetchone()[0]

"""Freeze a version's table as a Parquet file, and read it back with its hash checked."""

import hashlib
import json
from tempfile import TemporaryFile
from typing import Any
from uuid import uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from finaudit.errors import UserError
from finaudit.portfolios.data.families import with_families
from finaudit.portfolios.data.tables import FrozenTable, portfolio_table
from finaudit.portfolios.models import Portfolio, Snapshot
from finaudit.storage import sha256_of
from finaudit.trail.services import record
from scoring.dataset import Dataset

# The user's columns and the ratios are prefixed, so that no name of theirs can clash with ours.
COLUMN, RATIO = "column:", "ratio:"
SERIES = ("keys", "period_end", "period_months", "outcome", "loss", "uncertain")
SETTINGS = ("items", "unit", "currency", "percentages", "industry")


def take_snapshot(portfolio: Portfolio) -> Snapshot:
    """The snapshot of the version that is published now, made if there is none yet."""
    portfolio.refresh_from_db()
    if existing := portfolio.snapshots.filter(version=portfolio.version).first():
        return existing
    written = _write(portfolio, portfolio.version)
    snapshot, created = portfolio.snapshots.get_or_create(version=portfolio.version, defaults=written)
    if not created:  # Another job froze the same version meanwhile.
        default_storage.delete(written["file"])
    return snapshot


def _write(portfolio: Portfolio, version: int) -> dict[str, Any]:
    """Store the table, and return the values of its row."""
    frozen = portfolio_table(portfolio, version)
    dataset = frozen.dataset
    parts: dict[str, Any] = {name: getattr(dataset, name) for name in SERIES}
    parts |= {name: value for name, value in vars(frozen).items() if name != "dataset"}
    parts |= {COLUMN + str(name): values for name, values in dataset.columns.items()}
    parts |= {RATIO + str(name): values for name, values in frozen.ratios.items()}
    settings = json.dumps({name: getattr(dataset, name) for name in SETTINGS + ("filed",) * dataset.filed})
    table = pa.table(
        {name: values for name, values in parts.items() if values is not None},
        metadata={"dataset": settings, "messages": portfolio.schema_at(version).messages},
    )
    with TemporaryFile() as file:
        others = [field.name for field in table.schema if field.type != pa.float64()]
        pq.write_table(table, file, use_dictionary=others, write_statistics=False)
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        # On S3, two hosts that chose one name at the same moment would overwrite each other.
        name = default_storage.save(f"snapshots/{portfolio.pk}/{uuid4().hex}.parquet", File(file))
    return {"file": name, "sha256": sha256, "rows": len(dataset)}


def _rebuild(snapshot: Snapshot) -> None:
    """The rows of every version are kept. The trail says whether they gave the very same file again."""
    written = _write(snapshot.portfolio, snapshot.version)
    with transaction.atomic():
        if Snapshot.objects.filter(pk=snapshot.pk, file=snapshot.file.name).update(**written):
            same = "the same" if written["sha256"] == snapshot.sha256 else "another"
            record(
                user=None,
                action="snapshot.rebuilt",
                summary=f"Rebuilt the lost snapshot of version {snapshot.version}, with {same} SHA-256",
                portfolio=snapshot.portfolio,
                subject=snapshot,
                before={"sha256": snapshot.sha256},
                after={"sha256": written["sha256"]},
            )
        else:  # Another job rebuilt it meanwhile.
            default_storage.delete(written["file"])
    snapshot.refresh_from_db()


def load_snapshot(snapshot: Snapshot) -> FrozenTable:
    """Without the stored ratios, which are twice the size of the figures: an analysis derives its own."""
    if not default_storage.exists(str(snapshot.file.name)):
        _rebuild(snapshot)
    with default_storage.open(snapshot.file.name) as file:
        if sha256_of(file) != snapshot.sha256:
            raise UserError(
                f"The snapshot of version {snapshot.version} no longer matches its SHA-256. Once an "
                "administrator removes the file, which finaudit verify names, it is rebuilt from the rows."
            )
        stored = pq.ParquetFile(file)
        names = stored.schema_arrow.names

        def frame(wanted: list[int]) -> pd.DataFrame:
            # By position, because Parquet reads a dot in a name as a path.
            part = stored.reader.read_all(column_indices=wanted).to_pandas()
            return part.rename(columns=lambda name: name.split(":", 1)[-1]).reindex(range(snapshot.rows))

        own = frame([i for i, name in enumerate(names) if ":" not in name])
        columns = frame([i for i, name in enumerate(names) if name.startswith(COLUMN)])
    pa.default_memory_pool().release_unused()
    settings = json.loads(stored.schema_arrow.metadata[b"dataset"])
    dataset = Dataset(columns=columns, **{name: own.get(name) for name in SERIES}, **settings)
    entities, observations = (own[name].to_numpy() for name in ("entity_ids", "observation_ids"))
    frozen = FrozenTable(dataset, entities, observations, own["period_labels"], own.get("emails"))
    return with_families(snapshot, frozen)

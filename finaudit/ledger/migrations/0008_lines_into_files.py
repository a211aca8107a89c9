"""Each run's lines move to its files. Entries keep their ranks, and each is a finding of its own."""

import glob
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files import File
from django.db import migrations

from finaudit.ledger.lines.engine import cursor
from finaudit.storage import stored

_TEXTS = ("entry", "account", "party", "reference", "description", "poster", "entered", "reasons", "tests")
_TYPES = {
    "row": "int32",
    "entry_row": "int32",
    "amount": "int64",
    "date": "date32",
    "digits": "int8",
    "rank": "int32",
    "score": "float64",
} | dict.fromkeys(_TEXTS, "string")
_LINES = """
WITH sides AS (
    SELECT entry_row, amount < 0 AS credit, sum(abs(amount)) AS total,
        first(account ORDER BY abs(amount) DESC, row) AS main, min(account) <> max(account) AS several
    FROM old WHERE amount <> 0 GROUP BY ALL
), leads AS (
    SELECT entry_row, rank, score, tests,
        (SELECT coalesce(max(total), 0) FROM sides WHERE sides.entry_row = old.entry_row)::BIGINT AS size
    FROM old WHERE rank IS NOT NULL
)
SELECT old.* EXCLUDE (rank, score, tests), '' AS account_name, '' AS account_type, '' AS source,
    coalesce(main || if(several AND main <> '', ' and others', ''), '') AS other_side,
    leads.rank, leads.rank AS finding, leads.score, coalesce(leads.tests, '') AS tests,
    if(old.rank IS NULL, NULL, size) AS size, if(old.rank IS NULL, '', split_part(reasons, ':', 1)) AS title
FROM old LEFT JOIN leads USING (entry_row)
LEFT JOIN sides ON sides.entry_row = old.entry_row AND credit = (amount >= 0)
ORDER BY row
"""


def write_files(apps: Any, editor: Any) -> None:
    for run in apps.get_model("ledger", "Run").objects.order_by("pk"):
        with TemporaryDirectory() as folder, cursor() as database:
            old, lines, ranking = (str(Path(folder, name)) for name in ("old", "lines", "ranking"))
            _dump(run, old)
            database.register("old", database.read_parquet(glob.escape(old), hive_partitioning=False))
            database.sql(_LINES).to_parquet(lines, row_group_size=65_536)
            leads = database.read_parquet(glob.escape(lines), hive_partitioning=False)
            leads.filter("size IS NOT NULL").order("rank").to_parquet(ranking, row_group_size=8192)
            for name, path in (("lines", lines), ("ranking", ranking)):
                with Path(path).open("rb") as file, stored(File(file), "ledgers") as kept:
                    setattr(run, f"{name}_file", kept.key)
                    setattr(run, f"{name}_sha256", kept.sha256)
        run.save(update_fields=["lines_file", "lines_sha256", "ranking_file", "ranking_sha256"])


def _dump(run: Any, path: str) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema({name: pa.type_for_alias(kind) for name, kind in _TYPES.items()})
    lines = run.lines.values(*_TYPES).iterator()
    with pq.ParquetWriter(path, schema) as writer:
        while batch := list(islice(lines, 65_536)):
            writer.write_table(pa.Table.from_pylist(batch, schema))


class Migration(migrations.Migration):
    dependencies = [("ledger", "0007_files_of_runs")]

    operations = [migrations.RunPython(write_files)]

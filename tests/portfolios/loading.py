"""Put a DataFrame into a portfolio through the real import, for any app's tests."""

import hashlib

import pandas as pd
from django.db import transaction
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from finaudit.jobs.models import Job
from finaudit.jobs.runner import claim, run
from finaudit.portfolios.data.tables import portfolio_table
from finaudit.portfolios.imports.applying import apply_import
from finaudit.portfolios.imports.kinds import Confirmation
from finaudit.portfolios.imports.remembered_mapping import propose_for
from finaudit.portfolios.imports.uploads import upload_file
from finaudit.portfolios.models import Import
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, MappedColumn
from finaudit.readers.observations.reading import read
from finaudit.readers.table import Table
from scoring.running.progress import unheard
from scoring.statements.items import recognise
from tests.support.jobs import run_instead_of_waiting


def load_frame(
    portfolio, user, frame, *, key="company", period="year", outcome=None, loss=None, name=None, **settings
):
    """Returns the Import. Other columns are figures, dates or categories by type; line items go by name.

    `settings` are fields of `ColumnMapping`, such as `unit` and `industry`.
    """
    roles = {
        key: ColumnRole.KEY,
        period: ColumnRole.PERIOD,
        outcome: ColumnRole.OUTCOME,
        loss: ColumnRole.LOSS,
        name: ColumnRole.NAME,
    }
    items = {column: item for item, column in recognise(frame.select_dtypes("number").columns).items()}

    def role_of(values):
        plain = ColumnRole.DATE if is_datetime64_any_dtype(values) else ColumnRole.CATEGORY
        return roles.get(values.name, ColumnRole.FIGURE if is_numeric_dtype(values) else plain)

    columns = tuple(
        MappedColumn(column, role_of(values), item=items.get(column)) for column, values in frame.items()
    )
    mapping = ColumnMapping(columns, **settings)
    return import_frame(user=user, portfolio=portfolio, frame=frame, name="figures.csv", mapping=mapping)


def values_of(portfolio):
    """Every value that analyses see, by key, period and column."""
    portfolio.refresh_from_db()
    frozen = portfolio_table(portfolio)
    table = frozen.dataset.columns.assign(outcome=frozen.dataset.outcome)
    return {
        (frozen.dataset.keys[row], frozen.period_labels[row], column): value
        for column, values in table.items()
        for row, value in values.dropna().items()
    }


def run_imports():
    """Run the waiting imports and undos, and not the training that they set off."""
    Job.objects.active().exclude(kind__startswith="portfolios.").update(state=Job.State.CANCELLED)
    while Job.objects.active().filter(kind__startswith="portfolios.").exists():
        run(claim(), in_worker=False)


def import_frame(*, user, portfolio, frame, name, mapping=None):
    """Import a table that is at hand, here and now, with no preview and no job."""
    table = Table.from_frame(frame)
    mapping = mapping or propose_for(portfolio, table)
    sha256 = hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy().tobytes()).hexdigest()
    upload = Import(portfolio=portfolio, author=user, name=name, sha256=sha256)
    portfolio.refresh_from_db()
    upload.options, observations = mapping.to_json(), read(table, mapping)
    upload.report = {"reading": observations.report.to_json()}
    apply_import(upload, observations, Confirmation(unheard, transaction.atomic, portfolio.version))
    return upload


def previewed(**arguments):
    """`upload_file`, and the import as its preview leaves it."""
    upload = upload_file(**arguments)
    run_instead_of_waiting(Job.objects.get(pk=upload.job_id))
    upload.refresh_from_db()
    return upload

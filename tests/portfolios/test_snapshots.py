from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from finaudit.errors import UserError
from finaudit.portfolios.data.snapshots import load_snapshot, take_snapshot
from finaudit.portfolios.data.tables import entity_table, merged_table
from finaudit.portfolios.imports.remembered_mapping import remembered_mapping
from finaudit.portfolios.imports.undoing import undo_import
from finaudit.readers.observations.mapping import OutcomeKind
from finaudit.readers.observations.proposal import propose
from finaudit.readers.observations.reading import read
from finaudit.readers.table import Table
from tests.portfolios.loading import run_imports


def test_snapshot_holds_the_table_and_its_ratios(portfolio, loaded):
    frozen = load_snapshot(take_snapshot(portfolio))
    dataset = frozen.dataset
    assert dataset.keys.tolist() == ["00123", "00123", "123", "NA"]
    assert dataset.period_end.dt.year.tolist() == [2023, 2024, 2024, 2024]
    assert set(dataset.columns) == {"sector", "current assets", "current liabilities"}
    assert dataset.columns["sector"].cat.codes.tolist() == [0, 0, -1, 1]
    np.testing.assert_array_equal(dataset.outcome, [0, np.nan, 1, np.nan])
    stored = pd.read_parquet(portfolio.snapshots.get().file.path)
    np.testing.assert_array_equal(stored["ratio:current_ratio"], [2, 2.5, np.nan, np.nan])
    assert (dataset.unit, dataset.currency, frozen.period_labels[0]) == (1e3, "EUR", "2023")
    assert_frame_equal(dataset.columns, entity_table(portfolio, frozen.entity_ids.tolist()).dataset.columns)


def test_a_lost_snapshot_of_an_earlier_version_is_rebuilt_as_it_was(portfolio, loaded, auditor):
    snapshot = take_snapshot(portfolio)
    before, sha256 = load_snapshot(snapshot), snapshot.sha256
    undo_import(user=auditor, upload=portfolio.imports.get())
    run_imports()
    Path(snapshot.file.path).unlink()
    after = load_snapshot(portfolio.snapshots.get(pk=snapshot.pk))
    assert_frame_equal(after.dataset.columns, before.dataset.columns)
    assert portfolio.events.get(action="snapshot.rebuilt").after == {"sha256": sha256}


def test_snapshot_is_reused_and_its_hash_is_checked(portfolio, loaded):
    snapshot = take_snapshot(portfolio)
    assert take_snapshot(portfolio) == snapshot
    Path(snapshot.file.path).write_bytes(b"other")
    with pytest.raises(UserError, match="SHA-256"):
        load_snapshot(snapshot)


def test_dates_classes_and_awkward_names_survive_without_periods(portfolio, load):
    days = pd.to_datetime(["1960-02-29", None, "2024-01-31"])
    table = {"company": list("abc"), "a.b: c": [1, 2, 3], "keys": days, "failed": ["late", None, "paid"]}
    load(table, outcome_kind=OutcomeKind.CLASSES)
    load({"company": ["b"], "a.b: c": [2], "failed": ["lost"]}, outcome_kind=OutcomeKind.CLASSES)
    dataset = load_snapshot(take_snapshot(portfolio)).dataset
    assert dataset.period_end is None
    assert dataset.outcome.tolist() == ["late", "lost", "paid"]
    assert dataset.columns["a.b: c"].tolist() == [1, 2, 3]
    assert dataset.columns["keys"].tolist() == days.tolist()


def test_entity_table_shows_an_earlier_version(portfolio, entity, load):
    load({"company": ["00123"], "year": [2024], "current assets": [7]})
    assert entity_table(portfolio, [entity.pk], 1).dataset.columns["current assets"].tolist() == [200, 300]
    assert entity_table(portfolio, [entity.pk]).dataset.columns["current assets"].tolist() == [200, 7]


def test_posted_rows_merge_as_an_import_would_and_are_not_stored(portfolio, loaded):
    table = Table.from_records(
        [{"company": key, "year": 2024, "current assets": 60} for key in ("00123", "x")]
    )
    frozen, rows = merged_table(portfolio, read(table, propose(table, remembered_mapping(portfolio))))
    assert frozen.dataset.keys[rows].tolist() == ["00123", "x"]
    np.testing.assert_array_equal(frozen.ratios["current_ratio"][rows], [0.5, np.nan])
    assert (len(frozen.dataset), portfolio.entities.count()) == (3, 3)

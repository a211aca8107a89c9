import numpy as np
import pandas as pd
import pytest
from django.core.files.base import ContentFile
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from finaudit.errors import NotPermitted, UserError
from finaudit.portfolios.imports import merging
from finaudit.portfolios.imports.undoing import undo_import
from finaudit.portfolios.imports.uploads import upload_file
from finaudit.portfolios.models import Import
from finaudit.portfolios.services import create_portfolio
from finaudit.portfolios.signals import data_changed
from tests.portfolios.loading import load_frame, values_of


def test_counts_and_latest_names_are_stored(portfolio, loaded):
    assert (portfolio.entity_count, portfolio.observation_count, portfolio.outcome_count) == (3, 4, 2)
    assert [e.name for e in portfolio.entities.order_by("key")] == ["New Mill", 'Ørsted "A", Ltd', "=Formula"]


def test_the_same_file_again_changes_nothing(portfolio, loaded, load, frame):
    assert load(frame).state == Import.State.UNCHANGED
    assert (portfolio.version, portfolio.observations.count(), portfolio.writer) == (1, 4, "")


def test_files_merge_by_column_and_blanks_erase_nothing(portfolio, loaded, load):
    before = values_of(portfolio)
    upload = load(
        {"company": ["00123", "123"], "year": 2024, "Current  Assets": [None, 51], "staff": [9, None]}
    )
    assert values_of(portfolio) == before | {
        ("00123", "2024", "staff"): 9,
        ("123", "2024", "current assets"): 51,
    }
    changes = upload.report["changes"]
    assert [changes[name] for name in ("changed", "filled", "overwritten", "kept")] == [2, 1, 1, 1]
    assert [list(e.values()) for e in changes["examples"]] == [
        ["123", "2024", "current assets", "50.5", "51"]
    ]


def test_a_line_item_under_another_name_goes_into_its_column(portfolio, loaded, load):
    upload = load({"company": ["NA"], "year": [2024], "AssetsCurrent": [16]})
    assert values_of(portfolio)["NA", "2024", "current assets"] == 16
    assert "goes into the stored column" in upload.report["changes"]["notes"][0]


def test_a_year_beside_its_quarters_is_set_aside_and_named(portfolio, load):
    periods = ["2024 Q1", "2024 Q2", "2024 Q3", "2024 Q4", "FY2024"]
    upload = load({"company": "A", "year": periods, "Revenue": [1, 2, 3, 4, 10]})
    assert (portfolio.observation_count, values_of(portfolio)["A", "2024 Q4", "Revenue"]) == (4, 4)
    assert "the 12 months to 2024-12-31" in upload.report["changes"]["notes"][0]


def test_an_older_file_does_not_bring_back_an_older_name(entity, load):
    load({"company": ["00123"], "name": ["First Mill"], "year": [2020], "staff": [1]})
    entity.refresh_from_db()
    assert entity.name == "New Mill"


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"year": [2025]}, {"unit": 1e6}, "in millions, and this portfolio's are in thousands"),
        ({"year": [2025]}, {"currency": "USD"}, "in USD, and this portfolio's are in EUR"),
        ({}, {}, "the file has none"),
        ({"year": ["2024 Q4"]}, {}, "3 months long, and the stored one is 12"),
        ({"year": [2025], "sector": [3.5]}, {}, "role category in this portfolio"),
    ],
)
def test_a_file_that_does_not_fit_stores_nothing(portfolio, loaded, load, columns, options, message):
    with pytest.raises(UserError, match=message):
        load({"company": ["123"], "staff": [1]} | columns, **options)
    assert (portfolio.version, portfolio.observations.count(), portfolio.writer) == (1, 4, "")


def test_a_viewer_cannot_import(portfolio, viewer):
    with pytest.raises(NotPermitted):
        upload_file(user=viewer, portfolio=portfolio, file=ContentFile(b"Company,Cash\nA,1", "a.csv"))


def test_the_signal_tells_new_rows_from_new_outcomes_and_columns(loaded, load):
    heard = []

    def hear(version, outcomes_changed, settings_changed, **_):
        heard.append((version, outcomes_changed, settings_changed))

    data_changed.connect(hear)
    row = {"company": ["123"], "year": [2025], "current assets": [1]}
    for more in ({}, {"staff": [3]}, {"failed": [1]}):
        load(row | more)
    data_changed.disconnect(hear)
    assert heard == [(2, False, False), (3, False, True), (4, True, False)]


def test_a_small_import_writes_only_what_changes(portfolio, load):
    load({"company": [f"c{i}" for i in range(500)], "year": 2024, "staff": np.arange(500) ** 2})
    load({"company": ["c1", "c2"], "year": 2024, "staff": [1, 5]})
    assert portfolio.observations.filter(added_in=2).count() == 1


figure = st.floats(allow_nan=False, allow_infinity=False, min_value=-1e15, max_value=1e15)
file = st.dictionaries(
    st.tuples(st.sampled_from("abc"), st.sampled_from(["2023", "2024"]), st.sampled_from("xyz")),
    figure,
    min_size=1,
)


@settings(
    max_examples=10, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(files=st.lists(file, min_size=2, max_size=4))
def test_imports_merge_like_dictionaries_and_undo_in_turn(manager, monkeypatch, files):
    monkeypatch.setattr(merging, "BATCH_ROWS", 2)
    portfolio, history = create_portfolio(user=manager, name="Merged"), [({}, None)]
    for cells in files:
        frame = pd.Series(cells).unstack().rename_axis(["company", "year"]).reset_index()
        upload = load_frame(portfolio, manager, frame)
        if upload.version:
            history.append((history[-1][0] | cells, upload))
        assert values_of(portfolio) == history[-1][0]
    while upload := history.pop()[1]:
        undo_import(user=manager, upload=upload)
        assert values_of(portfolio) == (expected := history[-1][0])
        assert (
            portfolio.entity_count == portfolio.entities.published().count() == len({k[0] for k in expected})
        )
        assert portfolio.observation_count == len({k[:2] for k in expected})

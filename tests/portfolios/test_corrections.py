from datetime import date

import pytest

from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.portfolios.data import corrections
from finaudit.portfolios.data.columns import change_columns
from finaudit.portfolios.data.tables import portfolio_table
from finaudit.portfolios.imports.undoing import request_undo, undo_import
from finaudit.portfolios.models import Entity
from finaudit.portfolios.services import add_note
from finaudit.trail.models import Event
from scoring.errors import DataError
from tests.portfolios.loading import run_imports, values_of

END = date(2024, 12, 31)


@pytest.fixture
def correct(entity, auditor):
    def correct(value, seen="300", column="current assets", reason="Signed accounts"):
        corrections.correct_value(
            user=auditor, entity=entity, period_end=END, column=column, value=value, seen=seen, reason=reason
        )

    return correct


def test_a_correction_changes_one_value_and_is_in_the_trail(portfolio, correct):
    before = values_of(portfolio)
    correct("(1,250.50)")
    correct("yes", seen="", column="failed")
    changed = {("00123", "2024", "current assets"): -1250.5, ("00123", "2024", "outcome"): 1}
    assert values_of(portfolio) == before | changed
    assert portfolio.outcome_count == 3
    assert Event.objects.filter(action="observation.corrected", after_json__contains="Signed").count() == 2


def test_a_colleagues_change_is_not_overwritten(portfolio, correct):
    correct("310")
    correct("125", seen="120", column="current liabilities")
    with pytest.raises(Conflict, match="changed this to 310"):
        correct("320")


@pytest.mark.parametrize("bad", [{"value": "lots"}, {"value": "300"}, {"value": "1", "reason": " "}])
def test_a_bad_correction_stores_nothing(portfolio, correct, bad):
    with pytest.raises((UserError, DataError)):
        correct(**bad)
    portfolio.refresh_from_db()
    assert (portfolio.version, portfolio.writer) == (1, "")


def test_undo_keeps_a_later_correction_and_drops_the_imports_columns(portfolio, auditor, load, correct):
    before = values_of(portfolio)
    upload = load({"company": ["00123", "123"], "year": 2024, "current assets": [1, 2], "staff": [None, 4]})
    correct("125", seen="120", column="current liabilities")
    correct("7", seen="", column="staff")
    undo_import(user=auditor, upload=upload)
    load({"company": ["NA"], "year": [2024], "debt": [3]})
    later = {("00123", "2024", "current liabilities"): 125, ("NA", "2024", "debt"): 3}
    assert values_of(portfolio) == before | later


def test_an_undone_entity_is_hidden_and_returns_with_its_notes(loaded, entity, auditor, load, frame):
    add_note(user=auditor, entity=entity, text="Ask about stock")
    request_undo(user=auditor, upload=loaded)
    run_imports()
    assert not Entity.objects.visible_to(auditor).exists()
    load(frame, unit=1e6)
    assert Entity.objects.visible_to(auditor).get(key="00123").notes.get().text == "Ask about stock"


def test_only_the_latest_import_can_be_undone(loaded, load, auditor):
    load({"company": ["x"], "year": [2024], "staff": [1]})
    with pytest.raises(Conflict, match="later ones first"):
        request_undo(user=auditor, upload=loaded)


def test_an_excluded_entity_leaves_the_analysis_and_comes_back(portfolio, entity, auditor):
    before = values_of(portfolio)
    corrections.set_exclusion(user=auditor, entity=entity, excluded=True, reason="Not a company")
    assert {key for key, _, _ in values_of(portfolio)} == {"123", "NA"}
    corrections.set_exclusion(user=auditor, entity=entity, excluded=False)
    assert values_of(portfolio) == before


def test_column_settings_shape_the_table_and_survive_an_import(portfolio, loaded, auditor, load):
    columns = {"sector": {"included": False}, "current liabilities": {"item": "", "as_category": True}}
    assert change_columns(user=auditor, portfolio=portfolio, columns=columns, seen=1)
    load({"company": ["x"], "year": [2024], "sector": ["Food"]})
    dataset = portfolio_table(portfolio).dataset
    assert dataset.items == {"current_assets": "current assets"}
    assert "sector" not in dataset.columns
    assert dataset.columns["current liabilities"].tolist()[:3] == ["100", "120", "-4"]
    with pytest.raises(Conflict):
        change_columns(user=auditor, portfolio=portfolio, columns={}, seen=1, unit=1e6)


def test_two_columns_cannot_hold_one_line_item(portfolio, loaded, auditor):
    with pytest.raises(UserError, match="cannot both be"):
        columns = {"current liabilities": {"item": "current_assets"}}
        change_columns(user=auditor, portfolio=portfolio, columns=columns)


def test_case_outcomes_are_marked_and_join_only_when_a_manager_opts_in(portfolio, entity, auditor, manager):
    for end in (date(2023, 12, 31), END):
        corrections.record_case_outcome(user=auditor, entity=entity, period_end=end, outcome=True)
    assert portfolio_table(portfolio).dataset.uncertain is None
    with pytest.raises(NotPermitted):
        corrections.use_case_outcomes(user=auditor, portfolio=portfolio, use=True)
    corrections.use_case_outcomes(user=manager, portfolio=portfolio, use=True)
    dataset = portfolio_table(portfolio).dataset
    assert dataset.outcome.tolist()[:2] == [0, 1]
    assert dataset.uncertain.tolist() == [False, True, False, False]
    corrections.record_case_outcome(user=auditor, entity=entity, period_end=END, outcome=None)
    assert ("00123", "2024", "outcome") not in values_of(portfolio)

import numpy as np
import pytest

from scoring.ranking import rank
from scoring.settings import Settings
from tests.scoring.loans import blank, borrowers, with_columns


def test_a_table_worked_on_in_many_parts_gets_the_same_results(monkeypatch):
    dataset = borrowers(120, years=4)
    later = blank(dataset)
    dataset = with_columns(
        dataset,
        Same=1.0,
        Cash=dataset.columns["Cash"] * np.where(later, 1000, 1),
        Grade=np.resize([1.0, 2, 3], len(dataset)) + 10 * later,
        Result=dataset.outcome,
    )
    whole = rank(dataset, Settings(folds=2))
    monkeypatch.setattr("scoring.blocks._CELLS", 300)
    parts = rank(dataset, Settings(folds=2))
    assert parts.scores.score == pytest.approx(whole.scores.score, abs=1e-6)
    assert parts.report.drift == whole.report.drift
    assert parts.model.muted == {"2023-12-31": {"Cash": "unit", "Grade": "codes"}}
    assert [found.column for found in parts.report.left_out] == ["Same", "Result"]

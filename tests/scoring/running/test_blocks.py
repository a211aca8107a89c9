import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoring.evaluation.drift import Reference
from scoring.outcomes.events import OutcomeEvent
from scoring.outcomes.study import Study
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
    monkeypatch.setattr("scoring.running.blocks._CELLS", 300)
    parts = rank(dataset, Settings(folds=2))
    assert parts.scores.score == pytest.approx(whole.scores.score, abs=1e-6)
    assert parts.report.drift == whole.report.drift
    assert parts.model.muted == {"2023-12-31": {"Cash": "unit", "Grade": "codes"}}
    assert [found.column for found in parts.report.left_out] == ["Same", "Result"]


def test_making_ready_to_train_keeps_one_copy_of_the_table_and_needs_room_for_two(monkeypatch):
    monkeypatch.setattr("scoring.running.blocks._CELLS", 20_000)
    figures = np.random.default_rng(0).normal(size=(5000, 100))
    dataset = replace(borrowers(5000, years=1), columns=pd.DataFrame(figures).add_prefix("Figure "))
    tracemalloc.start()
    try:
        study = Study.of(dataset, OutcomeEvent.of(dataset, Settings()), Settings())
        Reference.of(study.design.columns, study.design.trained, dataset, study.training.rows)
        kept, peak = np.array(tracemalloc.get_traced_memory()) / figures.nbytes
    finally:
        tracemalloc.stop()
    assert kept < 1.6
    assert peak < 2.8

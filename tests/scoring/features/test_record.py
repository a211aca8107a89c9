"""An entity's earlier outcomes are features from the day on which they are known, and never before."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.dataset import Dataset
from scoring.features.record import Record
from scoring.model import Model
from scoring.options import SettingError
from scoring.outcomes.events import Definition, OutcomeEvent
from scoring.outcomes.study import Study
from scoring.outcomes.training import Splits
from scoring.ranking import rank
from scoring.settings import Settings
from tests.scoring.loans import blank, borrowers

PLAIN = borrowers(150, years=5)
YEAR = PLAIN.period_end.dt.year
# A fifth of the borrowers fail in most years, and no column tells which.
HABIT = np.random.default_rng(1).random(750) < np.repeat(np.where(np.arange(150) % 5, 0.05, 0.9), 5)
DATA = replace(PLAIN, outcome=pd.Series(HABIT * 1.0).mask(blank(PLAIN)))


@pytest.fixture(scope="module")
def run():
    return rank(DATA, Settings(outcome_known_after=12))


@settings(max_examples=40)
@given(
    st.dictionaries(
        st.tuples(st.sampled_from("AB"), st.integers(0, 40)), st.sampled_from([0, 1, None]), min_size=1
    ),
    st.integers(0, 25),
)
def test_each_row_reads_just_the_outcomes_known_by_its_period_end(rows, months):
    ends = [pd.Timestamp(1968 + month // 12, month % 12 + 1, 1) + pd.offsets.MonthEnd() for _, month in rows]
    keys, outcome = pd.Series([key for key, _ in rows]), pd.Series(list(rows.values()), dtype=float)
    dataset = Dataset(keys, pd.DataFrame(index=keys.index), pd.Series(ends), outcome=outcome)
    found = Record(months, Definition(), "").read(dataset)
    for row, (key, month) in enumerate(rows):
        known = [
            value
            for (other, then), value in sorted(rows.items())
            if other == key and value is not None and then < month and then + months <= month
        ]
        expected = [known[-1], np.mean(known)] if known else [np.nan, np.nan]
        assert [found["last_outcome"][row], found["earlier_outcomes"][row]] == pytest.approx(
            expected, nan_ok=True
        )


def test_it_is_off_by_default_and_a_run_says_that_outcomes_repeat(run):
    plain = rank(DATA, Settings())
    assert plain.report.validation.auc.value < 0.7 < 0.8 < run.report.validation.auc.value
    assert plain.report.notes[0].startswith("Outcomes repeat")
    assert not run.report.notes


def test_a_stored_model_explains_one_entity_by_its_record(run):
    row = int(np.where(blank(DATA), run.scores.score, 0).argmax())
    (alone,) = Model.from_bytes(run.model.to_bytes()).explain(DATA.take(np.arange(row - 4, row + 1)), [4])
    assert alone.score == run.scores.score[row]
    assert alone.reasons[0].sentence.startswith(
        ("Its last known outcome was yes", "All of its known earlier")
    )


def test_no_score_moves_with_its_own_or_a_later_outcome(run):
    flipped = replace(DATA, outcome=DATA.outcome.mask(YEAR >= 2022, 1 - DATA.outcome))
    same = run.model.score(flipped).score == run.scores.score
    assert same[YEAR <= 2022].all()
    assert not same[YEAR == 2023].all()


def test_shuffled_outcomes_validate_like_chance():
    known = DATA.outcome.dropna()
    shuffled = known.sample(frac=1, random_state=0).set_axis(known.index).reindex(DATA.outcome.index)
    assert rank(
        replace(DATA, outcome=shuffled), Settings(outcome_known_after=0)
    ).report.validation.like_chance


def test_the_model_that_is_tested_learns_only_outcomes_known_by_then():
    chosen = Settings(outcome_known_after=24)
    study = Study.of(DATA, OutcomeEvent.of(DATA, chosen), chosen)
    splits, years = Splits.of(study, chosen), YEAR.to_numpy()[study.training.rows]
    assert (set(years[splits.allowed[-1]]), set(years[~splits.earlier])) == ({2020, 2021}, {2023})


def test_classes_are_read_as_the_run_defined_a_case():
    rated = replace(DATA, outcome=DATA.outcome.map({0: "clean", 1: "qualified"}).astype("category"))
    run = rank(rated, Settings(outcome_known_after=12, model="lda"))
    assert np.allclose(run.model.score(rated).score, run.scores.score)
    assert any(
        re.search("outcomes? (was|were) qualified", r.sentence) for row in run.scores.reasons for r in row
    )


def test_it_needs_periods():
    with pytest.raises(SettingError, match="need periods"):
        rank(borrowers(years=1), Settings(outcome_known_after=12))

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from scoring.evaluation.metrics import estimate

ROWS = st.lists(st.tuples(st.integers(1, 19), st.booleans()), min_size=8, max_size=40)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(ROWS)
def test_figures_equal_scikit_learns_with_ties(rows):
    twentieths, outcomes = np.array([*rows, (5, True), (9, False)], float).T
    scores = twentieths / 20
    found, _ = estimate(scores, outcomes, np.arange(len(scores)), 0.3, seed=0)
    judges = (
        metrics.roc_auc_score,
        metrics.average_precision_score,
        metrics.brier_score_loss,
        metrics.log_loss,
    )
    for figure, judge in zip(found, judges, strict=True):
        assert figure.value == pytest.approx(judge(outcomes, scores))
        assert figure.baseline == pytest.approx(judge(outcomes, np.full(len(scores), 0.3)))


def test_the_top_of_the_ranking_is_counted():
    outcomes = np.isin(np.arange(200), [0, 3, 9, 10, 150]) * 1.0
    _, top = estimate(np.linspace(0.9, 0.1, 200), outcomes, np.arange(200), 0.025, seed=0)
    assert [(one.reviewed, one.found) for one in top] == [(2, 1), (10, 3), (20, 4)]
    assert [one.recall.baseline for one in top] == pytest.approx([0.01, 0.05, 0.1])


def test_repeating_an_entitys_rows_does_not_narrow_the_interval():
    random = np.random.default_rng(0)
    rows = random.random(100), (random.random(100) < 0.3) * 1.0, np.arange(100)
    (once, *_), _ = estimate(*rows, 0.3, seed=0)
    (often, *_), _ = estimate(*(np.repeat(values, 9) for values in rows), 0.3, seed=0)
    assert (often.low, often.high) == pytest.approx((once.low, once.high))

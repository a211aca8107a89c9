import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.evaluation.gains import Gains
from scoring.results.capacity import cutoffs_for


@given(st.lists(st.floats(0, 1e9), min_size=1, unique=True), st.integers(1, 30))
def test_without_ties_the_high_band_holds_exactly_the_capacity(values, capacity):
    cutoffs = cutoffs_for(capacity, np.array([*values, np.nan]), 0.15)
    assert sum(value >= cutoffs.high for value in values) == min(capacity, len(values))
    assert cutoffs.medium <= cutoffs.high


@pytest.mark.parametrize(
    ("values", "capacity", "held"),
    [
        ([9, 8, 5, 5, 5, 5, 1], 3, 2),
        ([9, 8, 5, 5, 5, 5, 1], 5, 6),
        ([5, 5, 5, 5, 1], 1, 4),
        ([5, 5, 5], 1, 0),
    ],
)
def test_ties_go_to_the_nearer_side_and_empty_the_band_only_when_all_are_alike(values, capacity, held):
    values = np.array(values, float)
    assert (values >= cutoffs_for(capacity, values, 0.15).high).sum() == held


def test_the_sentence_reads_the_same_share_of_the_validation_rows_or_admits_too_few():
    gains = Gains([0, 10, 30, 100], [0, 8, 12, 20], None)
    # Wilson's interval for 10 of 20 is 29.9% to 70.1%.
    assert "held 50% of the 20 known failures (likely 30% to 70%)" in gains.sentence(0.2)
    assert "too few" in gains.sentence(0.05)

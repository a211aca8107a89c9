import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from finaudit.books.journal.grouping import group


@given(st.sampled_from([(0, 2), (-3, 3), (2**40, 2**40 + 2)]), st.data())
def test_positions_share_a_number_exactly_when_all_their_values_agree(limits, data):
    pairs = data.draw(st.lists(st.tuples(st.integers(*limits), st.integers(0, 1)), max_size=30))
    numbers = group(*np.array(pairs, "int64").reshape(-1, 2).T).tolist()
    assert set(numbers) == set(range(len(set(pairs))))
    assert len(set(zip(pairs, numbers, strict=True))) == len(set(pairs))

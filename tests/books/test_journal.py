import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from finaudit.books.journal.grouping import group
from finaudit.readers.journal.texts import codes_of, packed


@given(st.sampled_from([(0, 2), (-3, 3), (2**40, 2**40 + 2)]), st.data())
def test_positions_share_a_number_exactly_when_all_their_values_agree(limits, data):
    pairs = data.draw(st.lists(st.tuples(st.integers(*limits), st.integers(0, 1)), max_size=30))
    numbers = group(*np.array(pairs, "int64").reshape(-1, 2).T).tolist()
    assert set(numbers) == set(range(len(set(pairs))))
    assert len(set(zip(pairs, numbers, strict=True))) == len(set(pairs))


@given(st.lists(st.sampled_from([None, "a", "b", "c"]), min_size=1, max_size=9), st.data())
def test_texts_are_numbered_as_they_appear_in_any_part_of_a_packed_column(texts, data):
    start = data.draw(st.integers(0, len(texts) - 1))
    codes, names = codes_of(packed(pd.Series(texts, dtype="str")).iloc[start:])
    part = [text or "" for text in texts[start:]]
    assert names.tolist() == list(dict.fromkeys(["", *part]))
    assert names[codes].tolist() == part

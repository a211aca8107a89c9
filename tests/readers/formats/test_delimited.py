import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finaudit.readers.formats import delimited
from finaudit.readers.values.numbers import scan
from tests.readers.views import figures


def test_columns_may_be_lined_up_with_spaces(load):
    assert figures(load("company   Net income\nAcme Ltd  1.5\nBolt      2\n")) == {"Net income": [1.5, 2]}


def test_many_headings_keep_their_places(load):
    result = load("id,year,x\n" + "".join(f"Group {i}\nC{i},2024,{i}\n" for i in range(30)))
    assert figures(result)["x"] == list(range(30))
    assert result.rows.tolist() == list(range(3, 63, 2))


_ROW = st.tuples(st.sampled_from(["a", " a ", "", " ", "'=b", "é"]), st.sampled_from(["1.5", "", "-2"]))


@settings(max_examples=40)
@given(st.lists(_ROW, min_size=30, max_size=60), st.sampled_from([0, 1]), st.data())
def test_cells_are_the_same_whether_or_not_they_share_their_texts(rows, repeating, data):
    heading = data.draw(st.integers(1, len(rows)))
    lines = [f"k,{text},{amount}" for text, amount in rows]
    content = "\n".join(["key,text,amount", *lines[:heading], "Group", *lines[heading:]])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BLOCK_BYTES", 128)
        patch.setattr(delimited, "_REPEATING", repeating)
        table = delimited.read_delimited(content.encode(), {})
    rows = [*rows[:heading], ("", ""), *rows[heading:]]
    kept = np.array(data.draw(st.lists(st.integers(0, len(rows) - 1), max_size=90)), int)
    texts = [rows[at][0].strip().lstrip("'") for at in kept]
    table = table.take(kept)
    assert table.rows.tolist() == (kept + 2).tolist()
    assert table["text"].text().to_pylist() == texts
    assert table["text"].filled().tolist() == list(map(bool, texts))
    np.testing.assert_array_equal(scan(table["amount"]).values, [float(rows[at][1] or "nan") for at in kept])

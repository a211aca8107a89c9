from tests.readers.views import figures


def test_columns_may_be_lined_up_with_spaces(load):
    assert figures(load("company   Net income\nAcme Ltd  1.5\nBolt      2\n")) == {"Net income": [1.5, 2]}


def test_many_headings_keep_their_places(load):
    result = load("id,year,x\n" + "".join(f"Group {i}\nC{i},2024,{i}\n" for i in range(30)))
    assert figures(result)["x"] == list(range(30))
    assert result.rows.tolist() == list(range(3, 63, 2))

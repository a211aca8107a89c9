import pytest

from tests.readers.views import figures, keys, notes


def test_columns_may_be_lined_up_with_spaces(load):
    assert figures(load("company   Net income\nAcme Ltd  1.5\nBolt      2\n")) == {"Net income": [1.5, 2]}


def test_many_headings_keep_their_places(load):
    result = load("id,year,x\n" + "".join(f"Group {i}\nC{i},2024,{i}\n" for i in range(30)))
    assert figures(result)["x"] == list(range(30))
    assert result.rows.tolist() == list(range(3, 63, 2))


@pytest.mark.parametrize("name", ["Société Générale", "Ørsted", "Açúcar", "Mærsk", "Citroën"])
def test_few_western_accents_among_many_digits(load, name):
    text = f"company,year,Total assets\n{name},2023,48213\n{name},2024,90417\nAcme Ltd,2024,3000\n"
    assert load(text.encode("cp1252")).dataset.keys[0] == name


def test_names_from_several_western_languages_keep_their_letters(load):
    names = ["Société Générale", "Ørsted", "Peña y Muñoz", "Crème Brûlée", "Åkesson AB"]
    result = load(("company,Cash\n" + "".join(f"{name},48213\n" for name in names)).encode("cp1252"))
    assert keys(result) == names
    assert 'read as windows-1252, as in "Société"' in notes(result)

import pytest

from finaudit.readers.questions import Unsettled
from scoring.errors import DataError
from tests.readers.views import keys, notes

ENGLISH = "".join(f"Abbey Joinery {number} Ltd,{number * 37}\n" for number in range(300))


def listing(names, encoding):
    return ("company,Cash\n" + "".join(f"{name},48213\n" for name in names) + ENGLISH).encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *(
            ("cp1252", [name])
            for name in ("Société Générale", "Açúcar", "Mærsk", "Citroën", "Café £bn", "£1")
        ),
        ("cp1250", ["Łódź Spółka", "Przedsiębiorstwo Usługowe Gdańsk"]),
        ("cp1250", ["Škoda Plzeň", "Česká společnost"]),
        ("cp1251", ["Газпром"]),
        ("cp932", ["トヨタ自動車"]),
    ],
)
def test_few_accented_names_among_many_plain_ones_are_read_unasked(load, encoding, names):
    assert keys(load(listing(names, encoding)))[: len(names)] == names


def test_report_shows_a_word_as_it_was_read(load):
    assert 'read as windows-1252, as in "Société"' in notes(load(listing(["Société"], "cp1252")))


def test_word_that_reads_two_ways_is_asked(load):
    content = listing(["Gdańsk"], "cp1250")
    with pytest.raises(Unsettled, match='"Gdańsk" may be "Gdañsk"') as asked:
        load(content)
    assert ("windows-1250", "Gdańsk (windows-1250)") in asked.value.question.choices
    result = load(content, {"encoding": ["windows-1250"]})
    assert (keys(result)[0], result.mapping.answers) == ("Gdańsk", {"encoding": ["windows-1250"]})
    assert keys(load(content, {"encoding": ["cp1252"]}))[0] == "Gdañsk"
    with pytest.raises(DataError, match='cannot be read as "rot13"'):
        load(content, {"encoding": ["rot13"]})


def test_answer_for_another_file_does_not_garble_unicode(load):
    assert keys(load(listing(["Gdańsk"], "utf-8"), {"encoding": ["windows-1250"]}))[0] == "Gdańsk"

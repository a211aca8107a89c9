import pytest
from django.db import connection

from finaudit.portfolios.imports.undoing import undo_import
from finaudit.portfolios.models import Entity, Portfolio
from finaudit.portfolios.search import entities as search

NAMES = {
    "00123": "Müller & Söhne Straßenbau",
    "A-7": "ØRSTED Energy",
    "B_8": "Газпром нефть",
    "C%9": "東京電力",
    "D10": 'ΟΔΟΣ "Alpha" Energy',
}


@pytest.fixture
def names(load):
    Entity.objects.create(portfolio=Portfolio.objects.create(name="Other"), key="other", name="Müller Energy")
    return load({"company": list(NAMES), "name": list(NAMES.values()), "cash": range(5), "failed": 0})


def found(portfolio, text):
    return sorted(e.key for e in search.narrow(portfolio.entities.published(), portfolio, text))


@pytest.mark.parametrize("few", [search.FEW, 0], ids=["looked up", "read in order"])
def test_any_part_of_a_key_or_name_is_found_whatever_its_case_accents_or_script(
    portfolio, names, few, monkeypatch
):
    monkeypatch.setattr(search, "FEW", few)
    expected = {
        "MÜLLER": ["00123"],
        "muller strassenbau": ["00123"],
        "Mu\u0308ller": ["00123"],
        "012": ["00123"],
        "ørsted": ["A-7"],
        "ГАЗПРОМ": ["B_8"],
        "電力": ["C%9"],
        "οδος": ["D10"],
        " energy\0 ": ["A-7", "D10"],
        "energy a-": ["A-7"],
        "%": ["C%9"],
        "_": ["B_8"],
        '"alpha"': ["D10"],
        "energy OR müller": [],
        "rgyene": [],
        "ener*": [],
        "": sorted(NAMES),
    }
    assert {text: found(portfolio, text) for text in expected} == expected


def test_search_follows_a_new_name_and_its_undoing(portfolio, auditor, names, load):
    renaming = load({"company": ["A-7"], "name": ["Vindkraft"], "cash": [1], "failed": [0]})
    assert (found(portfolio, "vindkraft a-7"), found(portfolio, "ørsted")) == (["A-7"], [])
    undo_import(user=auditor, upload=renaming)
    assert (found(portfolio, "vindkraft"), found(portfolio, "ørsted")) == ([], ["A-7"])


def test_the_index_matches_the_table_after_a_removal(portfolio, db):
    Entity.objects.create(portfolio=portfolio, key="short-lived").delete()
    Entity.objects.create(portfolio=portfolio, key="kept", name="Long-lived")
    assert found(portfolio, "lived") == ["kept"]
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO entity_search (entity_search, rank) VALUES ('integrity-check', 1)")

"""Columns that no name shows."""

import pytest

from finaudit.readers.journal.columns import propose_journal
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.questions import Unsettled
from scoring.errors import DataError

ENTRIES = [("SL", 1, 14, 1250), ("PL", 1, 14, 64), ("SL", 2, 15, 310), ("PL", 2, 16, 8800)]


def journal(header, cells):
    rows = (
        f"{cells(*entry)},2025-03-{entry[2]},{line.format(entry[3])}"
        for entry in ENTRIES
        for line in ("Rent,{},", "Bank,,{}")
    )
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("header", "cells", "entry"),
    [
        ("Doklad", lambda book, number, day, size: f"{book}{number}", "Doklad"),
        ("Daybook,No", lambda book, number, day, size: f"{book},{number}", "No"),
        ("Period", lambda book, number, day, size: number, None),
        ("Invoice no", lambda book, number, day, size: f"{book}{number}", None),
        ("Ref", lambda book, number, day, size: f"J{2 * number + (book == 'PL')}", "Ref"),
        ("Ref", lambda book, number, day, size: f"INV{7 * size + day}", None),
        ("Gross", lambda book, number, day, size: size, None),
    ],
)
def test_the_entry_number_is_the_column_that_balances(table, header, cells, entry):
    read = table(journal(f"{header},Date,Account,Debit,Credit", cells))
    assert read_journal(read, JournalMapping()).columns.get(Field.ENTRY) == entry
    assert read_journal(read, propose_journal(read, JournalMapping())).columns.get(Field.ENTRY) == entry
    assert Field.ENTRY not in read_journal(read, JournalMapping(columns={"entry": ""})).columns


def test_debit_and_credit_in_any_language_if_their_sums_agree(table):
    text = journal("Doklad,Datum,Ucet,Ma dati,Dal", lambda book, number, day, size: f"{book}{number}")
    lines = read_journal(table(text), JournalMapping()).lines
    assert lines["amount"].tolist()[:2] == [125000, -125000]
    with pytest.raises(DataError, match="No column was recognised"):
        read_journal(table(text + "1"), JournalMapping())


def test_a_heading_may_give_the_code_that_its_total_leaves_out(table):
    text = (
        "Date,Source,Debit,Credit\n710 - Rent,,,\n2025-03-14,Bill,5,\nTotal Rent,,5,\n"
        "090 - Bank,,,\n2025-03-14,Bill,,5\nTotal Bank,,,5\n"
    )
    lines = read_journal(table(text), JournalMapping()).lines
    assert lines[["account", "amount"]].values.tolist() == [["710 - Rent", 500], ["090 - Bank", -500]]


def test_two_codes_that_halve_the_amounts_are_sides(table):
    text = "Account,Key,Amount\nRent,40,5\nBank,50,5\nBank,50,7\nWages,40,7\n"
    with pytest.raises(Unsettled, match="Which mark is the debit"):
        read_journal(table(text), JournalMapping())
    for read, answers in ((text, {"debit_mark": ["40"]}), (text.replace("40", "JD").replace("50", "JC"), {})):
        lines = read_journal(table(read), JournalMapping(answers=answers)).lines
        assert lines["amount"].tolist() == [500, -500, -700, 700]

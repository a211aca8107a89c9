from finaudit.readers.files import open_table
from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.report import RemarkKind


def test_the_general_ledger_gives_the_journals_lines(shared_data):
    def lines(name):
        read = read_journal(open_table(shared_data / "quickbooks" / name), JournalMapping()).lines
        return sorted(read.query("amount != 0")[["date", "account", "amount"]].values.tolist())

    assert lines("general_ledger.xlsx") == lines("journal.csv")


def test_account_headings_among_the_dates_become_the_account(table):
    text = (
        "Date,Source,Reference,Debit,Credit\n6000 - Rent,,,,\nOpening Balance,,,9,0\n"
        "14 Mar 2025,Bill,R1,50,0\nTotal 6000 - Rent,,,50,0\nClosing Balance,,,59,0\n"
        "Payables,,,,\n14 Mar 2025,Bill,R1,0,50\nTotal Payables,,,0,50\nTotal,,,50,50\n"
    )
    journal = read_journal(table(text), JournalMapping())
    assert journal.lines[["account", "amount"]].values.tolist() == [
        ["6000 - Rent", 5000],
        ["Payables", -5000],
    ]
    assert journal.lines["entry"].nunique() == 1
    assert not journal.report.of(RemarkKind.TOTAL_MISMATCH)

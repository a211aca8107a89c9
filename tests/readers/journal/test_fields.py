import pytest

from finaudit.readers.journal.columns import named_columns


def test_the_date_of_entry_is_told_from_the_date_in_the_books():
    assert named_columns(["Posting Date", "Effective Date", "Amount (USD)"], {}) == {
        "date": "Effective Date",
        "amount": "Amount (USD)",
        "entered": "Posting Date",
    }
    assert named_columns(["Document Date", "Posting Date"], {}) == {"date": "Posting Date"}


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Amount (Debit),Amount (Credit)", {"debit": "Amount (Debit)", "credit": "Amount (Credit)"}),
        (
            "Debit (Source),Credit (Source),Debit (GBP),Credit (GBP)",
            {"debit": "Debit (GBP)", "credit": "Credit (GBP)"},
        ),
        (
            "Entered Dr,Entered Cr,Accounted Dr,Accounted Cr",
            {"debit": "Accounted Dr", "credit": "Accounted Cr"},
        ),
        ("Amount in doc. curr.,Amount in local currency", {"amount": "Amount in local currency"}),
        ("WRBTR,DMBTR", {"amount": "DMBTR"}),
        ("No,Account,Nominal,Ref,Net", {"account": "Nominal", "reference": "Ref", "amount": "Net"}),
        ("JournalCode,EcritureNum", {"entry": "EcritureNum", "source": "JournalCode"}),
        ("Transaction code,Document No", {"entry": "Document No"}),
        (
            "Belegnr.,Konto,Gegenkonto,Soll,Haben",
            {"entry": "Belegnr.", "account": "Konto", "debit": "Soll", "credit": "Haben"},
        ),
        (
            "Betrag EUR,Sollkonto,Habenkonto",
            {"amount": "Betrag EUR", "account": "Sollkonto", "contra": "Habenkonto"},
        ),
        ("Due date,Run date,Tax amount,Check amt", {"date": "Run date", "amount": "Check amt"}),
    ],
)
def test_the_columns_of_common_accounting_systems_are_recognised(header, expected):
    assert named_columns(header.split(","), {}) == expected

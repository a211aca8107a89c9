import gzip
import re
from decimal import Decimal
from random import Random

import pandas as pd
import pytest

from benchmarks.fuzz.samples import SAFT, SIE, XAF, zipped
from finaudit.books.examining.examination import examine
from finaudit.books.journal.lines import Lines
from finaudit.readers.files import open_table
from finaudit.readers.journal.fields import BROUGHT_FORWARD, JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.observations.proposal import propose
from scoring.errors import DataError

PORTUGUESE = """<?xml version="1.0" encoding="Windows-1252"?>
<AuditFile xmlns="urn:OECD:StandardAuditFile-Tax:PT_1.04_01"><Header><CompanyName>Maçã Lda</CompanyName>
<CompanyAddress><Country>PT</Country></CompanyAddress><StartDate>2025-01-01</StartDate></Header>
<MasterFiles><GeneralLedgerAccounts>
<Account><AccountID>12</AccountID><OpeningDebitBalance>100</OpeningDebitBalance>
<GroupingCategory>GR</GroupingCategory></Account>
<Account><AccountID>121</AccountID><OpeningDebitBalance>130</OpeningDebitBalance>
<OpeningCreditBalance>30</OpeningCreditBalance><GroupingCategory>GM</GroupingCategory></Account>
<Account><AccountID>51</AccountID><OpeningCreditBalance>100</OpeningCreditBalance>
<GroupingCategory>GM</GroupingCategory></Account><Account><AccountID>711</AccountID></Account>
</GeneralLedgerAccounts><Customer><CustomerID>C</CustomerID><CompanyName>João</CompanyName></Customer>
</MasterFiles><GeneralLedgerEntries><Journal><JournalID>VND</JournalID><Transaction>
<TransactionID>2025-03-14 VND 7</TransactionID><TransactionDate>2025-03-14</TransactionDate>
<SourceID>ann</SourceID><CustomerID>C</CustomerID><Lines>
<DebitLine><AccountID>121</AccountID><SystemEntryDate>2025-03-15T23:10:00</SystemEntryDate>
<DebitAmount>1200.500</DebitAmount></DebitLine>
<CreditLine><AccountID>711</AccountID><CreditAmount>1200.500</CreditAmount></CreditLine>
</Lines></Transaction></Journal></GeneralLedgerEntries><SourceDocuments><SalesInvoices>
<TotalCredit>9</TotalCredit><Invoice><Line><CreditAmount>9</CreditAmount></Line></Invoice>
</SalesInvoices></SourceDocuments></AuditFile>"""


@pytest.fixture
def read(tmp_path):
    def journal(content):
        (path := tmp_path / "books").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_journal(open_table(path), JournalMapping())

    return journal


def failed(journal):
    return [check.message for check in journal.report.checks if not check.holds]


@pytest.mark.parametrize(
    ("content", "party", "bank_type"),
    [
        (SIE.encode("cp437"), "Älgen {norr} AB", "Bank"),
        (SIE.encode("cp1252"), "Älgen {norr} AB", "Bank"),
        (gzip.compress(SIE.replace("\n", "\r\n").encode("utf-8-sig"), mtime=0), "Älgen {norr} AB", "Bank"),
        (SAFT, "Bjørk AS", "Bank"),
        (SAFT.replace("UTF-8", "UTF-16").encode("utf-16"), "Bjørk AS", "Bank"),
        (SAFT.replace("Line>", "TransactionLine>"), "Bjørk AS", "Bank"),
        (PORTUGUESE.encode("cp1252"), "João", "Bank"),
        (zipped({"books.xaf": XAF.encode()}), "Café Es", "Bank"),
    ],
    ids=range(8),
)
def test_each_format_gives_the_journal_and_then_its_opening_balances(read, content, party, bank_type):
    journal = read(content)
    lines = journal.lines
    assert lines["amount"].tolist() == [120050, -120050, 10000, -10000]
    assert lines["date"].astype(str).tolist() == ["2025-03-14"] * 2 + ["2025-01-01"] * 2
    assert (lines["source"] == BROUGHT_FORWARD).tolist() == [False, False, True, True]
    assert (lines["party"][1], lines["poster"][0], lines["account_type"][0]) == (party, "ann", bank_type)
    assert journal.report.checks
    assert not failed(journal)


def test_a_line_added_to_a_voucher_keeps_who_added_it_and_when(read):
    first, added = read(SIE).lines.head(2).to_dict("records")
    assert (first["description"], first["entered"]) == ('Sålt "kontant"', pd.Timestamp("2025-03-15"))
    assert (added["poster"], added["entered"], added["reference"]) == ("bo", pd.Timestamp("2025-04-01"), "77")


def test_opening_balances_count_in_no_control_total_and_start_the_year(read):
    journal = read(SIE.replace("#IB 0 2081 -100.00\n", ""))
    examination = examine(Lines(journal.lines, journal.decimals, journal.stated), {})
    summary = examination.summary
    assert (summary.totals.lines, summary.totals.entries, summary.totals.debits) == (2, 1, "1,200.50")
    assert summary.controls[0].finding == "Debits equal credits."
    assert "The financial year is taken to end on 31 Dec." in summary.assumed
    assert "In the opening balances, debits exceed credits by 100.00." in failed(journal)


@pytest.mark.parametrize(
    ("content", "old", "new", "said"),
    [
        (SIE, "1300.50", "1300.51", "1930 comes to 1,300.50 against 1,300.51"),
        (SIE + "#KSUMMA 1\n", "#FORMAT", "#KSUMMA\n#FORMAT", "checksum does not fit"),
        (SAFT, "<NumberOfEntries>1", "<NumberOfEntries>3", "entries is 1, but the file states 3"),
        (SAFT, "<TotalDebit>1200", "<TotalDebit>1300", "1,200.50, but the file states 1,300.50"),
        (XAF, "<totalCredit>100", "<totalCredit>90", "opening balances' credits add up to 100.00"),
    ],
    ids=range(5),
)
def test_a_file_is_held_against_its_own_totals(read, content, old, new, said):
    (message,) = failed(read(content.replace(old, new)))
    assert said in message


def test_a_negative_amount_is_on_the_other_side_and_proves_totals_as_written(read):
    content = XAF.replace("1200.50</amnt><amntTp>C", "-1200.50</amnt><amntTp>D")
    journal = read(re.sub(r"(?<=it>)1200.50", "0", content))
    assert journal.lines["amount"][1] == -120050
    assert not failed(journal)


def test_opening_balances_that_are_also_posted_count_once(read):
    content = XAF.replace("<jrnTp>M", "<jrnTp>O").replace("1200.50", "100").replace("8000", "0500")
    assert read(content).lines["source"].tolist() == ["Diversen (opening)"] * 2


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (SIE.removesuffix("}\n"), "cut off"),
        (SIE.replace("#FORMAT", "#KSUMMA\n#FORMAT"), "cut off"),
        (SIE.partition("#VER")[0], "no journal entries"),
        (SIE.replace("{} 1200.50", "{} 12x"), "Line 16: .12x. is not an amount"),
        (SIE.replace("A 1 20250314", "A 1 20250230"), "Line 14: .20250230. is not a date"),
        (SAFT[:-60], "damaged or cut off"),
        ('<!DOCTYPE a [<!ENTITY e "Els">]>' + XAF.replace("Els", "&e;"), "DOCTYPE"),
        (XAF.replace("<company>", "<a>" * 50), "nested deeper"),
        (XAF.replace("<amntTp>C", "<amntTp>X"), "neither D nor C"),
    ],
    ids=range(9),
)
def test_a_spoiled_file_is_refused_with_its_cause(read, content, said):
    with pytest.raises(DataError, match=said):
        read(content)


def test_an_audit_file_is_not_taken_for_figures(tmp_path):
    (path := tmp_path / "books.se").write_text(SIE)
    with pytest.raises(DataError, match="Import it as a ledger"):
        propose(open_table(path))


def test_any_texts_and_amounts_come_back_as_written(read):
    rng = Random(1)
    texts = ["".join(rng.choices('aÖ {}"#\\', k=rng.randint(0, 8))).join("xy") for _ in range(200)]
    amounts = [rng.randint(-(10**11), 10**11) for _ in texts]
    escaped = (text.replace('"', '\\"') for text in texts)
    lines = (f'#TRANS\t1 {{}} {Decimal(a) / 100} "" "{t}" 1' for a, t in zip(amounts, escaped, strict=True))
    journal = read("\n".join(["#FLAGGA 0", '#VER "" "" 20250101', "{", *lines, "}"]).encode("cp437"))
    assert journal.lines["amount"].tolist() == amounts
    assert journal.lines["description"].tolist() == texts


@pytest.mark.parametrize(
    ("name", "entries", "lines", "debits", "failures"),
    [
        ("avendo.se", "163", "671", "12,043,111.52", 0),
        ("avendo_unbalanced.se", "163", "671", "12,043,111.52", 2),
        ("norstedts.se", "177", "678", "21,862,419.00", 0),
        ("multivers.xaf", "69", "371", "135,836.32", 0),
        ("norway_saft.xml", "53", "170", "9,487,049.35", 2),
    ],
)
def test_public_examples_give_their_published_totals(
    read, shared_data, name, entries, lines, debits, failures
):
    journal = read((shared_data / "audit_files" / name).read_bytes())
    facts = {fact.label: fact.value for fact in journal.report.facts}
    assert (facts["Entries"], facts["Lines"], facts["Debits"]) == (entries, lines, debits)
    assert len(failed(journal)) == failures

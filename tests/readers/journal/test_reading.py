from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.questions import Unsettled
from finaudit.readers.report import RemarkKind
from finaudit.readers.table import Table
from scoring.errors import DataError
from tests.readers.saved import workbook


@pytest.mark.parametrize(
    "text",
    [
        "JE No,Date,Account,Debit,Credit\n7,2025-03-14,Rent,1200.50,\n7,2025-03-14,Bank,,1200.50\n",
        "Journal ID,GL Date,GL Account,Dr,Cr\n7,3/14/2025,Rent,1200.5,0\n7,3/14/2025,Bank,0,-1200.5\n",
        'Entry,Date,Account,Amount\n7,14 Mar 2025,Rent,"$1,200.50"\n7,14 Mar 2025,Bank,"($1,200.50)"\n',
        "Entry,Date,Account,Amount,Type\n7,2025-03-14,Rent,1200.5,Debit\n7,2025-03-14,Bank,1200.5,Credit\n",
        "BELNR;BUDAT;HKONT;DMBTR;SHKZG\n7;14.03.2025;Rent;1.200,50;S\n7;14.03.2025;Bank;1.200,50;H\n",
        "Trans #,Date,Account,Debit,Credit\n7,2025-03-14,Rent,1200.5,\n,,Bank,,1200.5\n,,,1200.5,1200.5\n",
        "Journal 2025\n\nEntry,Date,Account,Debit,Credit\n7,2025-03-14,Rent,1200.5,-\n"
        "Entry,Date,Account,Debit,Credit\n7,2025-03-14,Bank,-,1200.5\nTotal,,,1200.5,1200.5\nPrinted today\n",
    ],
)
def test_every_layout_gives_the_same_lines(table, text):
    lines = read_journal(table(text), JournalMapping()).lines
    assert lines.assign(date=lines["date"].astype("str"))[
        ["entry", "date", "account", "amount"]
    ].values.tolist() == [
        ["7", "2025-03-14", "Rent", 120050],
        ["7", "2025-03-14", "Bank", -120050],
    ]


def test_half_a_pair_gives_way_to_the_amount(table):
    journal = read_journal(table("Credit,Amount\n900,5\n900,6\n"), JournalMapping())
    assert journal.lines["amount"].tolist() == [500, 600]


def test_a_vendor_called_total_stays_and_a_wrong_total_is_a_question(table):
    text = "Vendor,Date,Amount\nTotal,2025-03-14,5\nB,2025-03-14,6\nTotal,,12\n"
    with pytest.raises(Unsettled, match="Lines may be missing"):
        read_journal(table(text), JournalMapping())
    journal = read_journal(table(text), JournalMapping(answers={"stated_total": ["lines"]}))
    assert journal.lines["party"].tolist() == ["Total", "B"]
    assert "gives 12 as the total" in journal.report.of(RemarkKind.TOTAL_MISMATCH)[0].message


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ("Vendor,Sum paid out\nA,5\n", DataError, "No column was recognised as the amount"),
        ("Vendor,Amount\nA,5\nB,five\nC,6\n", DataError, 'Row 3, column "Amount"'),
        ("Date,Amount\n03/04/2025,5\n", Unsettled, "day or the month first"),
        ("Vendor,Amount\nA,1.234\n", Unsettled, "decimal mark"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(table, text, error, words):
    with pytest.raises(error, match=words):
        read_journal(table(text), JournalMapping())


@given(st.lists(st.integers(-(10**14), 10**14), min_size=1, max_size=5), st.sampled_from([2, 3]))
def test_amounts_are_exact(minor, places):
    written = [Decimal(units).scaleb(-places) for units in minor]
    journal = read_journal(
        Table.from_records([{"amount": f"{a:,f}"} for a in written]), JournalMapping(decimal=".")
    )
    assert [Decimal(units).scaleb(-journal.decimals) for units in journal.lines["amount"]] == written


def test_a_time_without_colons_is_read(table):
    lines = read_journal(
        table("DMBTR,CPUTM,USNAM\n5,031500,a\n6,91500,a\n7,,a\n8,17:30,a\n"), JournalMapping()
    ).lines
    assert lines["time"].fillna(-1).tolist() == [195, 555, -1, 1050]


def test_datev_dates_take_their_year_from_the_financial_year(table):
    unused = [f"Zusatz {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    header = ["Umsatz (ohne Soll/Haben-Kz)", "Soll/Haben-Kennzeichen", "Konto", "Gegenkonto", "Belegdatum"]
    text = (
        '"EXTF";700;21;"Buchungsstapel";12;20250710120000000;;"RE";"";"";1001;456;20240701;4;20240701\n'
        + ";".join(header + unused)
        + "".join(f"\n{row}{';' * 26}" for row in ("10,50;S;6000;1200;3112", "7,00;H;6000;1200;301"))
    )
    lines = read_journal(table(text), JournalMapping()).lines
    assert lines["date"].astype("str").tolist() == ["2024-12-31", "2025-01-03"]
    assert lines[["amount", "contra"]].values.tolist() == [[1050, "1200"], [-700, "1200"]]


@pytest.mark.parametrize(
    "total", [",Zwischensumme März,", ",Übertrag,", ",Carried forward,", "2025-03-31,March total,"]
)
def test_subtotal_is_no_line(table, total):
    text = f"Date,Vendor,Invoice,Amount\n2025-03-14,Total,,5\n2025-03-15,Elm,7,6\n{total},11\n"
    assert read_journal(table(text), JournalMapping()).lines["amount"].tolist() == [500, 600]


@pytest.mark.parametrize("year", ["", " 2025"])
def test_a_sheet_for_each_month_gives_all_lines_with_rows_of_their_own(table, year):
    header = ["Date", "Amount"]
    months = {
        f"Jan{year}": [header, ["2025-01-03", 5], ["Total", 5]],
        f"Feb{year}": [header, ["2025-02-03", 6], ["2025-02-04", 7], ["Total", 13]],
    }
    journal = read_journal(table(workbook(**months)), JournalMapping())
    assert journal.lines[["row", "amount"]].values.tolist() == [[2, 500], [5, 600], [6, 700]]
    assert not journal.report.of(RemarkKind.TOTAL_MISMATCH)


def amounts(table, text, **answers):
    mapping = JournalMapping(answers={name: [value] for name, value in answers.items()})
    journal = read_journal(table(text), mapping)
    assert all(check.holds for check in journal.report.checks)
    return (journal.lines["amount"] // 100).tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Date,Vendor,Invoice,Amount\n2025-03-14,A,1,5\n,Total Energies,2,70\n,B,3,75\n", [5, 70, 75]),
        (
            "Date,Vendor,Amount\n2025-03-14,A,5\n2025-03-15,B,6\n,March,11\n2025-04-14,A,2\n,Elm,3\n",
            [5, 6, 2, 3],
        ),
        ("Date,Vendor,Amount\ndd/mm/yyyy,text,GBP\n2025-03-14,A,5\n2025-03-15,A,6\n", [5, 6]),
        ("No,Date,Account,Memo,Amount\n1,2025-03-14,Bank,Start,5\n,,Capital,Opening balance,-5\n", [5, -5]),
        ("Vendor,Currency,Amount,Base amount\nA,JPY,800,5\nB,,6,\n", [5, 6]),
        ("Vendor,Currency,Amount,Amount EUR\nA,JPY,800,5\nB,EUR,6,6\n", [5, 6]),
        ("Vendor,Foreign amount,Amount\nA,800,5\nB,,6\n", [5, 6]),
        ("Vendor,Amount,Base amount,VAT\nA,12,10,2\nB,6,5,1\n", [12, 6]),
        ("Entry,Account,Amount\n1,Debtors,5\n1,Sales,5\n2,Bank,5\n2,Debtors,-5\n", [5, -5, 5, -5]),
        ("Voucher,Account,Amount\n1,Rent,5\n1,Rates,7\n2,Rent,3\n2,Wages,3\n", [5, 7, 3, 3]),
        ('Compte|Libelle|Montant\n606|"Le Bistro|5,00\n607|Ecran 27"|6,00\n', [5, 6]),
        ('Compte|Libelle|Montant\n606|"Le Bistro\nrepas"|5,00\n607|Ecran|6,00\n', [5, 6]),
    ],
)
def test_the_sums_settle_rows_currencies_and_sides(table, text, expected):
    assert amounts(table, text) == expected


@pytest.mark.parametrize(
    ("text", "setting", "answer", "expected"),
    [
        ("Vendor,Currency,Amount\nA,JPY,800\nB,,6\n", "currency", "[blank]", [6]),
        ("Vendor,Currency,Amount\nA,USD,5\nB,EUR,6\n", "currency", "[all]", [5, 6]),
        ("Vendor,Amount USD,Amount EUR\nA,6,5\n", "books_currency", "EUR", [5]),
        ("Vendor,Currency,Amount,Base amount\nA,JPY,800,5\nB,JPY,6,\n", "unconverted", "own", [5, 6]),
        ("Date,Vendor,Amount\n2025-03-14,A,5\n,Total Energies,70\n", "loose_rows", "lines", [5, 70]),
        ("Vendor,Paid,Amount banked\nA,5,\nB,,6\n", "column Amount banked", "credits", [5, -6]),
        ("Entry,Account,Amount\n1,11,5\n1,40,5\n2,11,6\n2,41,6\n", "side of 11", "debit", [5, -5, 6, -6]),
    ],
)
def test_what_could_change_the_totals_is_asked(table, text, setting, answer, expected):
    with pytest.raises(Unsettled) as asked:
        amounts(table, text)
    assert asked.value.question.setting == setting
    assert amounts(table, text, **{setting: answer}) == expected


def test_the_proof_has_the_totals_and_the_amounts_not_used(table):
    text = "Date,Account,Debit,Credit,VAT\n2025-03-14,Rent,12,,2\n2025-03-15,Bank,,11,\n"
    report = read_journal(table(text), JournalMapping()).report
    assert [fact.value for fact in report.facts] == ["2", "14 Mar 2025 to 15 Mar 2025", "12.00", "11.00"]
    assert [check.holds for check in report.checks] == [False]
    assert [finding.column for finding in report.of(RemarkKind.UNUSED)] == ["VAT"]


def test_amounts_written_in_two_currencies_are_a_question(table):
    text = "Vendor,Amount\nA,£5.00\nB,¥9000\nC,GBP 7.00\n"
    with pytest.raises(Unsettled, match="Which lines are to be added up"):
        amounts(table, text)
    assert amounts(table, text, currency="GBP") == [5, 7]
    assert amounts(table, text.replace("¥", "")) == [5, 9000, 7]


def test_a_cash_books_opening_balance_is_no_line(table):
    text = "Date,Details,Amount\n2025-03-13,Balance brought forward,900\n2025-03-14,Rent,-5\n2025-03-15,A,7\n"
    assert amounts(table, text) == [-5, 7]


def test_a_fecs_party_is_its_name_or_else_its_code(table):
    text = (
        "EcritureNum|CompteNum|CompAuxNum|CompAuxLib|Debit|Credit\n"
        "1|401000|F1|Dupont|0|5\n1|401000|F2||0|6\n1|606000|||11|0\n"
    )
    party = read_journal(table(text), JournalMapping()).lines["party"]
    assert (party[:2].tolist(), party.isna().tolist()) == (["Dupont", "F2"], [False, False, True])


@pytest.mark.parametrize(
    ("header", "second", "names", "parties"),
    [
        ("Account Code,Account", ("Bank", "Sales", "Sales"), ["Bank", "Sales", "Sales"], []),
        ("N/C,A/C", ("1200", "ELM01", "FIR02"), [], ["ELM01", "FIR02"]),
        ("Account Code,Account", ("Bank", "Elm", "Fir"), [], []),
    ],
)
def test_a_second_column_called_account_is_what_its_cells_show(table, header, second, names, parties):
    rows = map(",".join, zip(("1200", "4000", "4000"), second, ("9", "-4", "-5"), strict=True))
    lines = read_journal(table("\n".join([f"{header},Amount", *rows])), JournalMapping()).lines
    found = [lines[each].dropna().tolist() if each in lines else [] for each in ("account_name", "party")]
    assert found == [names, parties]


def test_a_datev_file_may_have_fewer_columns_than_its_first_line(table):
    text = """"EXTF";700;21;"Buchungsstapel";12;20250710120000000;;"RE";"";"";1001;456;20240701;4;20240701
Umsatz;Soll/Haben-Kennzeichen;Konto;Gegenkonto;Belegdatum
10,50;S;6000;1200;3112"""
    lines = read_journal(table(text), JournalMapping()).lines
    assert lines[["amount", "date"]].astype("str").values.tolist() == [["1050", "2024-12-31"]]

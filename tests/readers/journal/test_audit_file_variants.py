"""Small books in the shapes that the specifications allow and that packages write."""

from datetime import date
from decimal import Decimal

import pytest

from finaudit.books.accounts.books import SummedJournal
from finaudit.books.accounts.deriving import derive
from finaudit.books.accounts.summing import last_year_end, sum_journal
from finaudit.books.examining.examination import examine
from finaudit.books.journal.lines import Lines
from finaudit.readers.accounts.meaning import item_of
from finaudit.readers.audit_files.charts import NORWAY, PORTUGAL, SWEDEN
from finaudit.readers.audit_files.dutch_types import RGS
from finaudit.readers.files import open_table
from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from scoring.errors import DataError


@pytest.fixture
def read(tmp_path):
    def journal(content):
        (path := tmp_path / "books").write_bytes(content.encode())
        return read_journal(open_table(path), JournalMapping())

    return journal


def lines_of(journal):
    return Lines(journal.lines, journal.decimals, journal.stated)


def accounts(journal, year_end=None):
    """Each account's area, balance and comparative, once stored. Both years must balance."""
    assert [check.message for check in journal.report.checks if not check.holds] == []
    lines = lines_of(journal)
    summed = sum_journal(lines, year_end or last_year_end(lines, None), {})
    figures = derive(SummedJournal.from_json(summed.to_json()))
    assert sum(each.balance for each in figures) == sum(each.prior or 0 for each in figures) == 0
    return {each.number: (each.area, each.balance, each.prior) for each in figures}


def days(journal):
    return journal.lines["date"].astype(str).tolist()


def voucher(label, debit, credit, amount=10, day="20250314"):
    return f"#VER {label} {day}\n{{\n#TRANS {debit} {{}} {amount}\n#TRANS {credit} {{}} -{amount}\n}}\n"


SIE = "#FLAGGA 0\n#SIETYP 4\n#RAR 0 20250101 20251231\n"
SALE = voucher("A 1", 1930, 3010, 70)
RESULTS = "#RES -1 3010 -50\n#RES -1 5010 20\n"


@pytest.mark.parametrize(
    "balances",
    [
        "#IB 0 1930 130\n#IB 0 2081 -100\n#UB -1 1930 130\n#UB -1 2081 -100\n",
        "#UB -1 1930 130\n#UB -1 2081 -100\n",
        "#IB 0 1930 130\n#IB 0 2081 -100\n#IB 0 2099 -30\n",
        "#UB -1 1930 130\n#UB -1 2081 -100\n#UB -1 2099 -30\n#RES -1 8999 30\n#RES -2 3010 -999\n",
    ],
    ids=["not closed", "no opening", "no closing", "closed"],
)
def test_sie_gives_last_years_figures_wherever_its_result_stands(read, balances):
    found = accounts(read(SIE + balances + RESULTS + SALE))
    assert found["3010"] == ("revenue", -70, -50)
    assert found["5010"] == ("operating_expenses", 0, 20)
    assert found["1930"] == ("cash", 200, 130)


def test_sie_comparatives_are_not_given_to_another_year(read):
    journal = read(SIE + "#IB 0 1930 30\n#IB 0 2099 -30\n" + RESULTS + SALE)
    assert accounts(journal, date(2025, 6, 30))["3010"] == ("revenue", -70, None)


def test_sie_opening_balances_are_held_against_last_years(read):
    journal = read(SIE + "#IB 0 1930 90\n#IB 0 2081 -90\n#UB -1 1930 100\n#UB -1 2081 -100\n" + SALE)
    (failed,) = (check.message for check in journal.report.checks if not check.holds)
    assert "last year's closing balance of 1 of 1 account: 1930 comes to 90.00 against 100.00" in failed


@pytest.mark.parametrize(("closing", "day"), [(180, "2025-01-01"), (170, "2024-12-30")])
def test_sie_voucher_of_another_year_counts_as_the_closing_balances_say(read, closing, day):
    stated = f"#IB 0 1930 100\n#IB 0 2081 -100\n#UB 0 1930 {closing}\n#UB 0 2081 -100\n"
    stated += f"#RES 0 3010 {100 - closing}\n"
    journal = read(SIE + stated + voucher("B 9", 1930, 3010, day="20241230") + SALE)
    assert (days(journal)[0], accounts(journal)["1930"][1]) == (day, closing)


@pytest.mark.parametrize(
    "rows",
    [
        "{\n#TRANS 1930 {} 5\n#RTRANS 3010 {} -5\n}\n",
        "{\n#RTRANS 1930 {} 5.00\n#TRANS 1930 {} 5\n#BTRANS 3020 {} -5\n"
        "#RTRANS 3010 {} -5\n#TRANS 3010 {} -5\n}",
        "{\n#TRANS 1930 5 20250314\n#TRANS 3010 -5 20250314\n}\n",
        '{ #TRANS "1930" { } "5"\n\t#TRANS\t3010\t{"1" "a b"}\t-5 "" "" 2 "" new\n#NEW 1\n}\x1a',
    ],
    ids=["added only", "corrected", "no objects", "spacing"],
)
def test_sie_rows_count_once(read, rows):
    assert read(f'#FLAGGA 0\n#VER "" "" 20250314\n{rows}').lines["amount"].tolist() == [500, -500]


def test_sie_row_keeps_its_own_date_within_the_year_and_its_signature(read):
    rows = '#TRANS 1930 {} 5 20250316 "" "" bo\n#TRANS 3010 {} -5 20260110\n'
    journal = read(f'{SIE}#VER A 1 20250314 "" 20250320 ann\n{{\n{rows}}}\n')
    assert (days(journal), journal.lines["poster"].tolist()) == (["2025-03-16", "2025-03-14"], ["bo", "ann"])


@pytest.mark.parametrize(
    ("chart", "types"),
    [
        ("#KPTYP NE2007\n", ["Bank", "Revenue"]),
        ("#KTYP 1930 T\n#KTYP 3010 I\n", ["Bank", "Revenue"]),
        ("#KTYP 1930 K\n#KTYP 3010 S\n", ["Expense", "Liabilities and equity"]),
        ("#KPTYP BAS95\n#KONTO 1010 Kassa\n", ["Asset", "Income"]),
    ],
    ids=range(4),
)
def test_sie_types_follow_the_file_before_the_chart(read, chart, types):
    assert read(SIE + chart + SALE).lines["account_type"].tolist() == types


@pytest.mark.parametrize(
    ("labels", "said"),
    [
        (["A 1", "A 3", "B 1", "B 2"], "No number is missing"),
        (["A 1", "A 4", "B 1", "B 2"], "1 number is missing"),
        (['A ""', 'B ""', 'A ""', 'B ""'], "do not form series"),
    ],
)
def test_sie_vouchers_without_lines_or_numbers_are_no_gaps(read, labels, said):
    content = SIE + "#VER A 2 20250301\n{\n}\n" + "".join(voucher(each, 1930, 3010) for each in labels)
    summary = examine(lines_of(read(content)), {}).summary
    assert summary.totals.entries == 5
    assert said in summary.controls[2].finding


def test_sie_series_that_no_subledger_feeds_are_tested_as_manual(read):
    invoices = "".join(voucher(f"K {n}", 1510, 3010, n) for n in range(1, 7))
    others = "".join(voucher(f"A {n}", 6110, 1930, n) for n in range(1, 7))
    lines = lines_of(read(SIE + invoices + others + voucher("A 7", 1510, 3010, 900, "20251230")))
    (hits,) = (each for each in examine(lines, {}).hits if each.test.key == "manual")
    assert lines.amount[hits.at].tolist() == [-90000]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("#FLAGGA 0\n#SIETYP 2\n#UB 0 1930 5\n", "SIE 2, which has balances but no entries"),
        ('<?xml version="1.0"?><Sie xmlns="http://www.sie.se/sie5"></Sie>', "SIE 5"),
        ("<auditfile><header><auditfileVersion>CLAIR2.00.00</auditfileVersion></header></auditfile>", "2 of"),
    ],
    ids=range(3),
)
def test_other_versions_are_refused_by_name(read, content, said):
    with pytest.raises(DataError, match=said):
        read(content)


def xml(name="", *children, **fields):
    inner = "".join(f"<{key}>{value}</{key}>" for key, value in fields.items()) + "".join(children)
    return f"<{name}>{inner}</{name}>"


def saft(country, chart, *entries, **selection):
    header = xml("Header", xml("SelectionCriteria", **selection), AuditFileCountry=country)
    master = xml("MasterFiles", xml("GeneralLedgerAccounts", *(xml("Account", **each) for each in chart)))
    return xml("AuditFile", header, master, xml("GeneralLedgerEntries", xml("Journal", *entries)))


def entry(debit, credit, amount=70, day="2025-03-14", **fields):
    lines = (
        xml("TransactionLine", AccountID=account, **{f"{side}Amount": xml("Amount", str(amount))})
        for account, side in ((debit, "Debit"), (credit, "Credit"))
    )
    return xml("Transaction", *lines, TransactionDate=day, **fields)


def chart_of(numbers, field=None, codes=()):
    """Bank, capital and sales."""
    sides = ({"OpeningDebitBalance": 100}, {"OpeningCreditBalance": 100}, {})
    coded = [{field: code} for code in codes] or [{}] * 3
    return [{"AccountID": n, **side, **code} for n, side, code in zip(numbers, sides, coded, strict=True)]


@pytest.mark.parametrize(
    ("country", "numbers", "field", "codes"),
    [
        ("NO", "123", "StandardAccountID", ["19", "20", "30"]),
        ("NO", "123", "GroupingCode", ["1920", "2000", "3000"]),
        ("NO", ["1920", "2000", "3000"], "StandardAccountID", ["NA"] * 3),
        ("DK", "123", "StandardAccountID", ["6470", "6510", "1010"]),
        ("LU", "123", "StandardAccountID", ["513100", "101000", "702100"]),
        ("LT", "123", "AccountTableID", ["271", "301", "500"]),
        ("", "123", "AccountID_oeEKR", ["2800", "9000", "4000"]),
        ("RO", ["5121", "1012", "707"], "AccountType", ["Activ", "Pasiv", "Pasiv"]),
        ("PT", ["121", "51", "711"], "GroupingCategory", ["GM"] * 3),
        ("XX", "123", "AccountType", ["Bank", "Equity", "Sale"]),
    ],
)
def test_saft_accounts_get_their_types_from_the_national_chart(read, country, numbers, field, codes):
    bank, capital, sales = numbers
    chart = chart_of(numbers, field, codes)
    chart[1].setdefault("AccountType", "NK" if country == "LT" else "GL")
    found = accounts(read(saft(country, chart, entry(bank, sales), SelectionStartDate="2025-01-01")))
    assert found == {
        bank: ("cash", 170, 100),
        capital: ("capital", -100, -100),
        sales: ("revenue", -70, None),
    }


def test_saft_codes_of_norwegian_towns_are_not_taken_for_standard_accounts(read):
    chart = chart_of(["11000", "2", "16000"], "GroupingCode", ["100", "", "600"])
    assert "account_type" not in read(saft("NO", chart, entry("11000", "16000"))).lines


NORWEGIAN = chart_of(["1920", "2000", "3000"])


@pytest.mark.parametrize(
    ("early", "usual", "year_end"),
    [("2024-12-20", "2025-03-14", date(2025, 12, 31)), ("2025-06-20", "2025-09-14", date(2026, 6, 30))],
)
def test_saft_document_of_last_year_counts_in_the_period_it_is_booked_in(read, early, usual, year_end):
    entries = [
        entry(1920, 3000, day=day, Period=period, PeriodYear=2025)
        for day, period in ((early, 1), (usual, 3), (usual, 3))
    ]
    selection = {"PeriodStart": 1, "PeriodStartYear": 2025, "PeriodEnd": 12, "PeriodEndYear": 2025}
    journal = read(saft("NO", NORWEGIAN, *entries, **selection))
    assert last_year_end(lines_of(journal), None) == year_end
    assert accounts(journal)["3000"] == ("revenue", -210, None)
    assert any(f"of {early}" in each.message for each in journal.report.findings)


def test_saft_of_a_years_later_months_keeps_the_income_so_far(read):
    chart = [
        {"AccountID": 1920, "OpeningDebitBalance": 500},
        {"AccountID": 3000, "OpeningCreditBalance": 500},
    ]
    sale = entry(1920, 3000, day="2025-11-14", Period=11, PeriodYear=2025)
    journal = read(saft("NO", chart, sale, SelectionStartDate="2025-11-01", SelectionEndDate="2025-12-31"))
    assert accounts(journal) == {"1920": ("cash", 570, None), "3000": ("revenue", -570, None)}


@pytest.mark.parametrize(
    ("country", "numbers", "result"),
    [("RO", ["5121", "1012", "707"], 121), ("PT", ["121", "51", "711"], 811)],
)
def test_saft_closing_entries_leave_the_income_standing(read, country, numbers, result):
    bank, _, sales = numbers
    closing = entry(sales, result, day="2025-03-31", TransactionType="A")
    journal = read(
        saft(country, chart_of(numbers), entry(bank, sales), closing, SelectionStartDate="2025-01-01")
    )
    assert accounts(journal)[sales] == ("revenue", -70, None)


def test_saft_in_parts_is_not_taken_for_whole(read):
    parts = "<NumberOfParts>3</NumberOfParts><PartNumber>1</PartNumber></Header>"
    journal = read(saft("LT", [], entry(1, 2)).replace("</Header>", parts))
    assert [check.holds for check in journal.report.checks if "part 1 of 3" in check.message] == [False]


def xaf(namespace, ledger, *journals):
    periods = (
        xml("period", periodNumber=number, startDatePeriod=first, endDatePeriod=last)
        for number, first, last in ((0, "2025-01-01", "2025-01-01"), (2, "2025-02-01", "2025-02-28"))
    )
    parts = xml("generalLedger", *ledger), xml("periods", *periods), xml("transactions", *journals)
    header = xml("header", startDate="2025-01-01", endDate="2025-12-31")
    return f'<auditfile xmlns="{namespace}">{header}{xml("company", *parts)}</auditfile>'


def booked(journal, period, day, **amounts):
    lines = (
        xml("trLine", accID=account[1:], amnt=abs(amount), amntTp="DC"[amount < 0])
        for account, amount in amounts.items()
    )
    transaction = xml("transaction", *lines, nr=f"{journal}.1", periodNumber=period, trDt=day)
    return xml("journal", transaction, jrnID=journal, jrnTp=journal)


def test_xaf_entries_count_in_their_period_and_dutch_names_give_the_types(read):
    names = {"1100": "ABN-Amro", "0500": "Aandelenkapitaal", "1600": "Crediteuren", "8000": "Verkopen"}
    ledger = [xml("ledgerAccount", accID=n, accDesc=name, accTp="BP"[n > "3"]) for n, name in names.items()]
    journal = read(
        xaf(
            "http://www.auditfiles.nl/XAF/3.1",
            ledger,
            booked("S", 2, "2024-11-15", a1100=70, a8000=-70),
            booked("B", 2, "2025-02-03", a1100=-5, a1600=5),
            booked("O", 0, "2025-07-05", a1100=100, a0500=-80, a1600=-20),
        )
    )
    assert days(journal)[::2] == ["2025-02-01", "2025-02-03", "2025-01-01", "2025-01-01"]
    assert journal.lines["entry"][0] == "S.1"
    assert accounts(journal) == {
        "1100": ("cash", 165, 100),
        "8000": ("revenue", Decimal(-70), None),
        "1600": ("payables", -15, -20),
        "0500": ("capital", -80, -80),
    }


@pytest.mark.parametrize(
    ("namespace", "inside", "beside"),
    [
        ("urn:x/XmlauditfileXAF_4.0", xml("RGScode", "WFbeRls"), ""),
        ("urn:x/XAF/3.2", xml("taxonomy", xml("entryPoint", conceptRef="rgs:WFbeRlsRef")), ""),
        ("urn:x/XAF/3.2", xml("leadCode", "WFbeRls") + xml("leadReference", "12"), ""),
        (
            "urn:x/XAF/3.1",
            "",
            xml("taxonomies", xml("taxonomy", xml("taxoElement", glAccID=1, txCd="WFbeRls"))),
        ),
    ],
    ids=range(4),
)
def test_xaf_names_its_version_and_finds_the_reference_code(read, namespace, inside, beside):
    ledger = [xml("ledgerAccount", inside, accID=1, accTp="P"), beside]
    journal = read(xaf(namespace, ledger, booked("B", 2, "2025-02-03", a1=5, a2=-5)))
    assert journal.report.facts[0].value == f"XAF {namespace[-3:]}"
    assert journal.lines["account_type"][0] == "Interest expense"


def test_a_charts_type_gives_its_item_on_either_side():
    kinds = {*SWEDEN.values(), *NORWAY.values(), *PORTUGAL.values(), *RGS.values()} - {"Balance sheet"}
    items = {kind: {item_of("Xyz", kind, side)[0] for side in (-1, 0, 1)} for kind in kinds}
    assert {kind: found for kind, found in items.items() if None in found or len(found) > 1} == {}

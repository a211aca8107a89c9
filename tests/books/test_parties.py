import csv
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finaudit.books.parties.aged import ageing_of
from finaudit.books.parties.ranking import rank_parties
from finaudit.cli import main
from finaudit.readers.files import open_table
from finaudit.readers.observations.proposal import propose
from finaudit.readers.observations.reading import read
from finaudit.readers.parties.fields import PartyMapping
from finaudit.readers.parties.reading import read_parties
from finaudit.readers.table import Table
from tests.ledger.books import lines_of, table_of


def listed(text):
    return read_parties(table_of(text), PartyMapping())


def signs(text, **more):
    ranked = rank_parties(listed(text), **more).parties
    return {row.key or row.name: row.signs for row in ranked.itertuples() if row.signs}


def test_ages_are_ordered_by_their_headings_and_not_by_their_place():
    headings = ["Older", "Over 90", "61-90", "1-30", "Current"]
    table = Table.from_records([{"Customer": "Fir", **dict.fromkeys(headings, 1)}])
    assert list(read_parties(table, PartyMapping()).ages) == headings[::-1]


@pytest.mark.parametrize("ages", ["Current,31-60,61-90,90+", "<30,30-59,60-89,>=90", "Current,30,60,90 +"])
def test_ages_may_be_headed_without_the_word_days(ages, tmp_path):
    text = f"Aged receivables\n\nCustomer,{ages},Total\nFir,1,2,3,4,10\nElm,5,6,7,9,27"
    (path := tmp_path / "aged.csv").write_text(text)
    assert list(read_parties(open_table(path), PartyMapping()).ages) == ages.split(",")


def test_a_vendor_list_that_is_read_as_figures_is_told_where_it_belongs():
    rows = [{"Vendor": f"V{n}", "VAT number": f"GB{n}71234", "Spend": n * 10.5} for n in range(1, 9)]
    table = Table.from_records(rows)
    assert any("finaudit parties" in fact.value for fact in read(table, propose(table)).report.facts)


def test_a_bank_account_is_the_same_however_it_is_spelt_and_is_shown_masked():
    text = """code,name,sort code,account number,iban
        A,Alder,20-05-11,05060842,
        B,Birch,200511,5060842,
        C,Cedar,,,GB29 NWBK 2005 1105 0608 42
        D,Damson,30-05-11,05060842,
        E,Elm,00-00-00,00000000,
        F,Fir,00-00-00,00000000,"""
    assert signs(text) == {key: ["Shared bank account"] for key in "ABC"}
    assert rank_parties(listed(text)).parties["reasons"][0] == [
        "Same bank account (••••0842) as C Cedar and 1 more."
    ]


@pytest.mark.parametrize(
    ("heading", "number", "shared"),
    [
        ("bank account", "01234598", True),
        ("phone", "01234 581907", True),
        ("vat number", "GB123456782", True),
        ("bank account", "12345678", False),
        ("phone", "0123456789", False),
        ("vat number", "GB1234567890", False),
    ],
)
def test_a_number_is_a_placeholder_only_if_it_counts_up_to_its_end(heading, number, shared):
    assert len(signs(f"code,name,{heading}\nA,Alder,{number}\nB,Birch,{number}")) == 2 * shared


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("The Acme Co. Ltd", "ACME Limited", True),
        ("Müller & Söhne GmbH", "Sohne und Muller", True),
        ("Northgate Holdings", "Nortghate Holdings Ltd", True),
        ("Supplier 012 Ltd", "Supplier 013 Ltd", False),
        ("Harbour Depot A", "Harbour Depot B", False),
        ("Smith Ltd", "Smyth Ltd", False),
    ],
)
def test_near_identical_names(one, other, alike):
    assert len(signs(f"code,name\n1,{one}\n2,{other}\n3,Unrelated")) == 2 * alike


def test_details_shared_with_staff_come_first():
    text = """code,name,address,vat no
        A,Alder,1 High St,GB 123 987 45
        B,Birch,2 Low Rd,12398745
        C,Cedar,9 Mill Rd.,55501234"""
    found = signs(text, staff=listed("employee no,name,home address\n7,Clerk,9 MILL ROAD"))
    assert list(found.items()) == [
        ("C", ["Staff address"]),
        ("A", ["Shared tax number"]),
        ("B", ["Shared tax number"]),
    ]


def test_what_most_parties_lack_is_said_once():
    text = (
        "code,name,vat no,address\n"
        + "".join(f"{n},Firm {n},,{n} High St\n" for n in range(9))
        + "X,Box,,P.O. Box 4"
    )
    assert signs(text) == {"X": ["Post box"]}
    assert rank_parties(listed(text)).notes == [
        "10 of 10 parties have no tax number, so none is flagged for it."
    ]


def test_payments_show_who_is_new_self_served_or_missing():
    def paid(number, day, vendor, user):
        return f"{number},{day},Creditors,{vendor},{user},500\n{number},{day},Bank,,{user},-500\n"

    journal = "entry,date,account,vendor,user,amount\n" + paid(1, "2025-03-06", "ALDER LTD", "bob")
    journal += paid(2, "2025-03-06", "B", "Ann") + paid(3, "2025-03-06", "Ghost", "bob")
    journal += "4,2025-03-07,Stock,Cedar,ann,90\n4,2025-03-07,Creditors,Cedar,ann,-90"
    text = (
        "code,name,created,created by\nA,Alder,2025-03-04,ann\nB,Birch,2015-01-01,ann\nC,Cedar,2025-03-04,ann"
    )
    assert signs(text, ledger=lines_of(journal)) == {
        "A": ["Quickly paid"],
        "B": ["Created and paid by one user"],
        "Ghost": ["Not on the list"],
    }


def test_an_aged_list_shows_its_exceptions_and_the_cash_that_came_later():
    text = """customer,credit limit,current,31-60,90+,total
        Alder,1000,900,300,0,1200
        Birch,1000,0,0,400,400
        Cedar,1000,-50,0,0,-50
        Total,,850,300,400,1550"""
    received = [("2025-12-30", "Alder", 70), ("2026-01-09", "Alder", 300), ("2026-01-09", "Birch", 999)]
    receipts = "entry,date,account,customer,amount\n" + "".join(
        f"{n},{day},Bank,{name},{amount}\n{n},{day},Debtors,{name},-{amount}\n"
        for n, (day, name, amount) in enumerate(received)
    )
    ageing = ageing_of(listed(text), lines_of(receipts), date(2025, 12, 31))
    assert (ageing.total, ageing.wrong_side, ageing.over_limit) == (1550, (1, 50), (1, 200))
    assert ageing.settled.tolist() == [30_000, 40_000, 0]
    assert signs(text) == {"Birch": ["Old balance"], "Cedar": ["Wrong side"], "Alder": ["Over its limit"]}


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from("ABCD"), st.integers(-(10**6), 10**8), st.integers(0, 10**8)), min_size=1
    )
)
def test_an_aged_list_by_invoice_keeps_every_amount(invoices):
    rows = [
        f"Firm {name},{Decimal(young) / 100:.2f},{Decimal(old) / 100:.2f}" for name, young, old in invoices
    ]
    found = listed("\n".join(["customer,current,over 90 days", *rows]))
    assert found.parties["balance"].sum() == sum(young + old for _, young, old in invoices)
    assert len(rank_parties(found).parties) == len({name for name, *_ in invoices})


def test_the_sample_clients_lists(shared_data, tmp_path, capsys):
    client, out = shared_data / "client", tmp_path / "out.csv"
    for more in ([], ["--ledger", str(client / "journal.csv.gz")]):
        assert main(["parties", str(client / "vendors.csv"), *more, "--out", str(out)]) == 0
        rows = list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
        assert {row["Vendor ID"] for row in rows[:4]} == {"V005", "V012", "V080", "V081"}
        assert "35060842" not in out.read_text()
    books = ["--trial-balance", str(client / "trial_balance.xlsx")]
    main(["parties", str(client / "aged_receivables.xlsx"), *books, "--out", str(out)])
    assert "12,400.10 short of 1100" in capsys.readouterr().out


def test_a_payroll_list_has_two_columns_of_names_and_the_town_in_its_address():
    staff = listed(
        'Emp No,Forename,Surname,Home Address,Postcode\n7,Ash,Birch,"14 Larch Close, Leeds",LS17 8QT'
    )
    vendors = listed("Vendor,Address,Postcode\nElm,14 Larch Cl.,LS178QT\nFir,16 Larch Close,LS17 8QT")
    reasons = rank_parties(vendors, staff=staff).parties["reasons"].tolist()
    assert reasons == [["Same address as 7 Ash Birch, who is on the staff."], []]


@pytest.mark.parametrize("label", ["Percentage of total", "% of total", "Ageing %"])
def test_a_row_of_percentages_is_no_party(label):
    aged = listed(
        f"Contact,Current,Older,Total\nElm,1,2,3\n100% Fir,5,2,7\nTotal,6,4,10\n{label},60%,40%,100%"
    )
    assert aged.parties["balance"].tolist() == [300, 700]


@pytest.mark.parametrize(
    ("header", "key", "name"),
    [
        ("Vendor,Full Name", None, "Vendor"),
        ("Employee,Full Name", None, "Full Name"),
        ("Vendor,Name 1", "Vendor", "Name 1"),
        ("Code fournisseur,Raison sociale", "Code fournisseur", "Raison sociale"),
        ("Kreditorennummer,Name", "Kreditorennummer", "Name"),
    ],
)
def test_the_key_and_the_name_are_found_under_the_headings_of_common_packages(header, key, name):
    columns = listed(f"{header}\nElm,Fir").columns
    assert (columns.get("key"), columns["name"]) == (key, name)


def test_a_german_address_is_the_same_when_shortened():
    found = signs("Name,Straße,PLZ\nElm,Hauptstr. 5,01067\nFir,Hauptstraße 5,1067\nOak,Hauptstr. 7,01067")
    assert found == {"Elm": ["Shared address"], "Fir": ["Shared address"]}


BY_AGE = """,Num,Customer,Due Date,Open Balance
31 or more days past due,,,,
,1001,Elm,2024-08-31,400
Total for 31 or more days past due,,,,400
1 - 30 days past due,,,,
,1002,Fir,2024-12-20,20
Total for 1 - 30 days past due,,,,20
Current,,,,
,1004,Elm,2025-01-10,100
,1005,Fir,2025-01-12,250
Total for Current,,,,350
TOTAL,,,,770"""
BY_PARTY = """Invoice Date,Invoice Number,Current,Older,Total
Elm,,,,
2024-08-01,1001,0,400,400
2024-12-10,1004,100,0,100
Total Elm,,100,400,500
Fir,,,,
2024-12-12,1005,250,20,270
Total Fir,,250,20,270
Total,,350,420,770"""


@pytest.mark.parametrize("text", [BY_AGE, BY_PARTY])
def test_open_invoices_in_sections_give_each_partys_balance_by_age(text, tmp_path):
    (path := tmp_path / "aged.csv").write_text(text)
    aged = read_parties(open_table(path), PartyMapping())
    assert aged.parties[["name", "balance"]].values.tolist() == [["Elm", 50000], ["Fir", 27000]]
    assert aged.ages.iloc[:, 0].tolist() == [10000, 25000]
    assert [check.holds for check in aged.report.checks] == [True, True]

"""Books as small firms keep them must stay quiet, and what departs from them must not."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finaudit.books.checks import controls
from finaudit.books.checks.numbering import numbering_gaps
from finaudit.books.examining.examination import examine
from finaudit.books.examining.flagged import Findings
from finaudit.books.journal.lines import Lines
from finaudit.readers.files import open_table
from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from tests.ledger.books import flagged_frame, hits, lines_of

HEADER = "entry,source,date,entered on,memo,vendor,account,amount\n"
DAYS = [f"{day:%Y-%m-%d}" for day in pd.date_range("2025-01-01", "2025-12-31")]
WORKDAYS = [f"{day:%Y-%m-%d}" for day in pd.bdate_range("2025-01-02", "2025-12-23")]
MONTH_ENDS = [f"{day:%Y-%m-%d}" for day in pd.date_range("2025-01-01", "2025-12-31", freq="ME")]


def entry(number, date, debit="Goods", credit="Creditors", amount=123.45, source="PL", memo="Bill", **more):
    start = f"{number},{source},{date},{more.get('entered', date)},{memo},{more.get('party', '')}"
    return f"{start},{debit},{amount}\n{start},{credit},-{amount}\n"


def bills(**more):
    return "".join(
        entry(n, day, amount=f"{200 + n}.{n % 89 + 10}", **more) for n, day in enumerate(WORKDAYS, 100)
    )


def hit_entries(key, text):
    numbers = [row.split(",")[0] for row in text.splitlines()]
    return {numbers[row - 1] for row in hits(key, HEADER + text)}


def test_a_year_validated_in_one_batch_is_said_once_and_not_back_dated():
    summary = examine(lines_of(HEADER + bills(entered="2026-04-18")), {}).summary
    assert "entries validated in batches" in summary.habits[0]
    assert not [
        test.key
        for test in summary.tests
        if test.lines and test.key in ("back_dated", "post_closing", "weekend")
    ]


def test_a_night_of_back_dating_in_punctual_books_is_no_batch():
    late = "".join(entry(f"X{n}", day, entered="2026-02-01") for n, day in enumerate(WORKDAYS[:120:10]))
    assert len(hit_entries("back_dated", bills() + late)) == 12


def test_an_opening_entry_is_spared_only_on_the_first_day():
    opening = [
        entry(n, day, "Plant", "Capital", 900000, "GL", "A nouveau")
        for n, day in (("A", DAYS[0]), ("B", DAYS[180]))
    ]
    assert hit_entries("round", "".join(opening) + bills()) == {"B"}


def test_a_closing_entry_is_known_by_clearing_its_accounts():
    costs = {"Rent": 7000, "Power": 3000, "Fees": 2000}
    spent = "".join(entry(name, DAYS[160], name, "Bank", amount) for name, amount in costs.items())
    lines = [
        f"Z,GL,{DAYS[-1]},{DAYS[-1]},Year,,{name},{-amount}\n"
        for name, amount in (costs | {"Result": -12000}).items()
    ]
    assert hit_entries("round", bills() + spent + "".join(lines)) == set(costs)
    assert "Z" in hit_entries("round", bills() + "".join(lines))


def test_monthly_rent_is_routine_until_it_comes_twice_or_jumps():
    rent = [
        entry(f"R{n}", day, "Rent", "Bank", 50000 if n == 5 else 5000, "GL")
        for n, day in enumerate(MONTH_ENDS)
    ]
    text = bills() + "".join(rent) + entry("again", MONTH_ENDS[8], "Rent", "Bank", 5000, "GL")
    assert hit_entries("round", text) == {"R5", "R8", "again"}
    assert hit_entries("duplicate", text) == {"R8", "again"}


def test_accruals_that_reverse_each_month_are_no_window_dressing():
    def pair(name, day, *accounts, amount):
        after = f"{pd.Timestamp(day) + pd.Timedelta(days=1):%Y-%m-%d}"
        return entry(name, day, *accounts, amount, "GL") + entry(
            f"{name}r", after, *accounts[::-1], amount, "GL"
        )

    monthly = "".join(
        pair(f"A{n}", day, "Power", "Accruals", amount=800 + n) for n, day in enumerate(MONTH_ENDS)
    )
    dressed = pair("D", MONTH_ENDS[-1], "Debtors", "Sales", amount=900)
    assert hit_entries("reversal", bills() + monthly + dressed) == {"D", "Dr"}


def test_a_till_may_post_at_the_weekend_and_a_manual_journal_may_not():
    till = "".join(entry(f"T{n}", day, "Cash", "Sales", 400 + n, "POS") for n, day in enumerate(DAYS))
    text = bills() + till + entry("M", "2025-06-07", "Debtors", "Sales", 450, "GL")
    assert hit_entries("weekend", text) == hit_entries("manual", text) == {"M"}
    (habit,) = (each for each in examine(lines_of(HEADER + text), {}).summary.habits if "Weekend" in each)
    assert "28% of the entries from POS" in habit


def test_a_price_charged_twice_a_day_is_no_duplicate():
    rooms = "".join(
        entry(f"H{n}", day, "Guests", "Rooms", 89, "PMS", "Room") for n, day in enumerate(DAYS[:60] * 2)
    )
    twice = entry("X", DAYS[9], amount=731.2) + entry("Y", DAYS[9], amount=731.2)
    assert hit_entries("duplicate", bills() + rooms + twice) == {"X", "Y"}


def test_a_bill_and_its_payment_are_no_near_duplicates():
    text = "type,vendor,date,invoice,amount\nBill,A,2025-03-04,7,120.55\n{},A,2025-03-09,7,120.55"
    assert [len(hits("near_duplicate", text.format(kind))) for kind in ("Payment", "Bill")] == [0, 2]


def test_an_invoice_twice_in_one_voucher_is_a_duplicate():
    rows = ["V1,2024-01-03,Acme,100,1234.56"] * 2 + ["V1,2024-01-03,Acme,101,50"]
    assert set(hits("duplicate", "\n".join(["voucher,date,vendor,invoice,amount", *rows]))) == {1, 2}


def test_a_bank_statement_need_not_balance():
    lines = lines_of("date,memo,money out,money in\n2024-01-03,Rent,1000,\n2024-01-15,Sale,,1500")
    assert controls.balance(lines).state == "not run"


def test_a_directors_loan_and_uncleared_suspense_are_flagged_and_a_salary_is_not():
    accounts = ["Director's loan account", "Directors' salaries", "Suspense", "Payroll clearing"]
    text = "".join(entry(n, DAYS[40], name, "Bank") for n, name in enumerate(accounts))
    assert hit_entries("sensitive_account", text + entry(9, DAYS[41], "Wages", accounts[3])) == {"0", "2"}


def test_one_vendors_amounts_under_a_limit_are_one_finding_with_its_total():
    paid = [9510.5, 9620, 9733.1, 9845, 9990]
    kept = "".join(entry(f"K{n}", WORKDAYS[23 * n], amount=each, party="Kite") for n, each in enumerate(paid))
    lines = lines_of(HEADER + bills() + kept)
    findings = Findings(lines, examine(lines, {}))
    (title,) = (title for title in findings.titles(slice(None)).to_pylist() if "Kite" in title)
    assert title.endswith(", Kite: 5 entries, 48,698.60 in all")


LABELS = {
    "through": lambda n, own, month, year: f"JE-{n:05}",
    "year and counter": lambda n, own, month, year: f"{year}{own['year']}",
    "counter and year": lambda n, own, month, year: f"{own['year']}/{year}",
    "afresh each year": lambda n, own, month, year: own["year"],
    "afresh each journal": lambda n, own, month, year: own["source"],
    "afresh each month": lambda n, own, month, year: own["month"],
    "month before a running counter": lambda n, own, month, year: f"J {month}-{n}",
    "month and counter": lambda n, own, month, year: f"{year % 100}{month:02}{own['month']:03}",
}


@settings(max_examples=30)
@given(st.sampled_from(list(LABELS)), st.integers(0, 2**16), st.booleans())
def test_only_the_entry_that_was_taken_out_is_missing(style, seed, take_out):
    chance = np.random.default_rng(seed)
    books = pd.DataFrame(
        {"date": pd.date_range("2015-01-01", "2015-04-30").append(pd.date_range("2016-01-01", "2016-03-31"))}
    )
    books = books.assign(
        source=chance.choice(["AC", "VE"], len(books)),
        year=books.date.dt.year,
        month=books.date.dt.to_period("M"),
    )
    own = pd.DataFrame({key: books.groupby(key).cumcount() + 1 for key in ("year", "month", "source")})
    rows = [
        entry(
            LABELS[style](n + 1, own.loc[n], row.date.month, row.year),
            f"{row.date:%Y-%m-%d}",
            source=row.source,
        )
        for n, row in books.iterrows()
    ]
    del rows[45 : 45 + take_out]
    finding = numbering_gaps(lines_of(HEADER + "".join(rows))).finding
    assert finding.startswith("1 number is missing" if take_out else "No number is missing")


@pytest.mark.parametrize("name", ["client/journal.csv.gz", "quickbooks/journal.csv"])
def test_public_books_are_quiet(shared_data, name):
    journal = read_journal(open_table(shared_data / name), JournalMapping())
    lines = Lines(journal.lines, journal.decimals)
    flagged = flagged_frame(journal, lines, examine(lines, {}))
    assert len(flagged) < len(lines) / 4
    if name.startswith("client"):
        first = flagged.query("rank <= 10")
        assert first.query("User == 'fdirector'")["Journal No"].nunique() == 4
        assert first.query("Name == 'CP Advisory'")["Journal No"].nunique() == 14
        assert "Suspense" in set(first["Account name"])


SATURDAYS = DAYS[3::21][:12]


def small_books(days, sources=("PL", "SL", "Bank")):
    """Sixty entries on working days, and one on each of these."""
    dated = [(day, ("PL", "SL", "Bank")[n % 3]) for n, day in enumerate(WORKDAYS[:240:4])]
    dated += [(day, sources[n % len(sources)]) for n, day in enumerate(days)]
    return "".join(
        entry(n, day, amount=f"{200 + n * 37 % 400}.{n + 10}", source=source, party=f"V{n}")
        for n, (day, source) in enumerate(dated, 1)
    )


def test_small_books_that_are_kept_at_weekends_flag_only_large_and_manual_entries():
    large, manual = entry(901, DAYS[10], amount=88123.45), entry(902, DAYS[17], source="Manual")
    assert hit_entries("weekend", small_books(SATURDAYS) + large + manual) == {"901", "902"}


@pytest.mark.parametrize("days", [SATURDAYS[:9], SATURDAYS[:2] * 6])
def test_a_few_weekend_entries_or_a_burst_of_them_are_no_habit(days):
    assert len(hit_entries("weekend", small_books(days))) == len(days)


def test_an_fec_has_its_account_types_from_their_numbers():
    text = """JournalCode,EcritureNum,EcritureDate,CompteNum,CompteLib,Debit,Credit
VE,1,20250304,411000,Clients,999,0
VE,1,20250304,706000,Prestations,0,999
OD,2,20251229,467000,Divers,450,0
OD,2,20251229,706000,Prestations,0,450"""
    assert hits("manual", text) == {4: "Revenue is credited by a manual journal."}
    assert not hits("under_limit", text)
    assert not hits("manual", text.replace("CompteNum", "Compte"))


def test_a_counter_that_runs_through_the_periods_is_one_series():
    labels = ["1-1", "1-2", "2-3", "1-4", "2-5", "2-6", "1-7", "2-9"]
    gaps = numbering_gaps(lines_of(HEADER + "".join(entry(label, DAYS[40]) for label in labels)))
    assert gaps.finding == "1 number is missing, in 1 gap."


def test_opening_entries_and_accruals_are_known_with_one_row_for_each_entry():
    rows = [f"{DAYS[0]},EB-Wert,0210,9000,150000", f"{DAYS[50]},Kauf,0210,1200,70000"]
    for n in range(1, 6):
        rows += [
            f"2025-0{n}-28,Abgrenzung,4950,0970,{n + 20}00",
            f"2025-0{n + 1}-01,Storno,0970,4950,{n + 20}00",
        ]
    assert set(hits("round", "\n".join(["Datum,Buchungstext,Konto,Gegenkonto,Betrag", *rows]))) == {2}


def test_a_contra_account_does_not_take_the_name_of_its_row():
    lines = lines_of("Konto,Kontoname,Gegenkonto,Betrag\n1200,Bank,8400,5\n4210,Miete,1200,7")
    assert [name for name, _ in lines.both_sides.account_words[1:]] == ["Bank", "Miete", ""]


def test_money_that_comes_in_needs_no_approval():
    text = entry("in", DAYS[8], "Bank", "Guest ledger", 4990) + entry("out", DAYS[9], "Food", "Bank", 4990)
    assert hit_entries("under_limit", text) == {"out"}


def test_a_return_that_clears_the_months_tax_is_not_out_of_line():
    tax = "".join(entry(n, day, "Debtors", "VAT", 100 + n) for n, day in enumerate(DAYS[:59]))
    january = sum(range(100, 131))
    for amount, expected in ((january, set()), (january + 1, {"R"})):
        text = tax + entry("R", DAYS[30], "VAT", "Tax office", amount)
        assert hit_entries("out_of_line", text) == expected
    there_and_back = entry("A", DAYS[70], "VAT", "Loan", 9000) + entry("B", DAYS[71], "Loan", "VAT", 9000)
    assert hit_entries("out_of_line", tax + there_and_back) == {"A", "B"}


def test_chance_digits_are_no_ending_of_999_and_no_transposition():
    assert set(hits("round", "amount\n1999.73\n1999\n2999.95")) == {2, 3}
    text = "vendor,date,invoice,amount\nA,2025-03-04,7,275\nA,2025-03-09,7,{}"
    assert [len(hits("near_duplicate", text.format(other))) for other in (248, 257)] == [0, 2]


@pytest.mark.parametrize("name", ["Compte d'attente", "Vraagposten", "OBS-konto", "Skulder till närstående"])
def test_suspense_and_related_accounts_are_known_in_the_languages_of_audit_files(name):
    assert hit_entries("sensitive_account", entry(1, DAYS[40], name, "Bank")) == {"1"}


def test_a_findings_total_holds_a_bill_and_its_payment_once():
    amounts = [9510.5, 9620, 9733.1, 9845, 9990]
    text = "".join(
        entry(f"K{n}", WORKDAYS[30 * n], amount=amount, party="Kite")
        + entry(f"P{n}", WORKDAYS[30 * n + 9], "Creditors", "Bank", amount, "CB", party="Kite")
        for n, amount in enumerate(amounts)
    )
    lines = lines_of(HEADER + text)
    titles = Findings(lines, examine(lines, {})).titles(slice(None)).to_pylist()
    assert titles[0].endswith(", Kite: 10 entries, 48,698.60 in all")

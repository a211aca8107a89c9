import pytest

from finaudit.books.entry_tests.catalogue import TESTS, check
from finaudit.books.examining.examination import examine
from scoring.errors import DataError
from tests.ledger.books import hits, lines_of

PAYMENTS = "vendor,date,invoice,amount\n"
JOURNAL = "entry,date,account,amount\n"


def entries(*pairs, date="2025-03-04"):
    return "".join(f"{n},{date},{dr},10\n{n},{date},{cr},-10\n" for n, (dr, cr) in enumerate(pairs, 1))


def test_duplicates_name_each_other():
    found = hits("duplicate", PAYMENTS + "A,2025-03-04,7,10.50\nB,2025-03-04,7,10.50\na,2025-03-04,7,10.5")
    assert found == {
        1: "Same party, date, reference and amount as row 3.",
        3: "Same party, date, reference and amount as row 1.",
    }


def test_equal_lines_within_an_entry_are_no_duplicates_unless_the_whole_entry_is_doubled():
    twins = "1,2025-03-04,Rent,5\n1,2025-03-04,Rent,5\n1,2025-03-04,Bank,-10\n"
    doubled = 2 * "2,2025-03-04,Fuel,7\n2,2025-03-04,Bank,-7\n"
    assert set(hits("duplicate", JOURNAL + twins + doubled)) == {4, 5, 6, 7}


@pytest.mark.parametrize(
    ("second", "why"),
    [
        ("A,2025-06-04,INV-0451,1234.56", "on another date"),
        ("A,2025-06-04,451A,1234.56", "nearly the same reference"),
        ("A,2025-06-04,INV-0451-1,1234.56", "nearly the same reference"),
        ("A,2025-03-09,INV-0415,1234.56", "nearly the same reference"),
        ("A,2025-03-09,INV-0452,1234.56", "within 14 days"),
        ("A,2025-03-09,980,1234.56", "within 14 days"),
        ("B,2025-03-04,INV-0451,1234.56", "for another party"),
        ("A,2025-03-04,INV-0451,1324.56", "nearly the same amount"),
        ("A,2025-06-04,980,1234.56", None),
        ("A,2025-03-04,INV-0451,-1234.56", None),
        ("A,2025-03-04,INV-0451,1234.56", None),
    ],
)
def test_near_duplicates(second, why):
    found = hits("near_duplicate", PAYMENTS + "A,2025-03-04,INV-0451,1234.56\n" + second)
    assert [why in sentence for sentence in found.values()] == [True, True] if why else not found


def test_a_large_amount_for_a_one_off_party():
    regular = "".join(f"Regular,{amount},Goods\n" for amount in (*range(100, 110), 9000))
    found = hits(
        "seldom_party", f"vendor,amount,memo\n{regular}Stranger,8000,Goods\nRefund,20,Goods\n,7000,Goods"
    )
    assert found == {12: "A large amount for a party that is in only 1 entry."}


def test_round_amounts():
    found = hits("round", "amount\n50000\n-1300\n1300.01\n500\n7999.99")
    assert found == {
        1: "The amount is a multiple of 10,000.",
        2: "The amount is a multiple of 100.",
        5: "The amount ends in 999.",
    }


def test_a_given_limit_replaces_the_customary_ones():
    amounts = "amount\n4990\n5000\n7900\n7599.99"
    assert hits("under_limit", amounts) == {1: "The amount is just under 5,000, a customary approval limit."}
    assert hits("under_limit", amounts, approval_limits="8,000") == {
        3: "The amount is just under the approval limit of 8,000."
    }


def test_split_needs_one_party_within_days_and_a_sum_that_reaches_the_limit():
    found = hits(
        "split",
        PAYMENTS
        + """A,2025-03-04,1,3000
        A,2025-03-06,2,2500
        B,2025-03-04,3,3000
        B,2025-03-20,4,3000
        C,2025-03-04,5,2000
        C,2025-03-04,6,2000""",
        approval_limits="5000",
    )
    assert set(found) == {1, 2}
    assert found[1].endswith("each under the approval limit of 5,000: 5,500 together.")


@pytest.mark.parametrize("field", ["party", "account"])
def test_an_amount_is_out_of_line_only_against_its_own_kind(field):
    rows = [*(f"Small,{n}" for n in (90, 95, 100, 100, 105, 110, 4000)), *["Large,4000"] * 6]
    assert hits("out_of_line", "\n".join([f"{field},amount", *rows])) == {
        7: f"The amount is 40 times the usual one for this {field}."
    }


def test_several_outliers_do_not_hide_each_other():
    amounts = [*range(90, 110), 4000, 4100, 4200]
    assert set(hits("out_of_line", "party,amount\n" + "\n".join(f"A,{a}" for a in amounts))) == {21, 22, 23}


def test_weekend_follows_the_setting_and_the_day_of_entry():
    dated = "date,amount,invoice\n2025-03-07,1,A\n2025-03-08,1,B\n2025-03-09,1,C\n,1,D"
    assert hits("weekend", dated) == {2: "Dated on a Saturday.", 3: "Dated on a Sunday."}
    assert set(hits("weekend", dated, weekend="Fri, Sat")) == {1, 2}
    entered = "date,entered on,amount\n2025-03-08,2025-03-10,1\n2025-03-07,2025-03-09,1"
    assert hits("weekend", entered) == {2: "Entered on a Sunday."}


def test_holidays_come_from_the_country_or_else_from_the_ledger():
    busy = "2025-07-02,1\n" * 20 + "2025-07-03,1\n" * 20 + "2025-07-07,1\n" * 20
    text = "date,amount\n2025-07-04,1\n2025-12-25,1\n" + busy
    assert hits("holiday", text, country="us")[1] == "Dated on 4 Jul 2025, Independence Day."
    assert set(hits("holiday", text, country="GB")) == {2}
    assert set(hits("holiday", text)) == {1, 2}


@pytest.mark.parametrize("header", ["date,time", "date time"])
def test_out_of_hours(header):
    rows = [f"2025-03-04{header[4]}{time},1" for time in ("06:59", "07:00", "19:59", "23:05")]
    found = hits("out_of_hours", "\n".join([f"{header},amount", *rows]))
    assert found == {
        1: "Entered at 06:59, outside working hours.",
        4: "Entered at 23:05, outside working hours.",
    }


def test_the_year_starts_with_the_ledger_unless_its_end_is_given():
    text = "date,amount\n2024-07-02,1\n2024-12-31,1\n2025-06-27,1\n2025-06-28,1\n2025-07-10,1"
    assert hits("period_end", text) == {4: "Dated in the last 3 days of the period that ends on 30 Jun 2025."}
    assert set(hits("period_end", text, period_end="2025-12-31")) == {2}


def test_post_closing_and_back_dated():
    text = "date,entered on,amount\n2025-12-30,2026-01-05,1\n2025-12-30,2026-01-06,1\n2025-03-01,2025-04-01,1"
    assert set(hits("post_closing", text, period_end="2025-12-31")) == {2}
    assert hits("back_dated", text) == {3: "Entered 31 days after its date."}


def test_a_reversal_mirrors_a_whole_entry_and_a_receipt_does_not():
    found = hits(
        "reversal",
        JOURNAL
        + """1,2025-12-30,Receivables,900
        1,2025-12-30,Sales,-900
        2,2025-12-30,Receivables,70
        2,2025-12-30,Sales,-70
        3,2026-01-05,Sales,900
        3,2026-01-05,Receivables,-900
        4,2026-01-05,Bank,70
        4,2026-01-05,Receivables,-70""",
        period_end="2025-12-31",
    )
    assert set(found) == {1, 2, 5, 6}
    assert found[1] == "Reversed soon after the period end, in row 5."


def test_seldom_used_and_missing_accounts():
    found = hits(
        "seldom_account", JOURNAL + entries(*[("Rent", "Bank")] * 4, ("Suspense", "Bank"), ("", "Bank"))
    )
    assert found == {9: "The account is used in only 1 entry.", 11: "The line has no account."}


def test_familiar_accounts_that_seldom_meet():
    text = JOURNAL + entries(*[("Rent", "Bank"), ("Debtors", "Sales")] * 10, ("Rent", "Sales"))
    assert hits("account_pair", text) == {
        41: "This account is seldom debited against Sales.",
        42: "This account is seldom credited against Rent.",
    }


def test_unusual_posters():
    text = "user,account,amount\nceo,Bank,1\nann,Wages,1\n,Bank,1\n" + "ann,Bank,1\nbob,Wages,1\n" * 30
    assert hits("poster", text) == {
        1: "The poster made only 1 entry.",
        2: "ann seldom posts to this account.",
        3: "No poster is recorded.",
    }


def test_descriptions():
    text = "entry,memo,amount\n1,Contest prize,1\n1,,-1\n2,,1\n3,Plug (a+b),1\n4,xxx,1"
    assert hits("description", text) == {
        3: "The entry has no description.",
        4: "The description says “Plug”.",
        5: "The description “xxx” says nothing.",
    }
    assert hits("description", text, suspect_words="a+b")[4] == "The description says “a+b”."


def test_a_test_without_its_column_is_not_run_and_says_why():
    tests = examine(lines_of("amount,memo\n12,\n13,"), {}).summary.tests
    assert {test.key for test in tests if not test.not_run} == {"round", "under_limit"}
    assert all("no column for" in test.not_run for test in tests if test.not_run)
    assert len(tests) == len(TESTS)


@pytest.mark.parametrize(
    "settings",
    [
        {"materiality": "-5"},
        {"materiality": "1.234"},
        {"approval_limits": "0"},
        {"country": "Narnia"},
        {"x": "1"},
    ],
)
def test_a_wrong_setting_is_refused(settings):
    with pytest.raises(DataError):
        check(settings)


def test_a_batch_of_many_bills_is_no_split_payment():
    def bills(count):
        return (
            PAYMENTS
            + "".join(f"A,2025-03-04,{n},{4000 + n}\n" for n in range(count))
            + 400 * "B,2025-03-04,1,5\n"
        )

    assert [len(hits("split", bills(n), approval_limits="5000")) for n in (20, 21)] == [20, 0]


def test_a_contra_account_counts_as_the_entrys_other_side():
    rows = 20 * "Rent,Bank,10\n" + 20 * "Stock,Payables,10\n" + "Rent,Payables,10\nRent,Suspense,10\n"
    text = "debit account,credit account,amount\n" + rows
    assert hits("seldom_account", text) == {42: "The account is used in only 1 entry."}
    assert hits("account_pair", text)[41] == "This account is seldom debited against Payables."
    both = lines_of(text).both_sides
    assert (both.amount.sum(), both.amount[both.frame["account"] == "Payables"].sum()) == (0, -21_000)


def test_an_hour_that_is_seldom_worked_outranks_the_nightly_batch():
    batch = "".join(f"2025-03-04 22:{minute:02},{120 + minute}\n" for minute in range(30))
    lines = lines_of("date,amount\n" + batch + "2025-03-05 03:10,100")
    assert examine(lines, {}).ranking.rank[-1] == 1


def test_a_setting_of_endless_length_is_refused():
    with pytest.raises(DataError, match="at most 2,000 characters"):
        check({"suspect_words": "plug, " * 400})

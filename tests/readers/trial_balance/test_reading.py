from decimal import Decimal

import pytest

from finaudit.readers.files import open_table
from finaudit.readers.questions import Unsettled
from finaudit.readers.report import RemarkKind
from finaudit.readers.trial_balance import reading
from finaudit.readers.trial_balance.fields import TrialBalanceMapping


def read_trial_balance(table, **said):
    return reading.read_trial_balance(table, TrialBalanceMapping(**said))


def test_quickbooks_trial_balance(shared_data):
    trial = read_trial_balance(open_table(shared_data / "quickbooks/trial_balance.csv"))
    assert (len(trial.periods), str(trial.periods[0].end)) == (36, "2023-01-31")
    assert trial.totals(0) == (Decimal("694113.60"), Decimal("694113.60"))
    assert not trial.report.of(RemarkKind.TOTAL_MISMATCH)


@pytest.mark.parametrize(
    "text",
    [
        "Code,Name,Type,Period,Balance\n10,Bank,Asset,2025-02,7.5\n10,Bank,Asset,2025-01,5\n40,Sales,Income,2025-01,-5\n",
        "Code,Name,Type,Jan 2025,Feb 2025\n10,Bank,Asset,5,7.50\n40,Sales,Income,(5),\n,Total,,0,7.5\n",
        "Code,Name,Type,Jan 2025,,Feb 2025,\n,,,Debit,Credit,Debit,Credit\n"
        "10,Bank,Asset,5,,7.5,\n40,Sales,Income,,5,,\n",
    ],
)
def test_trial_balances_down_or_across(table, text):
    trial = read_trial_balance(table(text))
    assert [(a.label, a.kind, a.balances) for a in trial.accounts] == [
        ("10 Bank", "Asset", (5, Decimal("7.5"))),
        ("40 Sales", "Income", (-5, 0)),
    ]
    assert [finding.period for finding in trial.report.of(RemarkKind.TOTAL_MISMATCH)] == ["2025-02"]


@pytest.mark.parametrize(
    "text",
    [
        "Code,Account,Debit,Credit\n1,Bank,500,\n2,Till,300,\n,Total assets,801,\n3,Total SA,,800\n",
        "Account,Debit,Credit\nBank,500,\nTill,300,\nTotal assets,800,\nTotal SA,,800\nTotal,800,800\n",
        "Code,Name,Balance\n1,Bank,500\n2,Till,300\n9,Sum,800\n10,Total assets,800\n11,Total SA,-800\n",
        "Account,Balance,Dr/Cr\nBank,500,Dr\nTill,300,Dr\nTotal SA,800,Cr\n",
        "Konto;Bezeichnung;Soll;Haben\n1;Bank;500;\n2;Till;300;\n3;Total SA;;800,00\nSumme;;800;800\n",
        "Account,2024 Dr,2024 Cr\nBank,500,\nTill,300,\nTotal SA,,800\n",
    ],
)
def test_subtotals_and_sides_give_the_same_accounts(table, text):
    accounts = read_trial_balance(table(text)).accounts
    assert {a.name: a.balances for a in accounts} == {
        "Bank": (500,),
        "Till": (300,),
        "Total SA": (-800,),
    }


@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("Printed 2 May 2024\nTrial balance as at 31 March 2024", "2024-03-31"),
        ("Trial balance 2024", "closing"),
        ("As at 01/02/2024", "closing"),
    ],
)
def test_title_gives_the_date_only_where_it_is_plain(table, title, label):
    assert read_trial_balance(table(f"{title}\nAccount,Balance\nBank,5\n")).periods[0].label == label


def test_order_of_day_and_month_in_headings_is_asked(table):
    months = table("Account,1/1/2024,2/1/2024\nBank,5,6\n")
    with pytest.raises(Unsettled, match="2/1/2024"):
        read_trial_balance(months)
    assert read_trial_balance(months, date_order="mdy").periods[1].label == "2024-02-01"


def read(table, text, **said):
    """By label and date. The proposed mapping must give the same."""
    opened, mapping = table(text), TrialBalanceMapping(**said)
    trial = reading.read_trial_balance(opened, mapping)
    proposed = TrialBalanceMapping.from_json(reading.propose_trial_balance(opened, mapping).to_json())
    assert reading.read_trial_balance(opened, proposed).accounts == trial.accounts
    return [p.label for p in trial.periods], {a.label: a.balances for a in trial.accounts}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "As at 30 June 2025\nAccount,Debit - Year to date,Credit - Year to date,30 Jun 2024\n"
            "Bank,9,,3\nSales,,9,-3\n",
            {},
        ),
        ("Year ended 30 June 2025\nAccount,This year,Last year\nBank,9,3\nSales,-9,-3\n", {}),
        (
            "Account,Dr,Cr,Prior year Dr,Prior year Cr\nBank,9,,3,\nSales,,9,,3\n",
            {"period_end": "2025-06-30"},
        ),
        ("Account,FY2025,FY2024,Change,Change %\nBank,9,3,6,200%\nSales,-9,-3,-6,200%\n", {"year_end": 6}),
        ("As at 30 June 2025\nAccount,2025,2024,Budget 2025\nBank,9,3,5\nSales,-9,-3,-5\n", {}),
        ("Account,Year,Balance\nBank,2025,9\nBank,2024,3\nSales,2025,9\nSales,2024,3\n", {"year_end": 6}),
        ("Account,Balance 30/06/2024,Debit,Credit,Balance 30/06/2025\nBank,3,7,1,9\nSales,-3,,6,-9\n", {}),
        ("Account,30 Jun 2025,Dr/Cr,30 Jun 2024,Dr/Cr\nBank,9,Dr,3,Dr\nSales,9,Cr,3,Cr\n", {}),
    ],
)
def test_both_years_are_kept_under_their_own_dates(table, text, said):
    trial = read_trial_balance(table(text), **said)
    assert [str(p.end) for p in trial.periods] == ["2024-06-30", "2025-06-30"]
    assert (read(table, text, **said)[1], trial.prior) == ({"Bank": (3, 9), "Sales": (-3, -9)}, 0)


@pytest.mark.parametrize(
    "text",
    [
        "Account,Debit USD,Credit USD\nBank,9000,\nSales,,9000\n",
        "Cuenta;Debe;Haber\nBank;9000;\nSales;;9000\n",
        "Account,Debit,Credit,YTD Debit,YTD Credit\nBank,5,,9000,\nSales,,5,,9000\n",
        "Account,North,South,Total\nBank,4000,5000,9000\nSales,-4000,-5000,-9000\n",
        "Account,Unadjusted,Adjustments,Adjusted\nBank,8000,1000,9000\nSales,-8000,-1000,-9000\n",
        "Account,Jan 2025,Feb 2025,Total\nBank,4000,5000,9000\nSales,-4000,-5000,-9000\n",
        "Account,Currency,Foreign balance,Balance\nBank,JPY,1440000,9000\nSales,,,-9000\n",
        "Account,Opening balance,Movement\nBank,4000,5000\nSales,-4000,-5000\n",
        "Trial balance in £000\nAccount,Balance\nBank,9\nSales,-9\n",
        "Account,Balance\nBank,9000\nSales,9000\n",
        "Account,Debit,Credit\nBank,9000,\nSales,,9000\nNet profit,,9000\n",
    ],
)
def test_the_closing_balance_is_found_among_other_amounts(table, text):
    assert read(table, text)[1] == {"Bank": (9000,), "Sales": (-9000,)}


@pytest.mark.parametrize(
    ("text", "setting", "answer", "bank"),
    [
        ("Account,Balance,Audit\nBank,9,1\nSales,-9,-1\n", "column Audit", "added", 10),
        ("Account,Balance USD,Balance EUR\nBank,9,8\nSales,-9,-8\n", "column Balance EUR", "closing", 8),
        ("Account,Opening,Debit,Credit\nBank,2,9,\nSales,-2,,9\n", "debit_and_credit", "movements", 11),
        ("Company,Account,Balance\nA,Bank,9\nA,Sales,-9\nB,Bank,2\nB,Sales,-2\n", "company", "B", 2),
        ("Account,Balance\nBank,9\nKasse,1\nErlöse,5\nKapital,7\n", "credit_accounts", "Bank", -9),
        ("Account,Balance\nBank,-9\nRent,-1\nSales,10\n", "positive_side", "credit", 9),
        ("Account,Debit,Credit\nBank,9,\nSales,,9\nTotal,50,50\n", "stated_total", "accounts", 9),
        ("Account,Balance\nBank,5\nTill,3\nCash,8\nSales,-7\n", "sum_rows", "totals", 5),
    ],
)
def test_what_could_change_the_figures_is_asked(table, text, setting, answer, bank):
    with pytest.raises(Unsettled) as asked:
        read(table, text)
    assert asked.value.question.setting == setting
    assert read(table, text, answers={setting: [answer]})[1]["Bank"][-1] == bank


@pytest.mark.parametrize(
    "text",
    [
        "Account,Type,Balance\nVans,Fixed assets,70\nVans,Expenses,20\nSales,Income,-90\n",
        "Account,Balance\nFixed assets,\nVans,70\nExpenses,\nVans,20\nIncome,\nSales,-90\n",
        "Account,Balance\nFixed assets,70\n  Vans,70\nExpenses,20\n  Vans,20\nIncome,-90\n  Sales,-90\n",
        "Account,Balance\nVans,70\nTotal Fixed assets,70\nVans,20\nTotal Expenses,20\nSales,-90\n",
    ],
)
def test_accounts_of_one_name_are_told_apart_by_their_group(table, text):
    assert read(table, text)[1] == {"Vans (Fixed assets)": (70,), "Vans (Expenses)": (20,), "Sales": (-90,)}


def test_an_account_without_a_balance_heads_no_group(table):
    trial = read_trial_balance(table("Account,Balance\nBank,\nWidgets,5\nOther income,\nBits,-5\n"))
    assert [account.kind for account in trial.accounts] == ["", ""]


def test_the_proof_names_checks_that_fail_and_columns_not_used(table):
    report = read_trial_balance(
        table("Account,Opening,Debit,Credit,Closing\nBank,1,5,,7\nSales,-1,,5,-6\n")
    ).report
    assert [check.holds for check in report.checks] == [False, True, False]
    assert '"Bank"' in report.checks[0].message
    assert [finding.column for finding in report.of(RemarkKind.UNUSED)] == ["Debit", "Credit"]
    assert report.facts[0].value == "2"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("As at 31 March 2026\nAccount,Dr,Cr,31 Mar 2025\nBank,9,,9\nCapital,,9,-9\n", [(9, 9), (-9, -9)]),
        (
            "As at 31 March 2026\nAccount,Dr,Cr,2025,2024\nBank,9,,6,3\nSales,,9,-6,-3\n",
            [(3, 6, 9), (-3, -6, -9)],
        ),
        (
            "Account,Dr,Cr\nAssets,9,\nBank,6,\nTill,3,\nIncome,,9\nSales,,9\nTotal,9,9\n",
            [(6,), (3,), (-9,)],
        ),
        (
            "Account,Type,Balance\nVan,Fixed assets,50\nVan depreciation,Fixed assets,13\nFees,Income,37\n",
            [(50,), (-13,), (-37,)],
        ),
    ],
)
def test_title_grand_total_and_balance_decide_what_the_columns_leave_open(table, text, expected):
    assert list(read(table, text)[1].values()) == expected


@pytest.mark.parametrize("line", ["{0},{2}\n{1},{2}\n", "{1},{2}\n{0},{2}\n"])
def test_groups_of_one_account_each(table, line):
    groups = [("Current assets", "Bank", 900), ("Income", "Sales", -2100), ("Overheads", "Rent", 1200)]
    trial = read_trial_balance(table("Account,Balance\n" + "".join(line.format(*each) for each in groups)))
    assert [(a.name, a.balances[0]) for a in trial.accounts] == [each[1:] for each in groups]


def test_pairs_of_equal_balances_that_no_label_explains_are_a_question(table):
    text = "Account,Balance\nMoney,9\nBank,9\nTrade,-21\nSales,-21\nPremises,12\nRent,12\n"
    with pytest.raises(Unsettled, match="totals or accounts"):
        read_trial_balance(table(text))
    assert len(read_trial_balance(table(text), answers={"sum_rows": ["accounts"]}).accounts) == 6
    few = "Account,Balance\nBank,5\nDebtors,5\nSales,-5\nCreditors,-5\n"
    assert len(read_trial_balance(table(few)).accounts) == 4


def test_the_head_of_each_printed_page_is_set_aside(table):
    page = "Date: 04/05/2025,Acme Ltd,,Page: {}\nTime: 10:11,Trial Balance\nN/C,Name,Debit,Credit\n"
    trial = read_trial_balance(table(f"{page.format(1)}1200,Bank,5,\n{page.format(2)}4000,Sales,,5\n"))
    assert [(a.label, a.balances) for a in trial.accounts] == [("1200 Bank", (5,)), ("4000 Sales", (-5,))]


@pytest.mark.parametrize(
    ("debit", "credit"), [("5 Soll", "5 Haben"), ("£5 debit", "£5 Credit"), ("5 USD Dr", "5 Cr. USD")]
)
def test_any_word_for_a_side_may_follow_the_amount(table, debit, credit):
    trial = read_trial_balance(table(f"Account,Balance\nWidgets,{credit}\nGadgets,{debit}\n"))
    assert [a.balances for a in trial.accounts] == [(-5,), (5,)]


def test_the_number_of_a_month_is_no_day(table):
    text = 'To Period:,"Month 12, March 2025"\nName,Debit,Credit\nBank,5,\nSales,,5\n'
    assert str(read_trial_balance(table(text)).periods[0].end) == "2025-03-31"

from decimal import Decimal

import pytest

from finaudit.readers.files import open_table
from finaudit.readers.questions import Unsettled
from finaudit.readers.report import Kind
from finaudit.readers.trial_balance import reading
from finaudit.readers.trial_balance.fields import TrialBalanceMapping


def read_trial_balance(table, **said):
    return reading.read_trial_balance(table, TrialBalanceMapping(**said))


def test_quickbooks_trial_balance(shared_data):
    trial = read_trial_balance(open_table(shared_data / "quickbooks/trial_balance.csv"))
    assert (len(trial.periods), str(trial.periods[0].end)) == (36, "2023-01-31")
    assert trial.totals(0) == (Decimal("694113.60"), Decimal("694113.60"))
    assert not trial.report.of(Kind.TOTAL_MISMATCH)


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
    assert [finding.period for finding in trial.report.of(Kind.TOTAL_MISMATCH)] == ["2025-02"]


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

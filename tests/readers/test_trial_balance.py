from decimal import Decimal

import pytest

from finaudit.readers.files import open_table
from finaudit.readers.report import Kind
from finaudit.readers.trial_balance import read_trial_balance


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

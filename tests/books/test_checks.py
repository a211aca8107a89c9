import numpy as np
import pytest

from finaudit.books.checks.benford import digit_test, first_two_digits
from finaudit.books.examining.examination import examine
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.readers.trial_balance.reading import read_trial_balance
from tests.ledger.books import lines_of, table_of

BOOKS = """entry,date,account,debit,credit
JE-1,2025-01-05,Bank,0.10,
JE-1,2025-01-05,Bank,0.20,
JE-1,2025-01-05,Sales,,0.30
JE-2,2025-02-05,Rent,100,
JE-2,2025-02-05,Bank,,90
JE-6,2025-02-27,Bank,5,
JE-6,2025-02-27,Sales,,5"""


def controls(text, trial=None):
    trial = trial and read_trial_balance(table_of(trial), TrialBalanceMapping())
    return {control.name: control for control in examine(lines_of(text), {}, trial).summary.controls}


def test_controls_are_exact_and_name_what_differs():
    found = controls(BOOKS)
    assert found["Debits against credits"].finding == "Debits exceed credits by 10.00."
    assert found["Unbalanced entries"].items == ["Entry JE-2 (row 4) is out by 10.00."]
    assert found["Gaps in numbering"].items == ["JE-3 to JE-5"]
    assert found["Trial balance"].state == "not run"


def test_a_list_of_payments_passes_no_control_that_it_cannot_take():
    assert {c.state for c in controls("vendor,amount\nA,10\nB,20\nB,-1").values()} == {"not run"}


@pytest.mark.parametrize(
    "trial",
    [
        "Account,Opening,Closing\nBank,100,15.30\nSales,0,-5.30\nRent,0,101\nCapital,-100,-100",
        "Account,Debit,Credit\nbank,,84.70\nSales,,5.30\nRent,101,\nTotal,101,90",
    ],
)
def test_agreement_names_the_account_that_differs(trial):
    assert controls(BOOKS, trial)["Trial balance"].items == [
        "Rent: the ledger moves 100.00 and the trial balance 101.00."
    ]


def test_leading_digits_are_exact_at_powers_of_ten():
    lines = lines_of("amount\n9.99\n10\n99.99\n100\n999999999999.99\n1000000000000\n5099\n-50")
    assert first_two_digits(lines).tolist() == [0, 10, 99, 10, 99, 10, 50, 0]


@pytest.mark.parametrize("digits", [np.arange(1, 10), np.arange(10, 100)])
def test_no_verdict_where_chance_alone_would_fail(digits):
    law, chance = np.log10(1 + 1 / digits), np.random.default_rng(0)
    fewest = digit_test(chance.multinomial(100, law)).fewest_for_verdict
    assert digit_test(chance.multinomial(500, law)).verdict == ""
    verdicts = [digit_test(counts).verdict for counts in chance.multinomial(fewest, law, 1000)]
    assert "" not in verdicts
    assert verdicts.count("nonconforming") <= 10

import subprocess
import sys

import pandas as pd
import pytest

from finaudit.cli import main


@pytest.fixture
def ledger(tmp_path, capsys):
    def run(*arguments, out="out.csv"):
        code = main(["ledger", *map(str, arguments), "--out", str(tmp_path / out)])
        printed = capsys.readouterr()
        return code, " ".join(printed.out.split()), printed.err

    return run


def test_quickbooks_journal_gives_its_reference_values(ledger, shared_data):
    books = shared_data / "quickbooks"
    _, printed, _ = ledger(books / "journal.csv", "--trial-balance", books / "trial_balance.csv")
    assert "Lines 8,347 Entries 3,769 Debits 5,284,326.02 Credits 5,284,326.02" in printed
    assert "Trial balance agrees" in printed


def test_payments_give_their_reference_values(ledger, shared_data, tmp_path):
    _, printed, _ = ledger(shared_data / "payments/corporate_payments.csv.gz")
    for expected in (
        "Lines 189,470",
        "Total 490,277,624.90 Negative lines 4,264 Zero lines 123 Exact repeats 2,482",
        "177,763 positive amounts of 10 or more",
        "MAD 0.00243, nonconforming Largest excess at 50:",
        "Unusual poster not run: There is no column",
    ):
        assert expected in printed
    flagged = pd.read_csv(tmp_path / "out.csv", dtype={"InvNum": "str"})
    assert list(flagged) == ["VendorNum", "Date", "InvNum", "Amount", "rank", "score", "tests"]
    assert flagged["rank"].is_monotonic_increasing
    assert flagged["Amount"].min() == -71_388


def test_options_name_columns_and_settings_and_text_stays_text(ledger, tmp_path):
    (file := tmp_path / "in.csv").write_text("Who,Out,score\n=A1,-790,x\n007,12,y\n")
    code, _, errors = ledger(file)
    assert (code, "No column was recognised" in errors) == (2, True)
    assert ledger(file, "--amount", "out", "--party", "who", "--approval-limits", "800", out="o.xlsx")[0] == 0
    flagged = pd.read_excel(tmp_path / "o.xlsx", engine="openpyxl")
    assert list(flagged) == ["Who", "Out", "score (2)", "rank", "score", "tests"]
    assert flagged[["Who", "Out"]].values.tolist() == [["=A1", -790]]


def test_the_command_loads_no_django():
    check = "import sys, finaudit.cli.ledger; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_a_journal_of_account_numbers_takes_their_names_from_the_trial_balance(tmp_path, capsys):
    journal, trial = tmp_path / "journal.csv", tmp_path / "tb.csv"
    journal.write_text("Entry,Type,Date,N/C,Amount\n1,JD,2025-06-04,1100,620\n1,JD,2025-06-04,4000,-620")
    trial.write_text("Code,Name,Debit,Credit\n1100,Debtors,620,\n4000,Sales,,620")
    main(["ledger", str(journal), "--trial-balance", str(trial), "--out", str(tmp_path / "out.csv")])
    assert "Manual entry, 4000 Sales" in capsys.readouterr().out

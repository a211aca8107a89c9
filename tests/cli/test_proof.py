"""What all file commands share: answers, named files, the printed proof, and a reader that dies."""

import subprocess
import sys

import pytest

from finaudit.cli import main
from finaudit.cli.proof import print_proof
from finaudit.readers.memory import memory_cap
from finaudit.readers.report import Check, Fact, ReadingReport
from scoring.errors import DataError

JOURNAL = "Entry,Account,Debit,Credit\n1,Bank,5.50,\n1,Sales,,5.50\n"


@pytest.fixture
def ledger(tmp_path, capsys):
    def run(journal, trial, *options):
        paths = [tmp_path / name for name in ("journal.csv", "tb.csv", "out.csv")]
        for path, text in zip(paths, (journal, trial), strict=False):
            path.write_text(text)
        code = main(["ledger", str(paths[0]), f"--trial-balance={paths[1]}", f"--out={paths[2]}", *options])
        return code, capsys.readouterr().err.splitlines()

    return run


def test_an_error_names_the_one_of_two_files_that_caused_it(ledger, tmp_path):
    for journal, trial, name in (("", JOURNAL, "journal.csv"), (JOURNAL, "", "tb.csv")):
        code, lines = ledger(journal, trial)
        assert (code, lines[-1]) == (2, f"{tmp_path / name}: The file is empty.")


def test_a_question_is_a_refusal_that_names_its_answer(ledger):
    trial = "Account;Balance\nBank;5.500\nSales;-5.500\n"
    code, lines = ledger(JOURNAL, trial)
    assert code == 2
    assert "Add --answer trial_balance.decimal=VALUE, where VALUE is one of" in lines[-1]
    assert ledger(JOURNAL, trial, "--answer", "trial_balance.decimal=.")[0] == 0


def test_the_proof_goes_to_standard_error(tmp_path, capsys):
    report = ReadingReport(
        facts=[Fact("Lines", "2")], checks=[Check("5 is 5.", True), Check("5 is not 6.", False)]
    )
    print_proof(tmp_path / "a.csv", report)
    expected = "Read from a.csv:\n  Lines: 2\n  Holds: 5 is 5.\n  DOES NOT HOLD: 5 is not 6.\n"
    assert capsys.readouterr() == ("", expected)


def test_a_reader_that_aborts_leaves_a_sentence(tmp_path):
    dying = (
        "import os, sys; from pathlib import Path; from finaudit import cli\n"
        "def run(arguments):\n"
        "    with cli.isolation.guarding(Path('bomb.xls')): os.kill(os.getpid(), 9)\n"
        "cli._run = run; sys.exit(cli.main())"
    )
    done = subprocess.run([sys.executable, "-c", dying, "rank", "--out=a"], capture_output=True, text=True)
    assert (done.returncode, done.stderr[:36]) == (2, "bomb.xls: The file could not be read")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_a_small_file_cannot_take_much_memory():
    with pytest.raises(DataError, match="within the memory"), memory_cap(1000):
        bytes(3 * 1024**3)

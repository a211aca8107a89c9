import pandas as pd
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from benchmarks.ledger_plants import find_plants, plant
from finaudit.books.examining.examination import examine
from finaudit.books.examining.flagged import Findings
from finaudit.books.journal.lines import Lines
from finaudit.demo.journal import generate_journal
from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.table import Table
from scoring.errors import DataError
from tests.ledger.books import flagged_frame, lines_of


def test_a_test_that_hits_a_third_of_the_ledger_does_not_drown_a_rare_one():
    rows = [f"V{n},2025-03-{8 if n % 3 == 0 else 11:02},{n},{300 + n / 100}" for n in range(900)]
    twice = ["Z,2025-03-11,1,212.34"] * 2
    ranking = examine(lines_of("\n".join(["vendor,date,invoice,amount", *rows, *twice])), {}).ranking
    assert set(ranking.entries[:2]) == {900, 901}


def test_amounts_count_against_materiality():
    lines = lines_of("date,amount\n2025-03-08,123.45\n2025-03-08,61234.56\n2025-03-11,1")
    low, high = (examine(lines, {"materiality": amount}).ranking for amount in ("100", "1,000,000"))
    assert low.rank.tolist() == high.rank.tolist() == [2, 1, 0]
    assert high.score[1] / high.score[0] < low.score[1] / low.score[0]


def test_the_generated_journal_runs_every_test_and_its_plants_lead():
    journal = read_journal(Table.from_frame(generate_journal()), JournalMapping())
    lines = Lines(journal.lines, journal.decimals)
    examination = examine(lines, {})
    assert not [test.key for test in examination.summary.tests if test.not_run or not test.lines]
    top = flagged_frame(journal, lines, examination).query("rank <= 30")
    assert {"INV-90417", "CN-0031", "C-101", "C-102", "C-103", "R-7731"} <= set(top["Reference"])


@pytest.mark.parametrize("seed", range(3))
def test_sixteen_of_twenty_plants_rank_in_the_top_percent(shared_data, seed):
    payments = pd.read_csv(
        shared_data / "payments/corporate_payments.csv.gz", dtype="str", keep_default_na=False
    )
    found = find_plants(payments, plant(payments, seed))["found"]
    assert len(found) == 20
    assert found.sum() >= 16


_TEXT = st.sampled_from(["", "A", "B", "7"])
_DAY = st.sampled_from(["", "1965-12-31", "2025-12-31", "2026-01-03 23:00"])
_LINE = st.fixed_dictionaries(
    {"amount": st.sampled_from([0, 0.01, 4990, -4990, 10**12]), "date": _DAY, "entered on": _DAY}
    | dict.fromkeys(["entry", "account", "vendor", "invoice", "memo", "user"], _TEXT)
)


@settings(max_examples=60)
@given(st.lists(_LINE, min_size=1, max_size=7))
def test_any_small_ledger_gets_ranks_that_follow_its_scores(records):
    try:
        journal = read_journal(Table.from_records(records), JournalMapping())
    except DataError:  # rows that may as well be totals
        reject()
    lines = Lines(journal.lines, journal.decimals)
    examination = examine(lines, {})
    flagged = flagged_frame(journal, lines, examination)
    assert flagged["rank"].unique().tolist() == list(range(1, examination.summary.findings + 1))
    assert flagged["score"].is_monotonic_decreasing


@pytest.mark.parametrize("total", ["0.50", "1,000", "1,000,000.04", "20,010,300.10"])
def test_a_findings_title_gives_its_total_as_amounts_are_written(total):
    half = float(total.replace(",", "")) / 2
    lines = lines_of("date,vendor,invoice,amount\n" + f"2025-03-04,Kite,7,{half:.2f}\n" * 2)
    (title,) = Findings(lines, examine(lines, {})).titles(slice(None)).to_pylist()
    assert title.endswith(f", Kite: 2 entries, {total} in all")

"""The whole examination of a journal: control totals, tests, digit tests and the ranking of entries."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from finaudit.books.checks import controls
from finaudit.books.checks.agreement import agreement
from finaudit.books.checks.benford import digit_tests
from finaudit.books.checks.numbering import numbering_gaps
from finaudit.books.entry_tests import catalogue
from finaudit.books.entry_tests.amounts import LIMITS
from finaudit.books.entry_tests.dates import COUNTRY
from finaudit.books.entry_tests.hits import LedgerTest
from finaudit.books.examining.ranking import EntryRanking, LineHits, rank_entries, run_test
from finaudit.books.examining.routine import routine_of, routine_words
from finaudit.books.journal.grouping import distinct
from finaudit.books.journal.lines import Lines, day_words
from finaudit.books.journal.periods import PERIOD_END, period_ends
from finaudit.books.journal.settings import Settings
from finaudit.books.journal.summary import JournalSummary, TallyOfTest
from finaudit.readers.journal.fields import WORDS
from finaudit.readers.journal.proof import posted_lines
from finaudit.readers.trial_balance.reading import TrialBalance
from scoring.running.progress import Progress, unheard


@dataclass(frozen=True, eq=False)
class Examination:
    summary: JournalSummary
    hits: list[LineHits]
    ranking: EntryRanking


def examine(
    lines: Lines,
    settings: Settings,
    trial: TrialBalance | None = None,
    progress: Progress = unheard,
    rules: Sequence[LedgerTest] = (),
) -> Examination:
    catalogue.check(settings)
    tests = [*catalogue.TESTS.values(), *rules]
    hits: list[LineHits] = []
    frame = posted_lines(lines.frame)
    posted = lines if frame is lines.frame else Lines(frame, lines.decimals, lines.stated)
    # NumPy and Arrow work outside Python's lock, so two tests can run at once.
    pa.default_memory_pool().release_unused()
    with ThreadPoolExecutor(2) as pool:
        # What most tests share is worked out first, in two parts that need nothing of each other.
        list(pool.map(lines.coded, WORDS))
        shared = pool.submit(lambda: lines.same_amount)
        pool.submit(lambda: (lines.day, lines.entry_size, lines.signature(1))).result()
        shared.result()
        gaps = pool.submit(numbering_gaps, posted)
        counts = pool.submit(controls.totals, posted)
        digits = pool.submit(digit_tests, posted)
        # The numbering and the routine need the most memory, so they take turns.
        wait([gaps])
        pa.default_memory_pool().release_unused()
        routine = routine_of(lines, settings)
        for found in pool.map(lambda test: run_test(test, lines, settings, routine), tests):
            progress(len(hits) / len(tests), "Running the tests")
            hits.append(found)
            pa.default_memory_pool().release_unused()
    assumed = []
    if given := catalogue.MATERIALITY.read(settings):
        materiality = lines.minor(given)
    else:
        gross = int(posted.entry_size.sum())
        materiality = gross // 200
        assumed.append(
            f"Materiality is taken as {lines.money(materiality)}: 0.5% of {lines.money(gross)}, "
            "the entries' total with signs ignored."
        )
    if lines.dated.any() and not PERIOD_END.read(settings):
        day = day_words(period_ends(lines, settings)[0]).rsplit(" ", 1)[0]
        assumed.append(f"The financial year is taken to end on {day}.")
    if not LIMITS.read(settings):
        assumed.append("No approval limit was given, so customary ones were tried.")
    if lines.dated.any() and not COUNTRY.read(settings):
        assumed.append(
            "No country was given, so holidays are 1 January, 25 December and days that are all but idle."
        )
    ranking = rank_entries(hits, lines, materiality)
    checks = [controls.balance(posted), controls.unbalanced_entries(posted), gaps.result()]
    moving = posted if trial and len(trial.periods) > 1 else lines
    summary = JournalSummary(
        totals=counts.result(),
        controls=[*checks, agreement(moving.both_sides, trial, settings)],
        tests=[_tally(found) for found in hits],
        digits=digits.result(),
        flagged=len(ranking.entries),
        materiality=lines.money(materiality),
        assumed=assumed,
        findings=int(ranking.finding.max()),
        flagged_lines=len(distinct(np.concatenate([found.at for found in hits]))),
        habits=[*routine_words(routine), *(found.habit for found in hits if found.habit)],
    )
    return Examination(summary, hits, ranking)


def _tally(found: LineHits) -> TallyOfTest:
    test = found.test
    return TallyOfTest(test.key, test.name, test.purpose, len(found.at), len(found.entries), found.not_run)

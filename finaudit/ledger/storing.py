"""Tests a ledger's lines, and writes them and their results unseen."""

from collections.abc import Iterator
from dataclasses import asdict

import pyarrow as pa
from django.core.files.storage import default_storage

from finaudit.books.examining.examination import examine
from finaudit.books.journal.lines import Lines
from finaudit.ledger.lines.blocks import tested_blocks
from finaudit.ledger.lines.files import BLOCK_ROWS, kept_lines
from finaudit.ledger.lines.rule_tests import rule_tests
from finaudit.ledger.models import Ledger, Rule, Run
from finaudit.readers.journal.reading import Journal
from finaudit.readers.threads import ahead
from finaudit.readers.trial_balance.beside import with_account_names
from finaudit.readers.trial_balance.reading import TrialBalance
from scoring.running.progress import Progress, part_of


def make_run(ledger: Ledger, journal: Journal, trial: TrialBalance | None, progress: Progress) -> Run:
    settings, journal = ledger.settings_in_force, with_account_names(journal, trial)
    lines = Lines(journal.lines, journal.decimals, journal.stated)
    rules = rule_tests(list(Rule.objects.testing(ledger)), lines)
    examination = examine(lines, settings, trial, part_of(progress, 0.1, 0.6), rules)

    def blocks() -> Iterator[pa.Table]:
        for done, block in enumerate(ahead(tested_blocks(lines, examination))):
            progress(0.6 + 0.35 * done * BLOCK_ROWS / len(lines), "Storing the lines")
            yield block

    with kept_lines(blocks()) as files:
        return ledger.runs.create(
            mapping=ledger.mapping,
            columns=journal.columns,
            settings=settings,
            decimals=journal.decimals,
            summary_json=asdict(examination.summary),
            report_json=journal.report.to_json(),
            **files,
        )


def prune_runs(ledger: Ledger) -> None:
    """Remove the results that were replaced or never published."""
    for run in ledger.runs.exclude(pk=ledger.run_id or 0):
        run.delete()
        for file in (run.lines_file, run.ranking_file):
            default_storage.delete(file.name)

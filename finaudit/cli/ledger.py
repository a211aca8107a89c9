"""`finaudit ledger`: test a journal or a list of payments from a file, with no database."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

import pyarrow as pa

from finaudit.books.entry_tests import catalogue
from finaudit.books.examining.examination import examine
from finaudit.books.examining.flagged import Findings, cells_of, flagged_lines
from finaudit.books.journal.lines import Lines
from finaudit.books.journal.summary import JournalSummary
from finaudit.cli.proof import add_file_arguments, answers_of, print_proof, reading_file
from finaudit.readers.files import open_table
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.threads import ahead
from finaudit.readers.trial_balance.beside import BESIDE_A_JOURNAL, read_beside, with_account_names
from finaudit.spreadsheets import save_tables
from scoring.results.words import counted

_SHOWN, _FIRST = 5, 10


def add_arguments(parser: ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument(
        "--out", required=True, type=Path, metavar="F", help="the flagged lines: .csv or .xlsx"
    )
    parser.add_argument("--trial-balance", type=Path, metavar="FILE", help="a trial balance to agree with")
    columns = parser.add_argument_group("columns", 'Recognised by name unless given here. "" leaves one out.')
    for field in Field:
        columns.add_argument(f"--{field}".replace("_", "-"), metavar="COL", help=field.label.lower())
    settings = parser.add_argument_group("settings of the tests")
    for key, setting in catalogue.SETTINGS.items():
        default = f"Default: {setting.default}." if setting.default else ""
        words = f"{setting.label}. {setting.hint} {default}".replace("%", "%%")
        settings.add_argument(f"--{key.replace('_', '-')}", default="", metavar="VALUE", help=words)


def run(args: Namespace) -> None:
    options = vars(args)
    settings = {key: options[key] for key in catalogue.SETTINGS}
    catalogue.check(settings)
    chosen = {field.value: options[field] for field in Field if options[field] is not None}
    answers, trial = answers_of(args), None
    with reading_file(args.file):
        mapping = JournalMapping(chosen, args.sheet, args.decimal, args.date_order, answers)
        journal = read_journal(open_table(args.file, sheet=mapping.sheet, answers=answers), mapping)
    print_proof(args.file, journal.report)
    read = ", ".join(f'--{field.replace("_", "-")} "{name}"' for field, name in journal.columns.items())
    print(f"Columns were read as {read}.", file=sys.stderr)
    if args.trial_balance:
        with reading_file(args.trial_balance, BESIDE_A_JOURNAL):
            trial = read_beside(mapping, partial(open_table, args.trial_balance))
        print_proof(args.trial_balance, trial.report)
        journal = with_account_names(journal, trial)
    formats = dict.fromkeys(journal.money, "#,##0." + "0" * journal.decimals)
    with TemporaryFile() as aside:  # The file's own cells wait on the disk while the tests run.
        for column in cells_of(journal):
            with pa.ipc.new_stream(aside, column.schema) as writer:
                writer.write_table(column)
        lines, width = Lines(journal.lines, journal.decimals, journal.stated), len(journal.source.columns)
        del journal, column
        examination = examine(lines, settings, trial)
        aside.seek(0)
        cells = (pa.ipc.open_stream(aside).read_all() for _ in range(width))
        findings = Findings(lines, examination)
        save_tables(ahead(flagged_lines(cells, lines, examination, findings)), args.out, formats)
    print(*_summary(examination.summary), sep="\n")
    if len(findings):
        print(f"\nThe first of {counted(len(findings), 'finding')}")
        titles = findings.titles(slice(_FIRST)).to_pylist()
        print(*(f"  {rank:>2}  {title}" for rank, title in enumerate(titles, 1)), sep="\n")
    flagged, posted = examination.summary.flagged_lines, max(examination.summary.totals.lines, 1)
    print(f"\n{counted(flagged, 'flagged line')} ({flagged / posted:.0%}) written to {args.out}.")


def _summary(summary: JournalSummary) -> Iterator[str]:
    yield "Control totals"
    for label, value in summary.totals.facts():
        yield f"  {label:<24}{value}"
    for control in summary.controls:
        yield f"  {control.name:<24}{control.state}: {control.finding}"
        yield from (f"{'':<28}{item}" for item in control.items[:_SHOWN])
    yield "\nTests (a hit is a reason to look, not a finding)"
    for test in summary.tests:
        yield f"  {test.name:<24}" + (
            f"not run: {test.not_run}" if test.not_run else counted(test.lines, "line")
        )
    yield from (f"  {assumption}" for assumption in summary.assumed)
    if summary.habits:
        yield "\nAbout the books"
        yield from (f"  {habit}" for habit in summary.habits)
    first = summary.digits[0]
    yield f"\nBenford's law, on {counted(first.count, f'{first.side} amount')} of 10 or more"
    for digits in summary.digits:
        verdict = digits.verdict or f"no verdict under {digits.fewest_for_verdict:,} amounts"
        yield f"  {digits.name:<24}" + (
            f"MAD {digits.deviation:.5f}, {verdict}" if digits.count else "not run"
        )
        for place, spike in enumerate(digits.spikes):
            excess = "Excess" if place else "Largest excess"
            yield f"{'':<28}{excess} at {spike.digits}: {spike.count:,} against {spike.expected:,.0f}"

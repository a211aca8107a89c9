"""Small books for tests, written as CSV text."""

import csv
import io

import pyarrow as pa

from finaudit.books.entry_tests.catalogue import TESTS
from finaudit.books.examining.flagged import Findings, cells_of, flagged_lines
from finaudit.books.examining.ranking import run_test
from finaudit.books.examining.routine import routine_of
from finaudit.books.journal.lines import Lines
from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.table import Table


def table_of(text):
    rows = [line.strip() for line in text.strip().splitlines()]
    return Table.from_records(list(csv.DictReader(io.StringIO("\n".join(rows)))))


def lines_of(text):
    journal = read_journal(table_of(text), JournalMapping())
    return Lines(journal.lines, journal.decimals)


def hits(key, text, **settings):
    """The sentence for each row that the test hits. The first row below the header is row 1."""
    lines = lines_of(text)
    found = run_test(TESTS[key], lines, settings, routine_of(lines, settings))
    assert not found.not_run
    return dict(zip(lines.row[found.at].tolist(), found.sentences().to_pylist(), strict=True))


def flagged_frame(journal, lines, examination):
    blocks = flagged_lines(cells_of(journal), lines, examination, Findings(lines, examination))
    return pa.concat_tables(blocks).to_pandas()

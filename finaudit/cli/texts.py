"""The options about the text of reports, for `finaudit reports` and `finaudit rank`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from finaudit.cli.proof import reading_file
from finaudit.readers.files import open_table
from finaudit.readers.reports.reading import Reports
from finaudit.readers.reports.tone_lists import read_tone
from scoring.text.corpus import Corpus
from scoring.text.tone import OWN_TONE


def add_text_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("annual reports (inline XBRL, PDF, HTML, text, or a ZIP of them)")
    group.add_argument("--text", metavar="COL", help="column of a table that holds each report's text")
    group.add_argument("--tone", metavar="FILE", type=Path, help="lists of words to use in place of ours")


def corpus_of(reports: Reports, args: Namespace) -> Corpus:
    tone = OWN_TONE
    if args.tone:
        with reading_file(args.tone):
            tone = read_tone(open_table(args.tone))
    return Corpus.of([(text.key, text.end, text.profile) for text in reports.texts], tone)

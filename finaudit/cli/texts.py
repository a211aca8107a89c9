"""The text of reports, for `finaudit reports`, `rank` and `segment`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from finaudit.cli.proof import answers_of, print_proof, reading_file
from finaudit.cli.reading import read_observations, table_in
from finaudit.readers.files import open_table
from finaudit.readers.observations.mapping import ColumnRole
from finaudit.readers.observations.reading import Observations
from scoring.dataset import Dataset

if TYPE_CHECKING:
    from finaudit.readers.reports.reading import Reports
    from scoring.text.corpus import Corpus


def add_text_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("annual reports (inline XBRL, PDF, HTML, text, or a ZIP of them)")
    group.add_argument("--text", metavar="COL", help="column of a table that holds each report's text")
    group.add_argument("--tone", metavar="FILE", type=Path, help="lists of words to use in place of ours")


def read_with_texts(args: Namespace) -> "tuple[Observations, Reports | None]":
    """FILE's observations, and the text of its inline XBRL or of its column of text."""
    args.ignore = [*args.ignore, *filter(None, [args.text])]
    observations = read_observations(args)
    column = args.text or observations.mapping.name_of(ColumnRole.TEXT)
    if not column:
        is_filed = observations.history and args.file.is_file()
        return observations, read_reports(args, only_tagged=True) if is_filed else None
    from finaudit.readers.reports.reading import read_column

    with reading_file(args.file):
        reports = read_column(table_in(args), column, observations)
    print_proof(args.file, reports.report)
    return observations, reports


def read_reports(args: Namespace, *, only_tagged: bool = False) -> "Reports | None":
    """None if FILE is a table. The SEC's data sets hold a page of HTML that is no report."""
    from finaudit.readers.reports.documents import DocumentFormat
    from finaudit.readers.reports.reading import open_documents, read_documents

    with reading_file(args.file), open_documents(args.file) as documents:
        if not documents or (
            only_tagged and all(each.format is not DocumentFormat.TAGGED for each in documents)
        ):
            return None
        reports = read_documents(documents, answers_of(args))
    print_proof(args.file, reports.report)
    return reports


def corpus_of(reports: "Reports", args: Namespace) -> "Corpus":
    from finaudit.readers.reports.tone_lists import read_tone
    from scoring.text.corpus import Corpus
    from scoring.text.tone import OWN_TONE

    tone = OWN_TONE
    if args.tone:
        with reading_file(args.tone):
            tone = read_tone(open_table(args.tone))
    return Corpus.of([(text.key, text.end, text.profile) for text in reports.texts], tone)


def dataset_with_texts(dataset: Dataset, reports: "Reports | None", args: Namespace) -> Dataset:
    if reports is None:
        return dataset
    from scoring.text.family import with_reports

    return with_reports(dataset, corpus_of(reports, args))

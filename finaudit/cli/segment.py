"""`finaudit segment`: sort the rows of a file into peer groups."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from clustering.segmentation import Segmentation, segment
from clustering.settings import ClusterMethod, Settings
from clustering.table import without_outcome_counts
from finaudit.cli.reading import add_reading_arguments
from finaudit.cli.texts import add_text_arguments, dataset_with_texts, read_with_texts
from finaudit.readers.observations.mapping import ColumnRole
from finaudit.spreadsheets import save_frame
from scoring.results.words import counted


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)
    add_text_arguments(parser)
    parser.add_argument(
        "--method", choices=[str(each) for each in ClusterMethod], default=ClusterMethod.KMEANS
    )
    parser.add_argument("--k", type=int, metavar="N", help="number of groups (default: by the gap statistic)")
    parser.add_argument(
        "--column",
        metavar="COL",
        action="append",
        default=[],
        help="a column or ratio to group on, or report_topics; may be repeated "
        "(default: key ratios, or else every column)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--out", required=True, type=Path, metavar="F", help="a .csv or .xlsx file")


def run(args: Namespace) -> None:
    observations, reports = read_with_texts(args)
    settings = Settings(ClusterMethod(args.method), args.k, tuple(args.column), args.seed % 2**32)
    dataset = dataset_with_texts(observations.dataset, reports, args)
    if observations.emails is not None:
        # This command is told of no outcome, so it is one of the columns that were left out.
        for unused in observations.mapping.having(ColumnRole.LEFT_OUT):
            dataset = without_outcome_counts(dataset, unused.name)
    for name in observations.dataset.columns.columns.difference(dataset.columns.columns):
        print(f"Left out: {name} seems to be counted from the outcome.", file=sys.stderr)
    found = segment(dataset, settings, progress=lambda _, words: print(words, file=sys.stderr))
    for column, reason in found.space.left_out.items():
        print(f"Left out: {column} {reason}.", file=sys.stderr)
    result = observations.identity.copy()
    result.insert(result.shape[1], "peer_group", found.names.to_numpy(), allow_duplicates=True)
    save_frame(result, args.out)
    print(_summary(found, settings))


def _summary(found: Segmentation, settings: Settings) -> str:
    lines = [
        f"{len(found.numbers):,} rows in {counted(found.k, 'peer group')}. "
        f"The gap statistic suggests k = {found.suggested_k}.",
        settings.verdict(found.structure, found.suggested_k),
    ]
    if found.stability is not None:
        lines.append(f"Stability over resamples: {found.stability:.2f} (1 is identical, 0 is chance).")
    lines += ["", f"{'Rows':>9}  Peer group", *(f"{group.rows:>9,}  {group.name}" for group in found.groups)]
    return "\n".join(lines)

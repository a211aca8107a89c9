"""`finaudit rank`: from a file to an explained ranking."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

from finaudit.cli.messages import add_message_arguments, dataset_with_messages
from finaudit.cli.model_options import add_model_arguments, settings_of
from finaudit.cli.rank_summary import leaderboard, set_aside, summary
from finaudit.cli.reading import add_reading_arguments
from finaudit.cli.texts import add_text_arguments, dataset_with_texts, read_with_texts
from finaudit.errors import UserError
from finaudit.readers.names import find_name
from finaudit.risk import own_signs
from finaudit.risk.columns import excel_formats, in_files, model_values
from finaudit.spreadsheets import save_frame
from scoring.concerns.signs import Concern
from scoring.inputs.rows import known_rows
from scoring.model import Scores
from scoring.ranking import rank
from scoring.results.capacity import Worklist


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser, outcomes=True)
    add_message_arguments(parser)
    add_text_arguments(parser)
    parser.add_argument("--concern", choices=list(map(str, Concern)), help="what to rank by without outcomes")
    parser.add_argument(
        "--riskier",
        metavar="COL=high|low",
        action="append",
        default=[],
        help='a sign of your own, or a policy limit such as "dti>40" or grade=G; may be repeated',
    )
    parser.add_argument("--exposure", metavar="COL", help="amount at stake, which makes expected loss money")
    parser.add_argument("--capacity", metavar="N", type=int, help="how many rows the high band holds")
    parser.add_argument(
        "--out", metavar="F", type=Path, required=True, help="the .csv or .xlsx file to write"
    )
    add_model_arguments(parser)


def run(args: Namespace) -> None:
    settings, typed = settings_of(args), [own_signs.split(text) for text in args.riskier]
    if args.capacity is not None and args.capacity < 1:
        raise UserError("--capacity must be a whole number from 1.")
    observations, reports = read_with_texts(args)
    dataset = dataset_with_texts(dataset_with_messages(args, observations), reports, args)
    names = [column.name for column in observations.mapping.columns]
    settings = replace(settings, include=tuple(find_name(name, names) for name in args.include))
    settings = replace(settings, riskier=own_signs.Subjects.of_dataset(dataset).signs(typed))
    settings = replace(settings, exposure=None if args.exposure is None else find_name(args.exposure, names))
    if settings.use_outcomes and dataset.outcome is not None:
        _load_xgboost_alone()
    result = rank(dataset, settings, _tell, Worklist(capacity=args.capacity))

    known = known_rows(dataset) if settings.use_outcomes else np.zeros(len(dataset), bool)
    table = _table(observations.identity, result.scores, known, with_loss=bool(args.loss))
    if dataset.filed:
        table = table.assign(name=observations.names)
    save_frame(table, args.out, excel_formats(list(result.scores.classes)))
    for line in set_aside(result.report):
        print(line, file=sys.stderr)
    for line in summary(result.report, result.scores, known, args.capacity, args.loss):
        print(line)
    if args.compare:
        from scoring.comparison import compare

        print("", *leaderboard(compare(dataset, settings, _tell)), "", sep="\n")
    print(f"Wrote {len(table):,} rows to {args.out}. A score is a reason to look, not a finding.")


def _load_xgboost_alone() -> None:
    """It would load scikit-learn for wrappers that are never used, which takes a fifth of a small run."""
    if "sklearn" in sys.modules:
        return
    sys.modules["sklearn"] = None  # type: ignore[assignment]
    try:
        import_module("xgboost")
    finally:
        del sys.modules["sklearn"]


def _tell(fraction: float, words: str) -> None:
    print(f"{fraction:4.0%} {words}", file=sys.stderr)


def _table(identity: pd.DataFrame, scores: Scores, known: np.ndarray, *, with_loss: bool) -> pd.DataFrame:
    """Rows to score come first. Those with a known outcome follow, with ranks of their own.

    In each part, rows that are not assessed come last and have no rank.
    """
    order = np.lexsort((-scores.score, -scores.priority, known))
    ranks = np.empty(len(order), int)
    ranks[order] = np.concatenate([np.arange((~known).sum()), np.arange(known.sum())]) + 1
    values = {"rank": pd.arrays.IntegerArray(ranks, np.isnan(scores.score)), **model_values(scores)}
    if with_loss:
        values.setdefault("expected_loss", np.full(len(order), np.nan))
    columns = in_files(values, list(scores.classes))
    return pd.concat([identity, pd.DataFrame(columns)], axis=1).take(order)

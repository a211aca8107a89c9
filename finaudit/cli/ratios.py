"""`finaudit ratios`: the ratios and published scores of every observation in a file."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from finaudit.cli.reading import add_reading_arguments, read_observations
from finaudit.spreadsheets import save_frame
from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.results.words import counted
from scoring.statements.catalogue import MEASURES, in_sentence
from scoring.statements.figures import Figures, basis_of, compute_ratios
from scoring.statements.measure import Format
from scoring.statements.working import working_of

_EXCEL_FORMATS = {Format.NUMBER: "#,##0.00", Format.PERCENT: "0.0%", Format.DAYS: "#,##0", Format.COUNT: "0"}


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)
    parser.add_argument("--out", metavar="F", type=Path, required=True, help="result, as .csv or .xlsx")


def run(args: Namespace) -> None:
    observations = read_observations(args)
    dataset = observations.dataset
    if not dataset.items:
        raise DataError(
            'No column is a statement line item, such as "Total assets" or "Revenue". '
            "Say which holds each, as in --item total_assets=COL."
        )
    ratios = compute_ratios(dataset)
    formats = {name: _EXCEL_FORMATS[measure.format] for name, measure in MEASURES.items()}
    result = pd.concat([observations.identity, ratios], axis=1)
    if dataset.filed:
        basis = basis_of(Figures(dataset))
        result = result.assign(name=observations.names, months=dataset.period_months, basis=basis)
    save_frame(result, args.out, formats)
    print(*_summary(dataset, ratios, args.out), sep="\n")


def _summary(dataset: Dataset, ratios: pd.DataFrame, out: Path) -> Iterator[str]:
    blank = ratios.columns[ratios.isna().all()]
    yield (
        f"Wrote {out}: {counted(len(dataset), 'observation')}, with values for "
        f"{len(MEASURES) - len(blank)} of {len(MEASURES)} ratios and published scores."
    )
    items = (
        in_sentence(item) + ("" if column.casefold() == in_sentence(item).casefold() else f' ("{column}")')
        for item, column in dataset.items.items()
    )
    yield f"Line items: {', '.join(items)}."
    if blank.empty:
        return
    # The fullest row shows what the file as a whole lacks.
    key = dataset.keys[ratios.count(axis=1).idxmax()]
    own = (dataset.keys == key).to_numpy()
    entity = dataset.take(own)
    figures = Figures(entity)
    latest = int(figures.timeline.days.argmax())
    by_reason: dict[str, list[str]] = {}
    for name in blank:
        by_reason.setdefault(working_of(figures, name, latest).blank_reason, []).append(name)
    yield "Blank in every row:"
    yield from (f"  {', '.join(names)}: {reason}" for reason, names in by_reason.items())

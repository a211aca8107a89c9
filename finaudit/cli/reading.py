"""The options that say how FILE is read, shared by the commands that need no server."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

import pyarrow as pa

from finaudit.cli.proof import add_file_arguments, answers_of, print_proof, reading_file
from finaudit.readers.files import open_table
from finaudit.readers.formats.workbooks import TOGETHER
from finaudit.readers.names import find_name, quoted
from finaudit.readers.observations.identity import NEEDS_PERIOD
from finaudit.readers.observations.mapping import (
    INPUT_ROLES,
    ColumnMapping,
    ColumnRole,
    Layout,
    MappedColumn,
    OutcomeKind,
)
from finaudit.readers.observations.odd_units import in_one_unit
from finaudit.readers.observations.outcomes import MAX_CLASSES, outcome_words
from finaudit.readers.observations.profiles import ColumnSample, sample
from finaudit.readers.observations.proposal import guess
from finaudit.readers.observations.reading import Observations, read
from finaudit.readers.observations.roles import input_role
from finaudit.readers.observations.row_selection import among
from finaudit.readers.report import RemarkKind, RowErrors
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.outcomes.scales import best_to_worst
from scoring.statements.items import ITEMS, item_named

_UNITS = {"ones": 1.0, "thousands": 1e3, "millions": 1e6, "billions": 1e9}
_UNDONE_BY = {
    RemarkKind.LEFT_OUT: " (--include COL uses one)",
    RemarkKind.TOTAL_ROW: " (--keep KEY keeps one)",
}


def add_reading_arguments(parser: ArgumentParser, *, outcomes: bool = False) -> None:
    """Add FILE, --id, --period, --ignore and the rest; with `outcomes`, also --outcome and --loss."""
    add_file_arguments(parser)
    group = parser.add_argument_group("columns (options marked * may be repeated)")
    group.add_argument("--id", metavar="COL", help="column that tells the entities apart")
    group.add_argument("--period", metavar="COL", help="column of years, quarters, months or dates")
    group.add_argument("--period-part", metavar="COL", help="column of quarters or months beside the years")
    parser.set_defaults(outcome=None, loss=None, yes=[], outcome_kind=None)
    if outcomes:
        group.add_argument("--outcome", metavar="COL", help="what became of each row; blank rows are scored")
        group.add_argument("--loss", metavar="COL", help="size of the loss")
        group.add_argument(
            "--yes", metavar="WORD", action="append", default=[], help="* outcome that means yes"
        )
        group.add_argument(
            "--outcome-kind",
            type=OutcomeKind,
            choices=list(OutcomeKind),
            help="default: yes_no, unless the outcomes are plainly ratings or amounts",
        )
    for option, metavar, text in (
        ("--ignore", "COL", "leave a column out"),
        ("--include", "COL", "use a column that would be left out, such as a personal characteristic"),
        ("--category", "COL", "treat a column of numbers as codes"),
        ("--item", "ITEM=COL", "say which column holds a line item, as in revenue=Turnover"),
        ("--blank-zero", "COL", "blank means zero in this column"),
        ("--blank-unknown", "COL", "blank means unknown in this column"),
        ("--exclude", "KEY", "set an entity aside"),
        ("--keep", "KEY", "keep an entity that looks like a total row"),
    ):
        group.add_argument(option, metavar=metavar, action="append", default=[], help=f"* {text}")
    group.add_argument("--industry", metavar="COL", help="column of industries or SIC codes")
    group.add_argument("--layout", type=Layout, choices=list(Layout), help="default: told from the file")
    group.add_argument("--entity", metavar="KEY", help="key for a file about one entity")
    group.add_argument("--unit", choices=_UNITS, help="unit of the amounts")
    group.add_argument(
        "--currency", metavar="CODE", type=str.upper, help="currency of the amounts, such as EUR"
    )
    group.add_argument(
        "--period-months", metavar="N", type=int, help="length of periods that are given as dates"
    )
    group.add_argument(
        "--year-end",
        metavar="MONTH",
        type=int,
        help="month in which a year ends (default: the title's, or 12)",
    )


def read_observations(args: Namespace) -> Observations:
    """Read FILE, and print its proof to standard error."""
    with reading_file(args.file):
        observations = observations_in(table_in(args), args)
    # Arrow keeps freed memory for itself, and on a large file the analysis needs it.
    pa.default_memory_pool().release_unused()
    print_proof(args.file, observations.report, _UNDONE_BY)
    return observations


def table_in(args: Namespace) -> Table:
    answers = answers_of(args) | ({"decimal": [args.decimal]} if args.decimal else {})
    return open_table(args.file, sheet=answers.get("sheet", [args.sheet])[0], answers=answers)


def observations_in(table: Table, args: Namespace) -> Observations:
    mapping = _mapping(table, args)
    for setting, values in answers_of(args).items():
        mapping = mapping.answer(setting, values)
    try:
        return in_one_unit(read(table, mapping))
    except RowErrors as errors:
        if str(errors).endswith(NEEDS_PERIOD):
            raise DataError(f"{str(errors).removesuffix('.')} with --period COL.") from errors
        raise


def _mapping(table: Table, args: Namespace) -> ColumnMapping:
    chosen = [
        (args.id, ColumnRole.KEY),
        (args.period, ColumnRole.PERIOD),
        (args.outcome, ColumnRole.OUTCOME),
        (args.loss, ColumnRole.LOSS),
    ]
    chosen += [(args.period_part, ColumnRole.PERIOD_PART)]
    chosen += [(name, ColumnRole.CATEGORY) for name in (*args.category, args.industry)]
    chosen += [(name, ColumnRole.LEFT_OUT) for name in args.ignore]
    named = [MappedColumn(name, role, "As chosen.") for name, role in chosen if name]
    # Categories are applied afterwards, so that one of them can still be proposed as the industry.
    known = ColumnMapping(tuple(column for column in named if column.role != ColumnRole.CATEGORY))
    wide, mapping = guess(table, known, args.layout)

    roles: dict[str, ColumnRole] = {}
    for column in named:
        name = wide[column.name].name
        if roles.setdefault(name, column.role) != column.role:
            both = f"{roles[name].label} and {column.role.label}".lower()
            raise DataError(f"The column {quoted(name)} cannot be both {both}.")
        mapping = mapping.change(name, role=column.role, reason=column.reason)
    mapping = _only_chosen_roles(mapping, roles, args)
    if args.id and not args.period and wide is table and not table.mapping and table.sheet != TOGETHER:
        # Whoever names the key of a plain table and no period has asked for none.
        for column in mapping.having(ColumnRole.PERIOD, ColumnRole.PERIOD_PART, ColumnRole.PERIOD_MONTHS):
            mapping = _as_input(wide, mapping, column.name)
    for name in args.include:
        if mapping.column(name).role not in INPUT_ROLES and mapping.column(name).name not in roles:
            mapping = _as_input(wide, mapping, name)
    for pair in args.item:
        mapping = _with_item(mapping, pair)
    for names, zero in ((args.blank_zero, True), (args.blank_unknown, False)):
        for name in names:
            mapping = mapping.change(name, blank_is_zero=zero)
    if key := mapping.name_of(ColumnRole.KEY):
        for wanted in (*args.exclude, *args.keep):
            if not among(wide[key], (wanted,)).any():
                find_name(wanted, wide[key].spellings()[0][:5000], "entity")
    return replace(
        mapping,
        entity=args.entity or mapping.entity,
        decimal=args.decimal or mapping.decimal,
        date_order=args.date_order or mapping.date_order,
        outcome_kind=args.outcome_kind or _outcome_kind(wide, mapping, args),
        yes_words=tuple(args.yes),
        period_months=mapping.period_months if args.period_months is None else args.period_months,
        year_end=mapping.year_end if args.year_end is None else args.year_end,
        unit=_UNITS.get(args.unit, mapping.unit),
        currency=args.currency or mapping.currency,
        industry=wide[args.industry].name if args.industry else mapping.industry,
        excluded=tuple(args.exclude),
        included=tuple(args.keep),
    )


def _outcome_kind(table: Table, mapping: ColumnMapping, args: Namespace) -> OutcomeKind:
    """Yes or no, unless that is out of the question. A stray 2 among ones and zeros must be refused."""
    name = mapping.name_of(ColumnRole.OUTCOME)
    words = outcome_words(table[name]) if name and not args.yes else []
    if words and getattr(args, "risky_classes", None):
        return OutcomeKind.CLASSES
    if len(words) > MAX_CLASSES and all(any(map(str.isdigit, word)) for word in words):
        return OutcomeKind.NUMBER
    rated = len(words) > 2 and "0" not in words and best_to_worst(words)
    return OutcomeKind.CLASSES if rated else OutcomeKind.YES_NO


def _only_chosen_roles(
    mapping: ColumnMapping, chosen: dict[str, ColumnRole], args: Namespace
) -> ColumnMapping:
    """A script gets no outcome or loss that it did not ask for, and never learns from one by accident."""
    for column in mapping.columns:
        if column.name in chosen:
            continue
        if column.role in (ColumnRole.OUTCOME, ColumnRole.LOSS):
            reason = f"It looks like the {column.role}, but was not given as --{column.role}."
            mapping = mapping.change(column.name, role=ColumnRole.LEFT_OUT, reason=reason)
        elif column.role in (ColumnRole.KEY, ColumnRole.PERIOD) and (
            column.role in chosen.values() or (args.entity and column.role == ColumnRole.KEY)
        ):
            mapping = mapping.change(
                column.name, role=ColumnRole.LEFT_OUT, reason="Another was chosen in its place."
            )
    return mapping


def _as_input(table: Table, mapping: ColumnMapping, name: str) -> ColumnMapping:
    return mapping.change(name, role=input_role(ColumnSample(sample(table)[name])))


def _with_item(mapping: ColumnMapping, pair: str) -> ColumnMapping:
    written, _, name = pair.partition("=")
    item = written if written in ITEMS else item_named(written)
    if not item or "=" not in pair:
        raise DataError(f"--item {quoted(pair)} must be ITEM=COL, where ITEM is one of: {', '.join(ITEMS)}.")
    for column in mapping.columns:
        if column.item == item:
            mapping = mapping.change(column.name, item=None)
    return mapping.change(name, role=ColumnRole.FIGURE, item=item) if name.strip() else mapping

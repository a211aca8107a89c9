"""A statement with line items down and periods across, turned into one row per observation."""

import re
from dataclasses import replace

import numpy as np

from finaudit.readers.cells import Cells
from finaudit.readers.formats.header_row import any_filled
from finaudit.readers.headings import called
from finaudit.readers.names import listed, quoted
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, Layout
from finaudit.readers.observations.pivoting import pivot, without
from finaudit.readers.observations.profiles import ColumnSample
from finaudit.readers.observations.roles import is_industry, names_entities
from finaudit.readers.report import Remark, RemarkKind
from finaudit.readers.statements.columns import (
    NOTES,
    ColumnHead,
    actual_columns,
    company_columns,
    is_plan,
    paired_columns,
    period_columns,
    titled_columns,
    with_inner_columns,
)
from finaudit.readers.statements.doubtful_columns import settle_columns
from finaudit.readers.statements.owners import owner_column, stacked_companies
from finaudit.readers.statements.proving import Proved, prove
from finaudit.readers.table import Table
from finaudit.readers.values.periods import heads_period
from scoring.errors import DataError
from scoring.statements.items import item_named, recognise

_ENTITY, _PERIOD = "entity", "period"


def with_subjects(sample: Table, columns: list[ColumnSample]) -> ColumnMapping | None:
    """A statement whose headers name companies over its lines, or line items over its companies."""
    lines = next((c for c in columns[:3] if not c.numeric and len(recognise(c.distinct[:300])) > 2), None)
    if lines:
        # A list of tickers has some that are mnemonics too, such as AT and NI.
        few = len(recognise(lines.distinct[:300])) < len(lines.distinct[:300]) / 10
        if few or len(recognise(sample.names)) > 1:
            return None
        across = _subjects_across(sample, lines.name)
        others = [c for c in columns if c is not lines and c.name not in across and not is_plan(c.name)]
        once = len(lines.distinct) > 0.7 * len(lines.known)
        alone = all(c.called(NOTES) or not c.distinct for c in others)
        side_by_side = len(across) > max(1, len(others)) and not any(c.periodic for c in others)
        # Line items are no entities, whatever else stands beside their periods.
        mostly_items = 2 * len(recognise(lines.distinct[:300])) > len(lines.distinct)
        plainly = mostly_items and all(c.numeric and not c.periodic for c in others if c.distinct)
        if across and once and (alone or side_by_side or plainly):
            return ColumnMapping(layout=Layout.STATEMENT, item_column=lines.name)
        return None
    across = paired_columns(sample)
    others = [c for c in columns if c.name not in across]
    # Beside an outcome or any other figure, each row is one observation with a history.
    describing = all(names_entities(c.name) or is_industry(c) or c.called("name") for c in others)
    if others and describing and len(recognise({head.subject for head in across.values()})) > 1:
        return ColumnMapping(layout=Layout.STATEMENT)
    return None


def _subjects_across(table: Table, item_column: str | None) -> dict[str, ColumnHead]:
    if not item_column:
        return paired_columns(table)
    beside = table.take(slice(0, 300)).columns[table.names.index(table[item_column].name) + 1 :]
    names = [c.name for c in map(ColumnSample, beside) if c.numeric and not c.called(NOTES)]
    names = [name for name in names if not is_plan(name)]
    names = [name for name in names if not called(name, "ytd|(year)?todate")] or names
    paired = {name: head for name, head in paired_columns(table).items() if not is_plan(name)}
    return (
        actual_columns(table, names)
        or paired
        or titled_columns(table, names)
        or company_columns(table, names)
    )


def from_statement(table: Table, mapping: ColumnMapping) -> Table:
    across = period_columns(table) or _subjects_across(table, mapping.item_column)
    if not across:
        raise DataError("A statement needs a column for each period, headed by its year or date.")
    answers = {**table.answers, **mapping.answers}
    # The headers are about to go, and their currency sign may show what a comma is.
    signs = dict.fromkeys(re.findall(r"[A-Z]*[£$]", " ".join(across)))
    table = with_inner_columns(replace(table, titles=(*table.titles, *signs)), across)
    table, across = settle_columns(table, across, answers)
    key_name = mapping.name_of(ColumnRole.KEY)
    valued = any_filled([table[name] for name in across])
    if mapping.item_column:
        table, valued = _labelled(table, mapping.item_column, across, valued)
        items = table[mapping.item_column]
    else:
        items = Cells.repeating("Amount", "Amount", table.rows)
    named = [cells for cells in table.columns if cells.name not in across and cells is not items]
    owner = owner_column([cells.take(valued) for cells in named], items.take(valued), key_name)
    if owner is not None:
        owner = table[owner.name].filled_down()
    elif stacked := stacked_companies(items.text().to_pylist(), valued, [*table.titles, items.name]):
        owner = Cells.from_values(key_name or _ENTITY, table.rows, stacked)
    keys = [] if owner is None else [owner]
    for cells in (cells for cells in named if owner is None or cells.name != owner.name):
        if (profile := ColumnSample(cells)).numeric:
            kind = RemarkKind.LEFT_OUT if profile.called(NOTES) else RemarkKind.UNUSED
            unused = Remark(kind, f"The column {quoted(cells.name)} is not one period.", column=cells.name)
            table = replace(table, findings=(*table.findings, unused))
        else:
            keys.append(cells)

    lines, amounts = np.flatnonzero(valued), [table[name] for name in across]
    noted = without(table, ~valued, "is a heading or a note")
    if mapping.item_column:
        owners = np.zeros(len(table), int) if owner is None else owner.spellings()[1]
        proved = prove(items, amounts, valued, owners, mapping.decimal)
        items = Cells.from_values(items.name, items.rows, proved.names)
        nameless = ~items.filled()[valued]
        noted = without(
            noted, nameless & proved.totals[valued], "is a total with no label", RemarkKind.TOTAL_ROW
        )
        left = ~(nameless & proved.totals[valued])
        noted = without(noted, nameless[left], "has amounts but no label", RemarkKind.UNUSED)
        noted = replace(noted, findings=(*noted.findings, *proved.findings), sound_totals=proved.sound_totals)
        items, amounts, lines = _with_added(items, proved, lines[~nameless])
        items = _numbered(items, [cells.take(lines) for cells in keys[: owner is not None]])
    else:
        items, amounts = items.take(lines), [cells.take(lines) for cells in amounts]

    def headed(name: str, texts: list[str]) -> Cells:
        return Cells.join([Cells.repeating(name, text, table.rows[lines]) for text in texts])

    heads, each = list(across.values()), np.tile(np.arange(len(lines)), len(across))
    items, others = items.take(each), [cells.take(lines[each]) for cells in keys]
    identity = others[: owner is not None]
    subjects = [head.subject for head in heads]
    if subjects[0] and not mapping.item_column:
        items = headed("Line item", subjects)
    elif subjects[0]:
        identity.append(headed(key_name or _ENTITY, subjects))
    if heads[0].period:
        identity.append(
            headed(mapping.name_of(ColumnRole.PERIOD) or _PERIOD, [head.period for head in heads])
        )
    others += identity[owner is not None :]
    return pivot(noted, identity, others, items, Cells.join(amounts))


def _with_added(items: Cells, proved: Proved, lines: np.ndarray) -> tuple[Cells, list[Cells], np.ndarray]:
    """The labels, amounts and positions of these lines, with each added total after its last part."""
    places = np.concatenate([lines, np.array([added.parts[-1] for added in proved.added], int)])
    order, rows = np.argsort(places, kind="stable"), items.rows[places[len(lines) :]]

    def extended(cells: Cells, values: list[str] | list[float]) -> Cells:
        more = [Cells.from_values("", rows, values)] if values else []
        return Cells.join([cells.take(lines), *more]).take(order)

    amounts = [
        extended(cells, [float(added.values[at]) for added in proved.added])
        for at, cells in enumerate(proved.columns)
    ]
    return extended(items, [added.label for added in proved.added]), amounts, places[order]


def _labelled(
    table: Table, item_column: str, across: dict[str, ColumnHead], valued: np.ndarray
) -> tuple[Table, np.ndarray]:
    """The statement with each line's label in the item column, and the rows that hold amounts."""
    items = table[item_column]
    # A label may be indented by moving it to a neighbouring column, which has no header.
    indented = [
        cells
        for cells, header in zip(table.columns, table.header or table.names, strict=True)
        if not header and not (cells.filled() & items.filled()).any() and not ColumnSample(cells).numeric
    ]
    texts = zip(*(cells.text().to_pylist() for cells in (items, *indented)), strict=True)
    labels = [next(filter(None, row), "") for row in texts]
    columns = [table[name] for name in across]
    echoes = np.flatnonzero(
        np.any([np.isin(c.text().to_numpy(False), list(across)) for c in columns], axis=0)
    )
    valued = valued.copy()
    for position in echoes.tolist() if len(across) > 1 else ():
        cells = [c.at(position) for c in columns]
        if cells == list(across):
            valued[position] = False
        elif all(map(heads_period, cells)) and not item_named(labels[position]):
            raise DataError(
                f"Row {table.rows[position]} starts another table with the periods {listed(cells)}. "
                "Give it the columns of the first, or a sheet of its own."
            )
    full = Cells.from_values(items.name, items.rows, labels)
    kept = (full if cells is items else cells for cells in table.columns if cells not in indented)
    return replace(table, columns=tuple(kept), header=()), valued


def _numbered(items: Cells, keys: list[Cells]) -> Cells:
    """Tell apart an entity's lines of one name: "Other" may stand under assets and under liabilities."""
    labels = items.text().to_pandas()
    turn = labels.groupby([labels.str.casefold(), *(cells.spellings()[1] for cells in keys)]).cumcount() + 1
    numbered = labels.where(turn == 1, labels + " (" + turn.astype(str) + ")")
    return Cells.from_values(items.name, items.rows, numbered.tolist())

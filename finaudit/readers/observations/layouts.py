"""Files with line items down the page, turned into one row per observation."""

from dataclasses import replace

import numpy as np

from finaudit.readers.cells import Cells
from finaudit.readers.formats.header_row import any_filled
from finaudit.readers.names import fold
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, Layout
from finaudit.readers.observations.pivoting import pivot, without
from finaudit.readers.observations.profiles import ColumnSample, clipped
from finaudit.readers.observations.roles import identify, names_entities
from finaudit.readers.report import RemarkKind
from finaudit.readers.statements.columns import period_columns
from finaudit.readers.statements.layout import from_statement, with_subjects
from finaudit.readers.table import Table
from finaudit.readers.totals import mentions_total
from scoring.errors import DataError
from scoring.statements.items import recognise

_ITEM = r"line ?item|item|line|metric|measure|variable|indicator|concept|tag|field|position|account(?: name)?"
_AMOUNT = r"amount|value|val|figure|balance|betrag|wert|montant"


def detect_layout(sample: Table, forced: Layout | None = None) -> ColumnMapping:
    """A mapping that has only the layout and the columns that it turns on."""
    columns = [ColumnSample(clipped(cells)) for cells in sample.columns]
    across = period_columns(sample)
    if forced in (None, Layout.STATEMENT) and not across and (shape := with_subjects(sample, columns)):
        return shape
    if forced == Layout.OBSERVATIONS or (not forced and not across and len(columns) > 15):
        return ColumnMapping()
    texts = [c for c in columns if c.name not in across and c.distinct and not c.numeric and not c.periodic]
    recognised = {c.name: len(recognise(c.distinct[:300])) for c in texts}
    texts.sort(key=lambda c: (recognised[c.name] < 2, not c.called(_ITEM), names_entities(c.name)))
    item = texts[0] if texts else None
    numbers = [c for c in columns if c.numeric and not (c.periodic and not c.called(_AMOUNT))]

    mostly_periods = len(across) >= sum(c.name not in across for c in numbers)
    if forced == Layout.STATEMENT or (
        not forced and item and across and (mostly_periods or recognised[item.name] > 1)
    ):
        if not item or not across:
            raise DataError("A statement needs a column of line items and a column for each period.")
        of_entities = recognised[item.name] < 2 and names_entities(item.name)
        if forced or len(across) > 1 or not of_entities:
            return ColumnMapping(layout=Layout.STATEMENT, item_column=None if of_entities else item.name)

    amount = next((c for c in numbers if c.called(_AMOUNT)), numbers[-1] if numbers else None)
    if item and amount:
        repeats = len(item.distinct) < len(item.known) and len(columns) > 2
        named = item.called(_ITEM) and not item.called("account.*|position") and amount.called(_AMOUNT)
        alone = amount.called(_AMOUNT) or sum(not c.whole or not names_entities(c.name) for c in numbers) == 1
        if forced or (recognised[item.name] > 1 and alone) or (named and repeats and len(numbers) <= 2):
            return ColumnMapping(layout=Layout.LINE_ITEMS, item_column=item.name, amount_column=amount.name)
    if forced:
        raise DataError("With one row per line item, the file needs a column of items and one of amounts.")
    return ColumnMapping()


def arrange(table: Table, mapping: ColumnMapping) -> Table:
    """The table with one row per observation. Each cell keeps its own source row."""
    if mapping.layout == Layout.OBSERVATIONS:
        return _keys_from_headings(table)
    if mapping.layout == Layout.STATEMENT:
        return from_statement(table, mapping)
    if not mapping.item_column or not mapping.amount_column:
        raise DataError("Choose the column of line items and the column of amounts.")
    items, amounts = table[mapping.item_column], table[mapping.amount_column]
    table = without(table, ~items.filled() & ~amounts.filled(), "has no line item and no amount")
    table = without(table, _unkeyed_totals(table, items.name), "is a total", RemarkKind.TOTAL_ROW)
    items, amounts = table[items.name], table[amounts.name]
    items.reject(~items.filled(), "is blank, so the amount beside it belongs to no line item")
    others = [cells for cells in table.columns if cells.name not in (items.name, amounts.name)]
    return pivot(table, _identity(others, mapping), others, items, amounts)


def _keys_from_headings(table: Table) -> Table:
    """A first column of entities that names each on a row of its own, above its rows."""
    first, *rest = table.columns
    if table.mapping or not rest or not names_entities(first.name):
        return table
    top = table.take(slice(0, 2))
    if top.columns[0].filled().tolist() != [True, False] or any_filled(list(top.columns[1:]))[0]:
        return table
    headings = first.filled() & ~any_filled(rest)
    filled = replace(table, columns=(first.filled_down(), *rest))
    return without(filled, headings, "names the entity of the rows below")


def _unkeyed_totals(table: Table, item_column: str) -> np.ndarray:
    """Rows such as "Total,,,500", which name no line item."""
    return ~table[item_column].filled() & mentions_total(table.columns[0].text())


def _identity(columns: list[Cells], mapping: ColumnMapping) -> list[Cells]:
    """Those of the columns that say which observation a row belongs to."""
    roles = (ColumnRole.KEY, ColumnRole.PERIOD, ColumnRole.PERIOD_PART, ColumnRole.PERIOD_MONTHS)
    known = {fold(column.name): column.role for column in mapping.having(*roles)}
    profiles = [ColumnSample(cells.take(slice(0, 2000))) for cells in columns]
    taken = {known[fold(p.name)]: p for p in profiles if fold(p.name) in known}
    keyless = mapping.entity and mapping.columns and not mapping.having(ColumnRole.KEY)
    candidates = [
        p for p in profiles if p.periodic or (not keyless and not p.called("section|statement|note|type"))
    ]
    guessed = identify(candidates, taken) if candidates else {}
    names = {p.name for p in taken.values()} | {name for name, (role, _) in guessed.items() if role in roles}
    if not any(p.periodic and p.name in names for p in profiles):
        names |= {p.name for p in profiles if p.periodic}
    return [cells for cells in columns if cells.name in names]

"""Figures that carry their own scale, such as 1.2m and 350k, brought to the unit of those around them."""

from collections.abc import Sequence

import numpy as np

from finaudit.readers.names import amount, listed, quoted
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, MappedColumn
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.table import Table
from finaudit.readers.values.numbers import Numbers
from scoring.statements.units import stated_unit

# Beside 1.2m, a plain 48,000 is in ones, while 950 or 0.8 may be in thousands or millions.
_WIDEST_GAP = 100
_IN_DOUBT = (
    "has a scale of its own, and the plain numbers beside it may be in ones, thousands or millions. "
    "State their unit, or write them all alike"
)


def to_common_scale(
    table: Table, figures: dict[str, Numbers], mapping: ColumnMapping, report: ReadingReport
) -> None:
    """In place. Line items go into ratios together, so they must agree across their columns."""
    columns = mapping.having(ColumnRole.FIGURE, ColumnRole.LOSS)
    scaled = {c: cells for c in columns if (cells := figures[c.name].scaled) is not None}
    if not scaled:
        return
    amounts = [column for column in columns if _is_amount(column)]
    amounts_agree = _plainly_in_ones([figures[c.name] for c in amounts if not stated_unit(c.name)])
    read = {}
    for column, cells in scaled.items():
        numbers = figures[column.name]
        if unit := stated_unit(column.name) or (mapping.unit if _is_amount(column) else None):
            numbers.values[cells] /= unit
        elif not (amounts_agree if _is_amount(column) else _plainly_in_ones([numbers])):
            numbers.withhold(cells, _IN_DOUBT)
            continue
        first = int(cells.argmax())
        read[column.name] = f"{quoted(table[column.name].at(first))} as {amount(numbers.values[first])}"
    if read:
        note = f"Figures with a scale were read in {listed(list(read))}: {next(iter(read.values()))}."
        report.add(Remark(RemarkKind.NOTE, note))


def _is_amount(column: MappedColumn) -> bool:
    return column.item not in (None, "share_price")


def _plainly_in_ones(columns: Sequence[Numbers]) -> bool:
    sizes = np.abs(np.concatenate([np.zeros(0), *(numbers.values for numbers in columns)]))
    masks = (np.zeros(len(n.values), bool) if n.scaled is None else n.scaled for n in columns)
    scaled = np.concatenate([np.zeros(0, bool), *masks])
    own, plain = sizes[scaled & (sizes > 0)], sizes[~scaled & (sizes > 0)]
    return not len(own) or not len(plain) or own.min() <= _WIDEST_GAP * np.median(plain)

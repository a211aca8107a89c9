"""An aged list of open invoices, in sections: by party as Xero writes it, or by age as QuickBooks does."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from finaudit.readers.cells import matches, to_mask
from finaudit.readers.formats.header_row import any_filled
from finaudit.readers.parties.fields import Field, ages_of, is_age
from finaudit.readers.table import Table
from finaudit.readers.totals import TOTAL_LABEL


def with_sections(table: Table, columns: dict[Field, str]) -> Table:
    """The table with what its headings say on each row. `columns` then reads a party's name from there."""
    first, *others = table.columns
    if not others or first.name in columns.values():
        return table
    heading = first.filled() & ~any_filled(others)
    if not heading[0]:
        return table
    text = first.text()
    section = text.filter(heading).take(np.cumsum(heading) - 1)
    if ages_of(table, columns):
        if not {Field.KEY, Field.NAME} & {*columns}:
            columns[Field.NAME] = first.name
            names = first.reworded(pc.if_else(matches(text, f"{TOTAL_LABEL}.*"), "Subtotal", section))
            return replace(table, columns=(names, *others)).take(~heading)
    elif Field.BALANCE in columns and is_age(text[0].as_py()):
        owed, invoice = table[columns[Field.BALANCE]], ~first.filled()
        ages = [
            replace(
                owed.holding(np.full(len(table), np.nan), ~(invoice & to_mask(pc.equal(section, age)))),
                name=age,
            )
            for age in section.filter(invoice).unique().to_pylist()
        ]
        return replace(table, columns=(*table.columns, *ages)).take(~heading)
    return table

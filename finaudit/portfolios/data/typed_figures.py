"""A figure that someone typed, read as it would be in a file for the same column."""

import numpy as np

from finaudit.errors import UserError
from finaudit.portfolios.data.rows import Cell
from finaudit.readers.cells import Cells
from finaudit.readers.names import quoted
from finaudit.readers.values.currencies import currency_code, stated_currencies
from finaudit.readers.values.numbers import parse_number, scan
from scoring.statements.items import NO_AMOUNTS
from scoring.statements.units import stated_unit

_DOLLARS = ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "MXN")
_WIDEST_GAP = 100


def typed_figure(text: str, cell: Cell, before: float) -> float:
    """In the column's unit; NaN for blank. `before` is the value that it replaces."""
    if (number := parse_number(text)) is None:
        return float("nan")
    numbers, name = scan(Cells.from_values("", np.ones(1, int), [text]), "."), quoted(cell.name)
    item = cell.column.item if cell.column else ""
    if (
        numbers.percent is not None
        and not cell.is_percentage
        and (item or not cell.column or abs(before) > 1)
    ):
        raise UserError(f"{name} holds no percentages. Write the number itself.")
    currency = next(iter(stated_currencies([cell.name])), cell.schema.currency)
    for sign in numbers.currencies:
        code = currency if sign == "$" and currency in _DOLLARS else currency_code(sign)
        if cell.is_percentage or (currency and code and code != currency):
            held = "holds percentages" if cell.is_percentage else f"is in {currency}"
            raise UserError(f"{name} {held}, and {quoted(text)} is in {code or sign}. Nothing is converted.")
    if numbers.scaled is None:
        return number
    if unit := stated_unit(cell.name) or (cell.schema.unit if item and item not in NO_AMOUNTS else None):
        return number / unit
    if (cell.schema.unit or 1) > 1 or abs(number) > _WIDEST_GAP * abs(before) > 0:
        raise UserError(
            f"The unit of {name} is not known. Write {quoted(text)} in full, as the column has it."
        )
    return number

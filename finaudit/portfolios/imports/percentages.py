"""Keep 12.5 and 12.5%, which differ a hundredfold, from meeting in one column."""

import numpy as np

from finaudit.errors import UserError
from finaudit.portfolios.data.rows import cells_of, load_rows
from finaudit.portfolios.imports.column_matching import MatchedFile
from finaudit.portfolios.models import Portfolio
from finaudit.readers.names import quoted

_COMPARED_ROWS = 1000
_LEAST_FACTOR = 20


def check_percentages(portfolio: Portfolio, file: MatchedFile) -> None:
    """Refuse a column with per-cent signs on one side only, file or store, unless the other has fractions."""
    doubtful = [
        cell
        for cell in cells_of(portfolio.schema)
        if cell.is_figure and file.has(cell) and cell.is_percentage != (cell.name in file.percentages)
    ]
    # Fractions are what a program sends with every call, and need no look at the stored rows.
    doubtful = [c for c in doubtful if not c.is_percentage or _typical(file.numbers[c.index]) > 1]
    if not doubtful:
        return
    latest = portfolio.observations.published(portfolio.version).order_by("-added_in")[:_COMPARED_ROWS]
    rows = load_rows(latest, portfolio.schema)
    for cell in doubtful:
        stored, given = _typical(cell.of(rows)), _typical(file.numbers[cell.index])
        signed, plain = (stored, given) if cell.is_percentage else (given, stored)
        if plain > 1 and plain > _LEAST_FACTOR * signed:
            share, name = f"{100 * signed:,.4g}%", quoted(cell.name)
            raise UserError(
                f"{name} is stored as percentages, such as {share}, but the file's {plain:,.4g} has no "
                f"per-cent sign and would count as {100 * plain:,.0f}%. Add the sign to its cells."
                if cell.is_percentage
                else f"{name} is stored as plain numbers, such as {plain:,.4g}, but the file's {share} would "
                f"count as {signed:.4g}. Write its cells without the per-cent sign."
            )


def _typical(values: np.ndarray) -> float:
    """The median size of those that are neither blank nor zero. NaN without any."""
    sizes = np.abs(values[np.abs(values) > 0])
    return float(np.quantile(sizes, 0.5, method="lower")) if len(sizes) else np.nan

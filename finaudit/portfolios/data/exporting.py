"""A portfolio's figures as a table that imports again."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from finaudit.bulk import BATCH_ROWS, chunks
from finaudit.portfolios.data.rows import Cell, ObservationRows, cells_of
from finaudit.portfolios.data.schema import UNITS, ColumnKind
from finaudit.portfolios.imports.merging import stored_rows
from finaudit.portfolios.models import Portfolio
from finaudit.readers.values.periods import parse_period
from finaudit.spreadsheets import Sheet


def figures_sheet(portfolio: Portfolio) -> Sheet:
    """Every observation of the published version, read a batch at a time."""
    schema, version = portfolio.schema, portfolio.version
    cells = sorted(cells_of(schema), key=lambda cell: cell.column is None)
    # A label such as 2024 says it all only where years end in December.
    periods = portfolio.observations.published(version).values_list(
        "period_label", "period_end", "period_months"
    )
    plain = not schema.period_name or all(
        (period := parse_period(label)) and (period.end, period.months or 0) == (end, months)
        for label, end, months in periods.distinct()
    )
    period_header = (
        ([schema.period_name] if plain else [schema.period_name, "period_months"])
        if schema.period_name
        else []
    )
    taken = {cell.name.lower() for cell in cells}
    amounts = {"unit": UNITS.get(schema.unit or 0), "currency": schema.currency}
    amounts = {name: value for name, value in amounts.items() if value and name not in taken}

    def lines() -> Iterator[tuple[Any, ...]]:
        entities = portfolio.entities.published(version).order_by("pk").values_list("pk", "key")
        size = max(1, BATCH_ROWS * portfolio.entity_count // max(1, portfolio.observation_count))
        for keys in map(dict, chunks(list(entities), size)):
            rows = stored_rows(portfolio, list(keys), schema, version).in_order()
            period = [rows.labels] if plain else [rows.ends, rows.months]
            yield from zip(
                [keys[pk] for pk in rows.entity_ids.tolist()],
                *(values.tolist() for values in period[: len(period_header)]),
                *(_written(cell, rows) for cell in cells),
                *([value] * len(rows) for value in amounts.values()),
                strict=True,
            )

    header = [schema.key_name, *period_header, *(cell.name for cell in cells), *amounts]
    return Sheet("Figures", header, lines(), {cell.name: "0.00%" for cell in cells if cell.is_percentage})


def _written(cell: Cell, rows: ObservationRows) -> list[Any]:
    if cell.choices:
        return list(map(cell.show, cell.of(rows).tolist()))
    if cell.column and cell.column.kind != ColumnKind.FIGURE:
        return rows.typed(cell.column).tolist()
    values = cell.of(rows)
    cells = values.astype(object)
    whole = (np.abs(values) < 1e15) & (values == np.floor(values))
    cells[whole], cells[np.isnan(values)] = values[whole].astype(np.int64), None
    return cells.tolist()

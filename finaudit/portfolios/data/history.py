"""One entity's figures by period, and how they came to be what they are."""

from dataclasses import dataclass, replace
from datetime import date

from finaudit.portfolios.data.rows import PACKED, Cell, ObservationRows, cells_of, unpack
from finaudit.portfolios.data.schema import Schema
from finaudit.portfolios.models import Entity, Version
from scoring.statements.items import ITEMS

MAX_CHANGES = 100


@dataclass(frozen=True)
class HistoryChange:
    version: Version
    period: str
    column: str
    before: str
    after: str


@dataclass(frozen=True)
class Value:
    """`shown` is rounded for reading, and `exact` is not."""

    period_end: date | None
    shown: str
    exact: str
    changed: bool


@dataclass(frozen=True)
class HistoryLine:
    name: str
    note: str
    values: list[Value]


def changes_of(entity: Entity) -> list[HistoryChange]:
    """The latest changes to values that had been stored, newest first."""
    portfolio = entity.portfolio
    published = entity.observations.filter(added_in__lte=portfolio.version)
    replaced = published.filter(replaced_in__lte=portfolio.version).order_by("-replaced_in")[:MAX_CHANGES]
    older = list(replaced.values_list("added_in", "replaced_in", *PACKED))
    successors = published.filter(added_in__in={row[1] for row in older}).values_list("added_in", *PACKED)
    newer = {(row[0], row[3]): row[1:] for row in successors}
    found = portfolio.versions.filter(number__in={number for row in older for number in row[:2]})
    versions = {version.number: version for version in found.select_related("author")}
    # Spelt alike throughout, or a column that came to be percentages would seem to have changed.
    schemas = {
        number: replace(portfolio.schema_of(version), percentages=portfolio.schema.percentages)
        for number, version in versions.items()
    }

    def shown(packed: tuple, number: int) -> dict[str, str]:
        rows = unpack([packed], schemas[number])
        return {cell.name: cell.show(cell.of(rows)[0]) for cell in cells_of(schemas[number])}

    changes = []
    for added_in, replaced_in, *old in older:
        _, _, end, _, label, *_ = old
        if new := newer.get((replaced_in, end)):
            before, after = shown(tuple(old), added_in), shown(new, replaced_in)
            changes += [
                HistoryChange(versions[replaced_in], label, name, before[name], after.get(name, ""))
                for name in before
                if before[name] != after.get(name, "")
            ]
        else:
            changes.append(HistoryChange(versions[replaced_in], label, "All figures", "stored", "removed"))
        if len(changes) >= MAX_CHANGES:
            break
    return changes[:MAX_CHANGES]


def lines_of(rows: ObservationRows, schema: Schema, changes: list[HistoryChange]) -> list[HistoryLine]:
    """A line per column, with a value per row."""
    changed = {(change.column, change.period) for change in changes if change.before}
    periods = list(zip(rows.ends.tolist(), rows.labels, strict=True))
    return [
        HistoryLine(
            cell.name,
            _note(cell),
            [
                Value(end, shown, cell.show(value), (cell.name, label) in changed)
                for (end, label), value, shown in zip(
                    periods, cell.of(rows), _rounded(cell, rows), strict=True
                )
            ],
        )
        for cell in sorted(cells_of(schema), key=lambda cell: bool(cell.column and cell.column.is_text))
    ]


def _note(cell: Cell) -> str:
    if not cell.column:
        return "Outcome" if cell.name == cell.schema.outcome_name else "Loss"
    if not cell.column.included:
        return "Left out of the analysis"
    label = ITEMS[cell.column.item].label if cell.column.item else ""
    return "" if label.lower() == cell.name.lower() else label


def _rounded(cell: Cell, rows: ObservationRows) -> list[str]:
    """With the same decimals along the line, so that its digits stand in columns."""
    values = cell.of(rows).tolist()
    if cell.choices or (cell.column and not cell.is_figure):
        return list(map(cell.show, values))
    sign = "%" * cell.is_percentage
    values = [100 * value for value in values] if sign else values
    known = [value for value in values if value == value]
    most = 2 if sign or max(map(abs, known), default=0) >= 100 else 4
    decimals = next((d for d in range(most) if all(round(v, d) == round(v, most) for v in known)), most)
    return [f"{value:,.{decimals}f}{sign}".replace("-", "−") if value == value else "" for value in values]

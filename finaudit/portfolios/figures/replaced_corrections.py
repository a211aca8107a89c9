"""The values that someone corrected by hand, and that a file would replace."""

from collections.abc import Iterator

from finaudit.portfolios.data.corrections import CORRECTED
from finaudit.portfolios.data.history import changes_of
from finaudit.portfolios.data.rows import ObservationRows, cells_of
from finaudit.portfolios.data.schema import Schema
from finaudit.portfolios.imports.changes import ReplacedCorrection
from finaudit.portfolios.models import Portfolio


def corrected_entities(portfolio: Portfolio) -> set[int]:
    numbers = portfolio.versions.filter(summary__startswith=CORRECTED).values("number")
    return set(portfolio.observations.filter(added_in__in=numbers).values_list("entity", flat=True))


def replaced_corrections(
    portfolio: Portfolio, entities: set[int], old: ObservationRows, new: ObservationRows, schema: Schema
) -> Iterator[ReplacedCorrection]:
    """`old` are the stored rows that `new` replace, and `entities` those with any correction."""
    if not (touched := entities.intersection(old.entity_ids.tolist())):
        return
    cells, successors = {cell.name: cell for cell in cells_of(schema)}, new.find(old)
    for entity in portfolio.entities.filter(pk__in=touched).order_by("key"):
        rows = {old.labels[row]: row for row in (old.entity_ids == entity.pk).nonzero()[0]}
        latest = {(change.period, change.column): change for change in reversed(changes_of(entity))}
        for (period, column), change in latest.items():
            if change.version.summary.startswith(CORRECTED) and period in rows and column in cells:
                cell, version = cells[column], change.version
                before, after = (
                    cell.show(cell.of(old)[rows[period]]),
                    cell.show(cell.of(new)[successors[rows[period]]]),
                )
                if before != after:
                    reason = version.summary.removeprefix(CORRECTED)
                    yield ReplacedCorrection(
                        entity.key, period, column, before, after, str(version.author), reason
                    )

"""A portfolio's remembered mapping: what its earlier imports and its column settings say."""

from dataclasses import replace
from typing import TYPE_CHECKING

from finaudit.portfolios.models import Import, Portfolio
from finaudit.readers.filings.wording import LATER_REVISED
from finaudit.readers.names import fold
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, Layout, MappedColumn

if TYPE_CHECKING:
    from finaudit.readers.table import Table

RECENT_IMPORTS = 10


def propose_for(portfolio: Portfolio, table: "Table", layout: Layout | None = None) -> ColumnMapping:
    from finaudit.readers.observations.proposal import propose

    remembered, schema = remembered_mapping(portfolio), portfolio.schema
    if remembered and not {fold(c.name) for c in remembered.having(ColumnRole.KEY)} & set(
        map(fold, table.names)
    ):
        # Without the usual key, the names may be what tells this file's entities apart.
        remembered = replace(
            remembered, columns=tuple(c for c in remembered.columns if c.role != ColumnRole.NAME)
        )
    mapping = propose(table, remembered, layout=layout)
    return replace(
        mapping, unit=mapping.unit or schema.unit, currency=mapping.currency or schema.currency or None
    )


def remembered_mapping(portfolio: Portfolio) -> ColumnMapping | None:
    mappings = [mapping for _, mapping in _recent(portfolio, portfolio.version)]
    if not mappings:
        return None
    schema = portfolio.schema
    columns = {fold(column.name): column for mapping in reversed(mappings) for column in mapping.columns}
    stored = [(column.name, ColumnRole(column.kind.value), column.item or None) for column in schema.columns]
    stored += [(schema.outcome_name, ColumnRole.OUTCOME, None), (schema.loss_name, ColumnRole.LOSS, None)]
    for name, role, item in stored:
        if name:
            columns[fold(name)] = replace(
                columns.get(fold(name), MappedColumn(name, role)), role=role, item=item
            )
    # The unit, the currency and the entity are each file's own: remembering them would hide a change.
    return replace(
        mappings[0],
        columns=tuple(columns.values()),
        industry=schema.industry or None,
        outcome_kind=schema.outcome_kind,
        unit=None,
        currency=None,
        entity=None,
    )


def left_out_columns(portfolio: Portfolio, version: int) -> list[tuple[Import, MappedColumn]]:
    """Columns that recent files had and that version lacks, each with the latest import that had it."""
    schema = portfolio.schema_at(version)
    seen = {fold(name) for name in (schema.outcome_name, schema.loss_name, *(c.name for c in schema.columns))}
    seen.add(fold(LATER_REVISED))  # As an input, it would tell a model the future.
    found = []
    for upload, mapping in _recent(portfolio, version):
        for column in mapping.having(ColumnRole.LEFT_OUT):
            if upload.file and fold(column.name) not in seen:
                seen.add(fold(column.name))
                found.append((upload, column))
    return found


def _recent(portfolio: Portfolio, version: int) -> list[tuple[Import, ColumnMapping]]:
    applied = portfolio.imports.filter(
        state=Import.State.APPLIED, version__lte=version, figures_mapping__isnull=False
    )
    latest = applied.defer("report", "options").order_by("-version")[:RECENT_IMPORTS]
    return [(upload, ColumnMapping.from_json(upload.figures_mapping or {})) for upload in latest]

"""Change how a portfolio's stored columns are analysed."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.schema import UNITS, ColumnKind, Schema
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.models import Portfolio, Role
from finaudit.readers.names import quoted
from finaudit.trail.services import record
from scoring.statements.items import ITEMS


@transaction.atomic
def change_columns(
    *,
    user: User,
    portfolio: Portfolio,
    columns: Mapping[str, Mapping[str, Any]],
    seen: int | None = None,
    **settings: Any,
) -> bool:
    """Change columns' `item`, `included` and `as_category`, and the `unit`, `currency` and `industry`.

    No stored value changes. `seen` is the version that the user was looking at. False if nothing differs.
    """
    require_role(user, portfolio, Role.AUDITOR)
    with writing(portfolio) as draft:
        old = portfolio.schema
        if seen and portfolio.schema_at(min(seen, portfolio.version)).model_inputs != old.model_inputs:
            raise Conflict("Someone changed the columns while you were editing. Reload the page to see them.")
        if unknown := set(columns) - {column.name for column in old.columns}:
            raise UserError(f"The portfolio has no column {quoted(min(unknown))}.")
        new = replace(
            old, columns=tuple(replace(c, **columns.get(c.name, {})) for c in old.columns), **settings
        )
        if new == old:
            return False
        _check_columns(new)
        draft.publish(user=user, schema=new, summary="Changed the column settings")
    changed = [i for i, column in enumerate(old.columns) if column != new.columns[i]]
    before, after = (
        {name: getattr(schema, name) for name in settings if getattr(old, name) != getattr(new, name)}
        | {"columns": [asdict(schema.columns[i]) for i in changed]}
        for schema in (old, new)
    )
    record(user=user, action="columns.changed", portfolio=portfolio, before=before, after=after)
    return True


def _check_columns(schema: Schema) -> None:
    holders: dict[str, str] = {}
    for column in schema.columns:
        if column.kind != ColumnKind.FIGURE and (column.item or column.as_category):
            raise UserError(f"{quoted(column.name)} does not hold figures.")
        if column.item and column.item not in ITEMS:
            raise UserError(f"There is no line item {quoted(column.item)}.")
        if column.item and (first := holders.setdefault(column.item, column.name)) != column.name:
            label = ITEMS[column.item].label
            raise UserError(f"{quoted(first)} and {quoted(column.name)} cannot both be “{label}”.")
    if not any(column.is_input for column in schema.columns):
        raise UserError("At least one column must stay in the analysis.")
    if schema.unit is not None and schema.unit not in UNITS:
        raise UserError(f"The unit must be one of: {', '.join(UNITS.values())}.")
    industry = schema.column(schema.industry)
    if schema.industry and not (industry and (industry.kind == ColumnKind.CATEGORY or industry.as_category)):
        raise UserError("The industry must be a column with the role Category.")

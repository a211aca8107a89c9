"""How a program's rows or file are read: as the portfolio remembers, unless the program says otherwise."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from finaudit.portfolios.imports.remembered_mapping import remembered_mapping
from finaudit.portfolios.models import Portfolio
from finaudit.readers.names import fold
from finaudit.readers.observations.mapping import (
    SINGLE_ROLES,
    ColumnMapping,
    ColumnRole,
    Layout,
    MappedColumn,
)
from finaudit.readers.questions import Answers
from scoring.errors import DataError

if TYPE_CHECKING:
    from finaudit.readers.table import Table

NAMED_ROLES = (ColumnRole.KEY, ColumnRole.NAME, ColumnRole.PERIOD, ColumnRole.OUTCOME, ColumnRole.LOSS)


def mapping_for(
    portfolio: Portfolio, table: "Table", choices: dict[str, Any], layout: Layout | None, answers: Answers
) -> ColumnMapping:
    """`choices` name the `NAMED_ROLES`' columns, describe `columns`, and set other fields of the mapping."""
    from finaudit.readers.observations.proposal import guess, review
    from scoring.statements.items import ITEMS, recognise

    settings = dict(choices)
    columns = [{"name": settings.pop(role), "role": role} for role in NAMED_ROLES if role in settings]
    columns += settings.pop("columns", [])
    items = {name: item for item, name in recognise([column["name"] for column in columns]).items()}
    named = [
        MappedColumn(
            c["name"],
            ColumnRole(c["role"]),
            "As the caller chose.",
            item=items.get(c["name"]) if c["role"] == ColumnRole.FIGURE else None,
        )
        for c in columns
        if "role" in c
    ]
    old, taken = remembered_mapping(portfolio) or ColumnMapping(), {c.role for c in named} & {*SINGLE_ROLES}
    kept = [
        c for c in old.columns if c.role not in taken and fold(c.name) not in {fold(n.name) for n in named}
    ]
    _, mapping = guess(table, replace(old, columns=(*kept, *named)), layout)
    for column in columns:
        if column.get("item") and column["item"] not in ITEMS:
            raise DataError(f"There is no line item “{column['item']}”.")
        changes = {name: value for name, value in column.items() if name not in ("name", "role")}
        mapping = mapping.change(column["name"], **changes)  # which also refuses a column that is not there
    schema = portfolio.schema
    amounts = {"unit": mapping.unit or schema.unit, "currency": mapping.currency or schema.currency or None}
    if "yes_words" in settings:
        settings["no_words"] = ()
    mapping = ColumnMapping.from_json(mapping.to_json() | amounts | settings)
    for setting, values in answers.items():
        mapping = mapping.answer(setting, values)
    return review(table, mapping)

"""How a caller's rows or file are read: as the portfolio remembers, unless the caller says otherwise."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rest_framework import serializers as s

from finaudit.api.shapes import choice, takes, text, whole
from finaudit.portfolios.data.schema import UNITS
from finaudit.portfolios.imports.remembered_mapping import remembered_mapping
from finaudit.portfolios.models import Portfolio
from finaudit.readers.names import fold
from finaudit.readers.observations.mapping import (
    DATE_ORDERS,
    SINGLE_ROLES,
    Column,
    ColumnMapping,
    Layout,
    OutcomeKind,
    Role,
)

if TYPE_CHECKING:
    from finaudit.readers.table import Table

_NAMED_ROLES = (Role.KEY, Role.NAME, Role.PERIOD, Role.OUTCOME, Role.LOSS)
_ColumnChoice = takes(
    "ColumnChoice",
    name=s.CharField(),
    role=choice(Role),
    item=text(help_text="The standard line item that a figure holds, such as `total_assets`."),
    blank_is_zero=s.BooleanField(required=False),
)


def reading_fields() -> dict[str, s.Field]:
    named = {
        role.value: s.CharField(required=False, help_text=f"The column that holds the {role}.")
        for role in _NAMED_ROLES
    }
    return {
        **named,
        "columns": _ColumnChoice(many=True, required=False),
        "outcome_kind": choice(OutcomeKind),
        "yes_words": s.ListField(child=s.CharField(), required=False, help_text="Outcomes that mean yes."),
        "decimal": choice(".,", help_text="The decimal mark of numbers that come as text."),
        "date_order": choice(DATE_ORDERS),
        "period_months": whole(required=False, max_value=24, help_text="Of periods given as dates."),
        "year_end": whole(required=False, min_value=1, max_value=12),
        "unit": s.ChoiceField([int(unit) for unit in UNITS], required=False),
        "currency": s.RegexField(r"^[A-Z]{3}$", required=False),
    }


def mapping_for(
    portfolio: Portfolio, table: "Table", choices: dict[str, Any], layout: Layout | None = None
) -> ColumnMapping:
    """`choices` are the values of `reading_fields`, and perhaps `entity`."""
    from finaudit.readers.observations.proposal import guess, review
    from scoring.statements.items import ITEMS, recognise

    settings = dict(choices)
    columns = [{"name": settings.pop(role), "role": role} for role in _NAMED_ROLES if role in settings]
    columns += settings.pop("columns", [])
    items = {name: item for item, name in recognise([column["name"] for column in columns]).items()}
    named = [
        Column(
            c["name"],
            Role(c["role"]),
            "As the caller chose.",
            item=items.get(c["name"]) if c["role"] == Role.FIGURE else None,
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
            raise s.ValidationError({"columns": [f"There is no line item “{column['item']}”."]})
        changes = {name: value for name, value in column.items() if name not in ("name", "role")}
        mapping = mapping.change(column["name"], **changes)  # which also refuses a column that is not there
    schema = portfolio.schema
    amounts = {"unit": mapping.unit or schema.unit, "currency": mapping.currency or schema.currency or None}
    if "yes_words" in settings:
        settings["no_words"] = ()
    return review(table, ColumnMapping.from_json(mapping.to_json() | amounts | settings))

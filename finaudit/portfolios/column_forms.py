"""A portfolio's column settings, and what an import's preview shares with them.

There may be 2,000 columns, so they are paged, and their selects are plain markup and not Django's widgets.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from finaudit.errors import UserError
from finaudit.portfolios.data.schema import UNITS, ColumnKind, Schema
from finaudit.readers.observations.mapping import (
    ColumnRole,
)
from scoring.statements.items import ITEMS

Choices = tuple[tuple[str, str], ...]

ROLES: Choices = tuple((role.value, role.label) for role in ColumnRole)
LINE_ITEMS: Choices = (("", "None"), *sorted(((i.name, i.label) for i in ITEMS.values()), key=lambda c: c[1]))
LINES_ON_A_PAGE = 100


@lru_cache(maxsize=256)
def options(choices: Choices, selected: str) -> SafeString:
    marked = ((value, " selected" if value == selected else "", label) for value, label in choices)
    return format_html_join("", '<option value="{}"{}>{}</option>', marked)


def line_item(item: str) -> SafeString:
    """Only its own option. `imports.js` adds the others from `portfolios/_options.html`."""
    return options(tuple(choice for choice in LINE_ITEMS if choice[0] == item), item)


def chosen(data: QueryDict, name: str, choices: Choices, default: str) -> str:
    if (value := data.get(name, default)) not in dict(choices):
        raise UserError("The form has a choice that is not on offer. Reload the page and try again.")
    return value


class AmountsForm(forms.Form):
    unit = forms.TypedChoiceField(
        label="Amounts are in",
        choices=[("", "Not known"), *((unit, name.capitalize()) for unit, name in UNITS.items())],
        coerce=float,
        empty_value=None,
        required=False,
    )
    currency = forms.RegexField(
        r"^[A-Za-z]{3}\Z",
        strip=True,
        required=False,
        widget=forms.TextInput({"placeholder": "Such as EUR", "maxlength": 3}),
        error_messages={"invalid": "Use the three-letter code, such as USD or EUR."},
    )
    industry = forms.ChoiceField(label="Industry column", required=False)

    def offer_industries(self, names: list[str]) -> None:
        self.fields["industry"].choices = [("", "None"), *zip(names, names, strict=True)]  # type: ignore[attr-defined]

    def clean_currency(self) -> str:
        return self.cleaned_data["currency"].upper()


class ColumnsForm(AmountsForm):
    seen = forms.IntegerField(min_value=0, widget=forms.HiddenInput)

    def __init__(self, schema: Schema, version: int, data: QueryDict | None = None) -> None:
        super().__init__(data, initial=vars(schema) | {"seen": version})
        self.columns = [
            column for column in schema.columns if column.kind not in (ColumnKind.NAME, ColumnKind.EMAIL)
        ]
        self.offer_industries([column.name for column in self.columns])
        self.changes: dict[str, dict[str, Any]] = {}
        for i, column in enumerate(self.columns):
            if data and f"role-{i}" in data:
                role = chosen(data, f"role-{i}", self._roles(column.kind), "")
                item = chosen(data, f"item-{i}", LINE_ITEMS, "")
                codes = column.kind == ColumnKind.FIGURE and role == ColumnRole.CATEGORY
                change: dict[str, Any] = {
                    "included": role != ColumnRole.LEFT_OUT,
                    "as_category": codes,
                    "item": "" if codes else item,
                }
                self.changes[column.name], self.columns[i] = change, replace(column, **change)

    @staticmethod
    def _roles(kind: ColumnKind) -> Choices:
        allowed = {
            kind.value,
            ColumnRole.LEFT_OUT,
            *([ColumnRole.CATEGORY] if kind == ColumnKind.FIGURE else []),
        }
        return tuple(choice for choice in ROLES if choice[0] in allowed)

    def lines(self) -> Iterator[tuple[int, Any, SafeString, SafeString | None]]:
        for place, column in enumerate(self.columns):
            role = (
                ColumnRole.LEFT_OUT
                if not column.included
                else ColumnRole.CATEGORY
                if column.as_category
                else column.kind
            )
            items = line_item(column.item) if column.kind == ColumnKind.FIGURE else None
            yield place, column, options(self._roles(column.kind), role), items

"""The forms with a line per column: an import's preview, and a portfolio's column settings.

A file may have 2,000 columns, so their selects are plain cached markup and not Django's widgets.
"""

import calendar
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from finaudit.errors import UserError
from finaudit.portfolios.data.schema import UNITS, Kind, Schema
from finaudit.readers.observations.mapping import (
    DATE_ORDERS,
    Column,
    ColumnMapping,
    Layout,
    OutcomeKind,
    Role,
)
from scoring.statements.items import ITEMS

Choices = tuple[tuple[str, str], ...]

ROLES: Choices = tuple((role.value, role.label) for role in Role)
LINE_ITEMS: Choices = (("", "None"), *sorted(((i.name, i.label) for i in ITEMS.values()), key=lambda c: c[1]))
LAYOUTS: Choices = (
    (Layout.OBSERVATIONS, "One row per entity and period"),
    (Layout.LINE_ITEMS, "One row per line item"),
    (Layout.STATEMENT, "Line items down, periods across"),
)


@lru_cache(maxsize=256)
def options(choices: Choices, selected: str) -> SafeString:
    marked = ((value, " selected" if value == selected else "", label) for value, label in choices)
    return format_html_join("", '<option value="{}"{}>{}</option>', marked)


def _chosen(data: QueryDict, name: str, choices: Choices, default: str) -> str:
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


class KeysField(forms.CharField):
    widget = forms.Textarea({"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, super().clean(value).splitlines())))


class PreviewForm(AmountsForm):
    entity = forms.CharField(
        label="Entity that the file is about",
        max_length=200,
        required=False,
        help_text="Its key in this portfolio. Use the same one in each of its files.",
    )
    outcome_kind = forms.TypedChoiceField(
        label="The outcome is",
        choices=list(zip(OutcomeKind, ("Yes or no", "One of several classes", "A number"), strict=True)),
        coerce=OutcomeKind,
        required=False,
    )
    year_end = forms.TypedChoiceField(
        label="Years end in", choices=list(enumerate(calendar.month_name))[1:], coerce=int, required=False
    )
    decimal = forms.ChoiceField(
        label="Decimal mark",
        choices=[("", "As the file shows"), (".", "Point: 1,234.50"), (",", "Comma: 1.234,50")],
        required=False,
    )
    date_order = forms.ChoiceField(
        label="Dates",
        choices=[("", "As the file shows"), *DATE_ORDERS.items()],
        required=False,
    )
    excluded = KeysField(label="Keys to set aside", required=False, help_text="One on each line.")
    included = KeysField(
        label="Keys that only look like totals", required=False, help_text="One on each line."
    )

    def __init__(self, mapping: ColumnMapping, data: QueryDict | None = None) -> None:
        super().__init__(data, initial=vars(mapping))
        self.mapping = mapping
        self.offer_industries([column.name for column in mapping.columns])
        if data is not None:
            self.mapping = replace(mapping, columns=tuple(self._columns(data)))

    def _columns(self, data: QueryDict) -> Iterator[Column]:
        for i, column in enumerate(self.mapping.columns):
            role = Role(_chosen(data, f"role-{i}", ROLES, column.role))
            item = _chosen(data, f"item-{i}", LINE_ITEMS, column.item or "") if role == Role.FIGURE else ""
            zero = f"zero-{i}" in data if f"role-{i}" in data else column.blank_is_zero
            reason = column.reason if role == column.role else "You chose this role."
            yield replace(column, role=role, item=item or None, blank_is_zero=zero, reason=reason)

    def lines(self) -> list[tuple[Column, SafeString, SafeString]]:
        return [(c, options(ROLES, c.role), options(LINE_ITEMS, c.item or "")) for c in self.mapping.columns]

    def corrected(self) -> ColumnMapping:
        """The mapping with every correction and answer. What the form did not send stays as it was."""
        given = {name: value for name, value in self.cleaned_data.items() if name in self.data}
        blank = ColumnMapping()
        mapping = replace(
            self.mapping, **{name: value or getattr(blank, name) for name, value in given.items()}
        )
        for question in mapping.questions:
            answers = self.data.getlist(f"answer-{question.setting}")  # type: ignore[attr-defined]
            mapping = mapping.answer(question.setting, [a for a in answers if a in dict(question.choices)])
        if mapping.industry and mapping.column(mapping.industry).role == Role.FIGURE:
            return mapping.change(mapping.industry, role=Role.CATEGORY, item=None)
        return mapping


class ColumnsForm(AmountsForm):
    seen = forms.IntegerField(min_value=0, widget=forms.HiddenInput)

    def __init__(self, schema: Schema, version: int, data: QueryDict | None = None) -> None:
        super().__init__(data, initial=vars(schema) | {"seen": version})
        self.columns = [column for column in schema.columns if column.kind not in (Kind.NAME, Kind.EMAIL)]
        self.offer_industries([column.name for column in self.columns])
        self.changes: dict[str, dict[str, Any]] = {}
        for i, column in enumerate(self.columns):
            if data and f"role-{i}" in data:
                role = _chosen(data, f"role-{i}", self._roles(column.kind), "")
                item = _chosen(data, f"item-{i}", LINE_ITEMS, "")
                codes = column.kind == Kind.FIGURE and role == Role.CATEGORY
                change: dict[str, Any] = {
                    "included": role != Role.LEFT_OUT,
                    "as_category": codes,
                    "item": "" if codes else item,
                }
                self.changes[column.name], self.columns[i] = change, replace(column, **change)

    @staticmethod
    def _roles(kind: Kind) -> Choices:
        allowed = {kind.value, Role.LEFT_OUT, *([Role.CATEGORY] if kind == Kind.FIGURE else [])}
        return tuple(choice for choice in ROLES if choice[0] in allowed)

    def lines(self) -> Iterator[tuple[Any, SafeString, SafeString | None]]:
        for column in self.columns:
            role = (
                Role.LEFT_OUT if not column.included else Role.CATEGORY if column.as_category else column.kind
            )
            items = options(LINE_ITEMS, column.item) if column.kind == Kind.FIGURE else None
            yield column, options(self._roles(column.kind), role), items

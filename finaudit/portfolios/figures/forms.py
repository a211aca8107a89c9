"""The corrections in the preview of figures."""

import calendar
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.safestring import SafeString

from finaudit.portfolios.column_forms import (
    LINE_ITEMS,
    ROLES,
    AmountsForm,
    chosen,
    line_item,
    options,
)
from finaudit.portfolios.imports.forms import PreviewForm
from finaudit.portfolios.models import Import
from finaudit.portfolios.ranking_questions import FOR_THE_RANKING, exposure_field, known_after_field
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, Layout, MappedColumn, OutcomeKind

LAYOUTS = (
    (Layout.OBSERVATIONS.value, "One row per entity and period"),
    (Layout.LINE_ITEMS.value, "One row per line item"),
    (Layout.STATEMENT.value, "Line items down, periods across"),
)


class KeysField(forms.CharField):
    widget = forms.Textarea({"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, super().clean(value).splitlines())))


class FiguresForm(AmountsForm, PreviewForm):
    layout = forms.ChoiceField(choices=LAYOUTS, required=False)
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
    excluded = KeysField(label="Keys to set aside", required=False, help_text="One on each line.")
    included = KeysField(
        label="Keys that only look like totals", required=False, help_text="One on each line."
    )

    line_items = LINE_ITEMS
    field_order = ["sheet", "layout", "entity", "unit", "currency", "outcome_kind"]

    def __init__(self, upload: Import, data: QueryDict | None = None, files: Any = None) -> None:
        super().__init__(upload, data, files)
        self.mapping = ColumnMapping.from_json(upload.options)
        self.initial = vars(self.mapping) | {"sheet": self.mapping.sheet} | upload.about
        figures = [column.name for column in self.mapping.having(ColumnRole.FIGURE)]
        self.fields["exposure"] = exposure_field(figures, "Not named here")
        if self.mapping.having(ColumnRole.PERIOD) and self.mapping.having(
            ColumnRole.OUTCOME, ColumnRole.LOSS
        ):
            self.fields["outcome_known_after"] = known_after_field()
        self.offer_industries([column.name for column in self.mapping.columns])
        self.FOLDED = (*self.FOLDED, "industry", "year_end", "excluded", "included")
        self.FOLDED += ("entity",) * bool(self.mapping.having(ColumnRole.KEY))
        self.FOLDED += ("outcome_kind",) * (not self.mapping.having(ColumnRole.OUTCOME))
        self.FOLDED += ("exposure",) * (not self.mapping.having(ColumnRole.LOSS))
        self.columns = self.mapping.columns if data is None else tuple(self._columns(data))

    def _columns(self, data: QueryDict) -> Iterator[MappedColumn]:
        for i, column in enumerate(self.mapping.columns):
            role = ColumnRole(chosen(data, f"role-{i}", ROLES, column.role))
            item = (
                chosen(data, f"item-{i}", LINE_ITEMS, column.item or "") if role == ColumnRole.FIGURE else ""
            )
            zero = f"zero-{i}" in data if f"role-{i}" in data else column.blank_is_zero
            reason = column.reason if role == column.role else "You chose this role."
            yield replace(column, role=role, item=item or None, blank_is_zero=zero, reason=reason)

    def lines(self) -> list[tuple[int, MappedColumn, SafeString, SafeString]]:
        return [(i, c, options(ROLES, c.role), line_item(c.item or "")) for i, c in enumerate(self.columns)]

    def about(self) -> dict[str, Any]:
        said = {name: self.cleaned_data.get(name) for name in FOR_THE_RANKING if name in self.data}
        return {name: value for name, value in (self.upload.about | said).items() if value not in (None, "")}

    def changes(self) -> dict[str, Any]:
        return {name: value for name, value in super().changes().items() if name not in FOR_THE_RANKING}

    def corrected(self, changes: dict[str, Any]) -> tuple[dict[str, Any] | None, dict[str, Any]]:
        for name in ("sheet", "layout"):  # Each has columns of its own.
            if changes.get(name):
                return None, {name: changes[name]}
        values = {name: value or getattr(ColumnMapping(), name) for name, value in changes.items()}
        mapping = replace(self.mapping, columns=self.columns, **values)
        if mapping.industry and mapping.column(mapping.industry).role == ColumnRole.FIGURE:
            mapping = mapping.change(mapping.industry, role=ColumnRole.CATEGORY, item=None)
        return None if mapping == self.mapping else mapping.to_json(), {}

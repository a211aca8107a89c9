"""The fields in which a caller says how its rows or file are to be read."""

from rest_framework import serializers as s

from finaudit.api.shapes import AnswersField, choice, takes, text, whole
from finaudit.portfolios.data.schema import UNITS
from finaudit.portfolios.figures.chosen_mapping import NAMED_ROLES
from finaudit.readers.observations.mapping import DATE_ORDERS, ColumnRole, OutcomeKind

_ColumnChoice = takes(
    "ColumnChoice",
    name=s.CharField(),
    role=choice(ColumnRole),
    item=text(help_text="The standard line item that a figure holds, such as `total_assets`."),
    blank_is_zero=s.BooleanField(required=False),
)


def reading_fields() -> dict[str, s.Field]:
    named = {
        role.value: s.CharField(required=False, help_text=f"The column that holds the {role}.")
        for role in NAMED_ROLES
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
        "answers": AnswersField(),
    }

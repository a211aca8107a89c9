"""The form that questions a ledger's lines."""

from typing import Any

from django import forms
from django.core.validators import DecimalValidator
from django.http import QueryDict

from finaudit.cases.forms import AmountField
from finaudit.errors import UserError
from finaudit.ledger.lines.answers import GROUPS
from finaudit.ledger.lines.query import NAMED, Query, Side
from finaudit.ledger.models import Run

LONGEST = 1_000


class _Size(AmountField):
    def __init__(self, label: str) -> None:
        super().__init__(label=label, min_value=0)
        self.validators[-1] = DecimalValidator(19, 4)
        self.error_messages["min_value"] = "Leave out the sign, and choose a side."


class QueryForm(forms.Form):
    """It hides what the ledger has no column for, unless that was asked."""

    find = forms.CharField(
        label="Search",
        required=False,
        max_length=LONGEST,
        widget=forms.SearchInput({"placeholder": "Any text", "data-key": "/"}),
    )
    date_from = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    date_to = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))
    amount_from = _Size(label="At least")
    amount_to = _Size(label="At most")
    side = forms.ChoiceField(required=False)
    digits = forms.IntegerField(required=False, min_value=1, max_value=99, widget=forms.HiddenInput)
    group = forms.ChoiceField(label="Total by", required=False, widget=forms.Select({"data-autosubmit": ""}))

    def __init__(self, run: Run, data: QueryDict) -> None:
        super().__init__(data)
        for name, label in NAMED.items():
            self.fields[name] = forms.CharField(label=label.capitalize(), required=False, max_length=LONGEST)
        sides = ("Debits", "Credits") if run.summary.totals.double_entry else ("Positive", "Negative")
        fields: dict[str, Any] = self.fields
        fields["side"].choices = [("", "Any"), *zip((Side.DEBITS, Side.CREDITS), sides, strict=True)]
        groups = [
            (name, label) for name, label in GROUPS.items() if run.has(name) or data.get("group") == name
        ]
        fields["group"].choices = [("", "No grouping"), *groups]
        for name, field in self.fields.items():
            if not (run.has(name.removesuffix("_from").removesuffix("_to")) or data.get(name)):
                field.widget = forms.HiddenInput()
        self.order_fields(["find", *NAMED])

    def query(self) -> Query:
        if not self.is_valid():
            name, errors = next(iter(self.errors.items()))
            raise UserError(f"{self[name].label}: {errors[0]}")
        return Query.of(self.cleaned_data)


class RuleForm(forms.Form):
    name = forms.CharField(max_length=80, help_text="Such as “Manual credits to revenue”.")
    for_firm = forms.BooleanField(
        label="For the whole firm",
        required=False,
        help_text="It then tests every client's ledgers, and everyone who opens one reads its name "
        "and filters. Otherwise it stays with this client and engagement.",
    )

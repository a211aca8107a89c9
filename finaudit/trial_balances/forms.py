"""The form for uploading a trial balance."""

from calendar import month_name
from typing import Any

from django import forms

from finaudit.portfolios.models import Portfolio
from finaudit.readers.observations.mapping import DATE_ORDERS

_AS_SHOWN = ("", "As the file shows")


class UploadForm(forms.Form):
    entity_key = forms.CharField(
        label="Company", max_length=200, help_text="Its key or its name. Anything else adds a company."
    )
    file = forms.FileField(
        label="Trial balance", help_text="A QuickBooks export, or accounts with their balances."
    )
    account_list = forms.FileField(
        label="Account list (optional)",
        required=False,
        help_text="With each account’s type, fewer need mapping.",
    )
    period_end = forms.DateField(
        label="Date of the balances",
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="Only if the file does not say.",
    )
    year_end = forms.TypedChoiceField(
        label="The financial year ends in",
        coerce=int,
        required=False,
        empty_value=None,
        choices=[("", "As before, or December"), *((n, month_name[n]) for n in range(1, 13))],
    )
    decimal = forms.ChoiceField(
        label="Decimal mark", required=False, choices=[_AS_SHOWN, (".", "Point"), (",", "Comma")]
    )
    date_order = forms.ChoiceField(label="Dates", required=False, choices=[_AS_SHOWN, *DATE_ORDERS.items()])

    def __init__(self, portfolio: Portfolio, *args: Any) -> None:
        super().__init__(*args)
        self.entities = portfolio.entities.published(portfolio.version)

    def clean_entity_key(self) -> str:
        text = self.cleaned_data["entity_key"]
        if self.entities.filter(key=text).exists():
            return text
        named = self.entities.filter(name__iexact=text)[:2]
        if len(named) > 1:
            raise forms.ValidationError("Several companies have this name. Give its key.")
        return named[0].key if named else text

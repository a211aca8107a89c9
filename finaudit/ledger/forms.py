"""The forms of ledgers."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from finaudit.accounts.models import User
from finaudit.cases.models import Engagement
from finaudit.ledger.models import Ledger
from finaudit.ledger.preview import Preview
from finaudit.portfolios.models import Entity, Portfolio
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.observations.mapping import DATE_ORDERS
from scoring.errors import DataError

SUGGESTED = 1000


def engagement_field(user: User, portfolio: Portfolio) -> forms.Field:
    open_ones = Engagement.objects.visible_to(user).unsealed().filter(portfolio=portfolio)
    return forms.ModelChoiceField(open_ones, empty_label=None)


class UploadForm(forms.Form):
    entity = forms.CharField(
        label="Entity",
        help_text="Whose ledger it is: its key or its whole name, as in the ranking.",
        widget=forms.TextInput({"list": "entities", "autocomplete": "off"}),
    )
    file = forms.FileField(
        label="Journal or payments",
        help_text="With debit and credit or a signed amount, or a QuickBooks journal or general ledger.",
    )
    trial_balance = forms.FileField(label="Trial balance (optional)", required=False)

    def __init__(self, user: User, portfolio: Portfolio, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.entities = portfolio.entities.published(portfolio.version)
        self.fields["engagement"] = engagement_field(user, portfolio)
        self.order_fields(["entity", "engagement"])

    def suggestions(self) -> list[tuple[str, str]]:
        return list(self.entities.order_by("key").values_list("key", "name")[:SUGGESTED])

    def clean_entity(self) -> Entity:
        text = self.cleaned_data["entity"]
        found = list(self.entities.filter(key=text)) or list(self.entities.filter(name__iexact=text)[:2])
        if len(found) != 1:
            raise ValidationError(
                "Several entities have this name. Give its key."
                if found
                else "No entity has this key or name. Correct it, and choose the file again."
            )
        return found[0]


class SetupForm(forms.Form):
    """How a ledger's file is read, and the settings of its tests."""

    decimal = forms.ChoiceField(
        label="Decimal mark",
        required=False,
        choices=[("", "As the file shows"), (".", "Point: 1,234.50"), (",", "Comma: 1.234,50")],
    )
    date_order = forms.ChoiceField(
        label="Dates",
        required=False,
        choices=[("", "As the file shows"), *DATE_ORDERS.items()],
    )
    trial_balance = forms.FileField(label="File (optional)", required=False)

    def __init__(self, ledger: Ledger, preview: Preview, data: Any, files: Any) -> None:
        from finaudit.ledger.analysis.catalogue import SETTINGS

        initial = ledger.mapping | preview.columns | ledger.settings | {"sheet": preview.sheet}
        super().__init__(data, files, initial=initial)
        self.fields["sheet"] = forms.ChoiceField(
            choices=[(name, name) for name in preview.sheets], required=False, widget=forms.HiddenInput
        )
        self.fields["trial_balance"].help_text = (
            ledger.trial_name and "Leave it empty to keep the present one."
        )
        columns = [("", "(none)"), *((name, name) for name in preview.names)]
        for field in Field:
            self.fields[field] = forms.ChoiceField(label=field.label, choices=columns, required=False)
        self.declared = SETTINGS
        for key, setting in SETTINGS.items():
            example, hint = setting.default, setting.hint
            if key == "materiality" and ledger.engagement.materiality:
                example, hint = f"{ledger.engagement.materiality:,}", "Without it, the engagement's is used."
            widget = forms.TextInput({"placeholder": example})
            self.fields[key] = forms.CharField(
                label=setting.label, help_text=hint, required=False, widget=widget
            )

    def clean(self) -> None:
        for key, setting in self.declared.items():
            try:
                setting.read({key: self.cleaned_data.get(key, "")})
            except DataError as error:
                self.add_error(key, str(error))

    def column_fields(self) -> Iterator[forms.BoundField]:
        return (self[name] for name in (*Field, "decimal", "date_order"))

    def setting_fields(self) -> Iterator[forms.BoundField]:
        return (self[key] for key in self.declared)

    @property
    def mapping(self) -> JournalMapping:
        data = self.cleaned_data
        sheet, decimal, date_order = (data[name] or None for name in ("sheet", "decimal", "date_order"))
        return JournalMapping({field.value: data[field] for field in Field}, sheet, decimal, date_order)

    @property
    def settings(self) -> dict[str, str]:
        return {key: self.cleaned_data[key] for key in self.declared}

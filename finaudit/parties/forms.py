"""The forms of a list: its import, a sample of it, and a misstatement."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from finaudit.books.sampling.plans import SamplingMethod
from finaudit.cases.forms import AmountField, prose
from finaudit.cases.models import Misstatement
from finaudit.ledger.forms import LedgerUpload
from finaudit.ledger.sample_forms import SamplePlanForm
from finaudit.parties.services import METHODS, ledgers_for
from finaudit.portfolios.imports.forms import AS_SHOWN, FieldsForm
from finaudit.portfolios.models import Import
from finaudit.readers.parties.fields import Field

ROLES = ("vendors", "customers")


class ListUpload(LedgerUpload):
    """It too is about one company, in an engagement."""


class SettingsForm(forms.Form):
    of = forms.ChoiceField(
        label="A list of", choices=[AS_SHOWN, *((role, role.capitalize()) for role in ROLES)], required=False
    )
    ledger = forms.TypedChoiceField(
        coerce=int, empty_value=None, required=False, help_text="For payments, and cash after the period end."
    )
    period_end = forms.DateField(
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="Of an aged list. Without it, the trial balance's.",
    )
    control = forms.CharField(
        label="Control account",
        max_length=200,
        required=False,
        help_text="Its number or name. Without it, the trade receivables or payables.",
    )

    def __init__(self, upload: Import, data: QueryDict | None) -> None:
        super().__init__(data, initial=upload.about.get("settings", {}))
        ledgers = list(ledgers_for(upload).values_list("pk", "name"))
        self.fields["ledger"].choices = ledgers or [("", "None yet")]  # type: ignore[attr-defined]

    @property
    def settings(self) -> dict[str, Any]:
        sent = {name: value for name, value in self.cleaned_data.items() if name in self.data}
        given = {name: value for name, value in {**self.initial, **sent}.items() if value}
        return given | ({"period_end": str(given["period_end"])} if "period_end" in given else {})


class ListPreview(FieldsForm):
    FIELDS = Field

    def __init__(self, upload: Import, data: QueryDict | None = None, files: Any = None) -> None:
        super().__init__(upload, data, files)
        self.against = SettingsForm(upload, data)

    def clean(self) -> None:
        if not self.against.is_valid():
            raise ValidationError("Correct what the list is held against, at the foot of the page.")

    def about(self) -> dict[str, Any]:
        return self.upload.about | {"settings": self.against.settings}


class BalanceSampleForm(SamplePlanForm):
    method = forms.ChoiceField(
        choices=[(m.value, m.label) for m in METHODS], initial=SamplingMethod.MONETARY_UNIT
    )
    field_order = ["name", "method"]


class MisstatementForm(forms.Form):
    description = prose("What is wrong", 2, 2_000)
    kind = forms.ChoiceField(choices=Misstatement.Kind.choices)
    amount = AmountField()

    def __init__(self, *args: Any, with_accounts: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["amount"].required = True
        for side in ("debit", "credit") if with_accounts else ():
            widget = forms.TextInput({"list": "accounts"})
            self.fields[side] = forms.CharField(label=f"To correct it, {side}", widget=widget)

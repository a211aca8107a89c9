"""The forms of ledgers, marks and samples."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from finaudit.accounts.models import User
from finaudit.cases.forms import AmountField
from finaudit.cases.models import Engagement
from finaudit.ledger.analysis.plans import LARGEST_SAMPLE, Method, Plan
from finaudit.ledger.models import Ledger, Sample, SampleItem
from finaudit.ledger.preview import Preview
from finaudit.ledger.services.samples import Showed, Side, figures_of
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


class SampleForm(forms.Form):
    name = forms.CharField(max_length=120, help_text="What is tested, such as “Payments: occurrence”.")
    tolerable = forms.FloatField(
        label="Tolerable error (%)",
        initial=5,
        min_value=0,
        max_value=99,
        help_text="The most that you could accept.",
    )
    expected = forms.FloatField(
        label="Expected error (%)",
        initial=0,
        min_value=0,
        max_value=99,
        help_text="What you expect to find. More needs a larger sample.",
    )
    tolerable_amount = AmountField(
        label="Or tolerable error as an amount",
        help_text="For a monetary-unit sample. It replaces both percentages.",
    )
    expected_amount = AmountField(label="And expected error as an amount")
    confidence = forms.FloatField(label="Confidence (%)", initial=95, min_value=50, max_value=99.9)
    top = forms.IntegerField(label="Items, if top by risk", initial=25, min_value=1, max_value=LARGEST_SAMPLE)
    seed = forms.IntegerField(
        label="Random seed",
        required=False,
        min_value=0,
        help_text="Leave it empty, unless you want to repeat an earlier draw.",
    )

    def __init__(self, user: User, portfolio: Portfolio, ledger: Ledger | None, *args: Any) -> None:
        super().__init__(*args)
        methods = [(m.value, m.label) for m in Method if not (ledger and m is Method.BY_PEER_GROUP)]
        self.fields["method"] = forms.ChoiceField(
            choices=methods, initial=Method.MONETARY_UNIT if ledger else Method.RANDOM
        )
        if ledger:
            sides = zip(
                Side, ("Debits, or positive amounts", "Credits, or negative amounts", "Both"), strict=True
            )
            self.fields["side"] = forms.ChoiceField(label="Lines", choices=list(sides))
            self.fields["account"] = forms.CharField(
                label="Only this account (optional)",
                required=False,
                help_text="In full, as the lines show it.",
            )
        else:
            figures = [("", "None: count errors only"), *((name, name) for name in figures_of(portfolio))]
            self.fields["engagement"] = engagement_field(user, portfolio)
            self.fields["figure"] = forms.ChoiceField(label="Book value", choices=figures, required=False)
        self.order_fields(["name", "engagement", "side", "account", "figure", "method"])

    def plan(self) -> Plan:
        data = self.cleaned_data
        seed = secrets.randbelow(10**9) if data["seed"] is None else data["seed"]
        rates = (data[name] / 100 for name in ("confidence", "tolerable", "expected"))
        return replace(
            Plan(Method(data["method"]), seed, *rates),
            top=data["top"],
            tolerable_amount=None if data["tolerable_amount"] is None else float(data["tolerable_amount"]),
            expected_amount=float(data["expected_amount"] or 0),
        )


class ItemForm(forms.Form):
    """One row of a sample's page."""

    result = forms.ChoiceField(
        required=False, choices=[("", "Not examined"), ("correct", "Correct"), ("misstated", "Misstated")]
    )
    audited = forms.DecimalField(
        required=False,
        min_value=0,
        max_digits=19,
        widget=forms.NumberInput({"step": "any", "style": "width:9em"}),
    )
    note = forms.CharField(required=False, max_length=2000)
    version = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, sample: Sample, item: SampleItem, data: Any = None) -> None:
        result = "" if item.audited is None else "misstated" if item.misstated else "correct"
        audited = item.audited_value if item.misstated and sample.has_amounts else None
        initial = {"result": result, "audited": audited, "note": item.note, "version": item.version}
        super().__init__(data, prefix=str(item.number), initial=initial)
        self.item = item
        for name in ("result", "audited", "note"):
            # What the page showed is posted too, so an untouched row never undoes a colleague's work.
            self.fields[name].show_hidden_initial = True
            self.fields[name].widget.attrs["aria-label"] = f"{name.capitalize()} of item {item.number}"

    @property
    def edited(self) -> bool:
        return bool(set(self.changed_data) - {"version"})

    def clean(self) -> None:
        if self.edited and not self.cleaned_data.get("result") and self.cleaned_data.get("audited") is None:
            self.add_error("result", "Say whether it is correct or misstated.")

    def showed(self) -> Showed:
        data = self.cleaned_data
        misstated = (
            data["result"] == "misstated" if data["result"] else data["audited"] != self.item.book_value
        )
        kept = "audited" in self.changed_data or misstated
        return Showed(misstated, data["version"], data["audited"] if kept else None, data["note"])

"""The forms of a client audit."""

from typing import Any

from django import forms

from finaudit.audits.models import Benchmark
from finaudit.audits.services.materiality import PERFORMANCE, TRIVIAL
from finaudit.audits.services.starting import NO_BOOKS


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))


def _percentage(label: str, **options: Any) -> forms.DecimalField:
    return forms.DecimalField(label=label, max_digits=5, decimal_places=2, **options)


class BooksForm(forms.Form):
    trial_balance = forms.FileField(
        required=False, help_text="As the accounting package exports it, best with last year beside it."
    )
    journal = forms.FileField(
        required=False, help_text="Every line of the year. With its opening entries, it is enough on its own."
    )

    def clean(self) -> None:
        if not self.files:
            raise forms.ValidationError(NO_BOOKS)


class StartForm(BooksForm):
    name = forms.CharField(label="Client", max_length=120)
    year_end = _day("Year end")

    field_order = ["name", "year_end"]


class MaterialityForm(forms.Form):
    replaces = forms.IntegerField(widget=forms.HiddenInput)
    benchmark = forms.ChoiceField(choices=Benchmark.choices)
    percentage = _percentage("Percentage of the benchmark")
    performance_percentage = _percentage(
        "Performance materiality (%)", initial=PERFORMANCE, help_text="Of materiality. Usually 50 to 75."
    )
    trivial_percentage = _percentage(
        "Clearly trivial (%)", initial=TRIVIAL, help_text="Of materiality. Usually 3 to 5."
    )
    rationale = forms.CharField(
        max_length=5_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="Who uses the statements, and why you choose or revise these figures.",
    )


class ExplanationForm(forms.Form):
    version = forms.IntegerField(widget=forms.HiddenInput)
    explanation = forms.CharField(
        label="Why it moved, and what supports that",
        max_length=5_000,
        required=False,
        widget=forms.Textarea({"rows": 5}),
    )


class RollForm(forms.Form):
    year_end = _day("Next year end")
    name = forms.CharField(label="Name of the engagement", max_length=120)

from collections.abc import Mapping
from datetime import date
from typing import Any

from django import forms

from clustering.settings import LARGEST_K
from finaudit.errors import UserError
from finaudit.peers.comparison import DEFAULT_THRESHOLD
from finaudit.peers.models import METHODS, PROJECTIONS, PeerBasis, Segmentation
from finaudit.peers.services import NAME_LENGTH, NOTES_LENGTH, available_projections


class SettingsForm(forms.Form):
    method = forms.ChoiceField(choices=list(METHODS.items()), help_text="k-means suits most portfolios.")
    k = forms.IntegerField(
        label="Number of groups",
        required=False,
        widget=forms.NumberInput({"min": 1, "max": LARGEST_K}),
        help_text="Leave it blank, and the figures decide.",
    )
    projection = forms.ChoiceField(
        label="Map", help_text="PCA has axes that can be read, and is the quickest."
    )
    columns = forms.MultipleChoiceField(
        label="Group on",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick none for the key ratios or, without financial statements, every column.",
    )

    def __init__(self, data: Any, active: Segmentation | None) -> None:
        initial = {}
        if active:
            initial = {name: getattr(active, name) for name in ("method", "projection", "columns")}
            initial["k"] = active.requested_k
        super().__init__(data, initial=initial)
        projection, columns = self.fields["projection"], self.fields["columns"]
        assert isinstance(projection, forms.ChoiceField) and isinstance(columns, forms.ChoiceField)
        projection.choices = [(each, PROJECTIONS[each]) for each in available_projections()]
        columns.choices = active.diagnostics["choices"] if active else []


class GroupForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH)
    notes = forms.CharField(max_length=NOTES_LENGTH, required=False, widget=forms.Textarea({"rows": 4}))
    revision = forms.IntegerField(widget=forms.HiddenInput)


class ComparisonForm(forms.Form):
    """The query string of an entity's Peers tab."""

    period = forms.DateField(required=False, error_messages={"invalid": "The period must be a date."})
    basis = forms.ChoiceField(choices=PeerBasis.choices, required=False)
    threshold = forms.FloatField(
        min_value=0,
        required=False,
        error_messages=dict.fromkeys(
            ("invalid", "min_value"), "The threshold must be a percentage of 0 or more."
        ),
    )


def comparison_asked_for(parameters: Mapping[str, Any]) -> tuple[date | None, str, float]:
    """The period's end, the basis and the threshold. Without a basis, `compare` chooses one."""
    form = ComparisonForm(parameters)
    if not form.is_valid():
        raise UserError(" ".join(str(error) for errors in form.errors.values() for error in errors))
    period, basis, threshold = (form.cleaned_data[name] for name in form.fields)
    return period, basis, DEFAULT_THRESHOLD if threshold is None else threshold

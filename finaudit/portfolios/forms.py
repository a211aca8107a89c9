"""Forms of the portfolio pages. The two with a line per column are in `column_forms.py`."""

from typing import Any

from django import forms
from django.core.validators import RegexValidator

from finaudit.accounts.models import User
from finaudit.portfolios.data.corrections import MAX_REASON
from finaudit.portfolios.models import Portfolio, Role
from finaudit.portfolios.services import DETAILS


class PortfolioForm(forms.ModelForm):
    class Meta:
        model = Portfolio
        fields = DETAILS
        labels = {"entity_kind": "Its entities are", "concern": "Without known outcomes, rank by"}
        help_texts = {
            "name": "Say who is in it and what you ask, such as “Manufacturing clients: going concern”.",
            "concern": "Statements get distress and misstatement side by side, ordered by this choice. "
            "Known outcomes, or signs of your own, set the order instead.",
        }
        widgets = {"description": forms.Textarea({"rows": 2})}


class MemberForm(forms.Form):
    member = forms.ModelChoiceField(User.objects.all())
    role = forms.TypedChoiceField(choices=Role.choices, coerce=int, empty_value=None, required=False)


class CorrectionForm(forms.Form):
    value = forms.CharField(
        label="Correct value", required=False, max_length=500, help_text="Leave it blank if it is unknown."
    )
    reason = forms.CharField(
        max_length=MAX_REASON,
        widget=forms.Textarea({"rows": 2}),
        help_text="Such as the document that it comes from. It is kept in the history and the trail.",
    )
    seen = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, choices: tuple[str, ...], is_percentage: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if is_percentage:  # A bare 12 could mean 12% or 1,200%.
            self.fields["value"].validators.append(
                RegexValidator("%", "This column holds percentages. Add the per-cent sign after the number.")
            )
        if choices:
            options = [("", "unknown"), *zip(choices, choices, strict=True)]
            self.fields["value"] = forms.ChoiceField(label="Correct outcome", choices=options, required=False)

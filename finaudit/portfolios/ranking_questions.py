"""What the preview of figures asks for the ranking. The answers are kept in the import's `about`."""

from django import forms

from scoring.settings import OPTIONS

FOR_THE_RANKING = ("outcome_known_after", "exposure")
# They do not change how a file is read, so the preview's button still confirms.
_NOT_READ = {"data-not-read": True}


def known_after_field() -> forms.IntegerField:
    return forms.IntegerField(
        label="Outcome known after",
        min_value=0,
        max_value=int(OPTIONS["outcome_known_after"].most),
        required=False,
        widget=forms.NumberInput({"placeholder": "Months", **_NOT_READ}),
        help_text="How many months after its period? From then on, an entity's earlier outcomes are used. "
        "If unsure, leave it blank.",
    )


def exposure_field(columns: list[str], blank: str) -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Exposure",
        choices=[("", blank), *zip(columns, columns, strict=True)],
        required=False,
        widget=forms.Select(_NOT_READ),
        help_text="The amount at stake, such as a loan's balance. It makes expected loss money, with totals.",
    )

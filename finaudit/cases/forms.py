"""The forms of cases and engagements. The rules are in the services; these only read what was typed."""

import re
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.text import Truncator

from finaudit.accounts.models import User
from finaudit.cases.guard import people_of
from finaudit.cases.models import MEANINGS, Assertion, Case, Engagement, Priority, Procedure, Standard
from finaudit.cases.services.evidence import LARGEST_MB
from finaudit.cases.services.staffing import approvers
from finaudit.portfolios.models import Portfolio, Role

ASSERTIONS = [("", "None"), *Assertion.choices]


def prose(label: str, rows: int = 3, limit: int = 20_000, **options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(label=label, max_length=limit, widget=widget, **options)


def day(label: str, **options: Any) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    return forms.DateField(label=label, required=False, widget=widget, **options)


class AmountField(forms.DecimalField):
    """Takes 1,250,000.50 and (300) as accountants type them, and refuses 1,5 rather than read it as 15."""

    widget = forms.TextInput({"inputmode": "decimal"})
    default_error_messages = {"invalid": "Enter an amount with no currency, such as 1,250,000.50 or -300."}

    def __init__(self, **options: Any) -> None:
        super().__init__(max_digits=15, decimal_places=2, required=False, **options)

    def to_python(self, value: Any) -> Any:
        text = re.sub(r"^\((.*)\)$", r"-\1", str(value or "").strip().replace("−", "-"))
        grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?", text)
        return super().to_python(re.sub("[, ]", "", text) if grouped else text)


class TagsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return super().clean(value).split(",")


class Versioned(forms.Form):
    version = forms.IntegerField(widget=forms.HiddenInput)


class PlanFields(forms.Form):
    assignee = forms.ModelChoiceField(User.objects.none(), required=False, empty_label="Nobody yet")
    reviewer = forms.ModelChoiceField(User.objects.none(), required=False, empty_label="Any manager")
    priority = forms.TypedChoiceField(choices=Priority.choices, coerce=int)
    due_date = day("Due date")
    tags = TagsField(required=False, max_length=1_000, help_text="Separate tags with commas.")

    def offer(self, name: str, choices: QuerySet[Any]) -> None:
        self.fields[name].queryset = choices  # type: ignore[attr-defined]


class PlanForm(Versioned, PlanFields):
    def __init__(self, *args: Any, case: Case, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.offer("assignee", people_of(case.engagement, Role.AUDITOR))
        self.offer("reviewer", User.objects.filter(pk__in=[person.pk for person in approvers(case)]))


class OpenForm(PlanFields):
    engagement = forms.ModelChoiceField(Engagement.objects.none(), empty_label=None)
    priority = forms.TypedChoiceField(
        choices=[("", "From the band"), *Priority.choices], coerce=int, empty_value=None, required=False
    )
    ranking_seen = forms.CharField(empty_value=None, widget=forms.HiddenInput, required=False)
    field_order = ["engagement"]

    def __init__(self, *args: Any, portfolio: Portfolio, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.offer("engagement", portfolio.engagements.visible_to(user).unsealed())
        field: Any = self.fields["engagement"]
        field.label_from_instance = lambda each: f"{each} (closed team)" if each.team_only else each.name
        everyone = Engagement(portfolio=portfolio)
        self.offer("assignee", people_of(everyone, Role.AUDITOR))
        self.offer("reviewer", people_of(everyone, Role.MANAGER))


class NewManagerForm(forms.Form):
    engagement = forms.ModelChoiceField(Engagement.objects.none(), empty_label=None)
    manager = forms.ModelChoiceField(User.objects.none(), empty_label=None)

    def __init__(self, *args: Any, portfolio: Portfolio, engagements: QuerySet[Engagement]) -> None:
        super().__init__(*args)
        fields: Any = self.fields
        fields["engagement"].queryset = engagements
        fields["manager"].queryset = people_of(Engagement(portfolio=portfolio), Role.MANAGER)


class NewProcedureForm(forms.Form):
    text = prose("Procedure", 2, 2_000)
    assertion = forms.ChoiceField(choices=ASSERTIONS, required=False)


class ProcedureForm(Versioned, NewProcedureForm):
    result = prose("Result", 4, required=False, help_text="What was examined, and what it showed.")
    status = forms.ChoiceField(choices=Procedure.Status.choices, widget=forms.RadioSelect)


class ConclusionForm(Versioned):
    conclusion = forms.ChoiceField(
        choices=[(value, f"{value.label}. {meaning}") for value, meaning in MEANINGS.items()],
        widget=forms.RadioSelect,
        required=False,
    )
    rationale = prose("Rationale", 6, required=False)
    amount = AmountField(
        label="Misstatement",
        help_text="In the same unit as materiality. Positive if it overstates profit or net assets, "
        "negative if it understates them.",
    )
    account = forms.CharField(max_length=200, required=False)
    assertion = forms.ChoiceField(choices=ASSERTIONS, required=False)
    corrected = forms.BooleanField(label="Management has corrected it", required=False)
    management_response = prose("Management's response", required=False)

    def __init__(self, *args: Any, lone_amount: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in () if lone_amount else ("amount", "account", "assertion", "corrected"):
            del self.fields[name]


class NoteForm(forms.Form):
    text = prose("Note", help_text="Type @ and a name to notify a colleague.")


class LinkForm(forms.Form):
    procedure = forms.ModelChoiceField(
        Procedure.objects.none(), label="The procedure that it supports", required=False, empty_label="None"
    )

    def __init__(self, *args: Any, case: Case, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["procedure"]
        field.queryset = case.procedures.all()
        places = {step: place for place, step in enumerate(case.procedures.all(), 1)}
        field.label_from_instance = lambda step: f"P{places.get(step)}. {Truncator(step.text).chars(70)}"


class EvidenceForm(LinkForm):
    field_order = ["file", "description"]
    file = forms.FileField(max_length=255, help_text=f"Any kind of file, up to {LARGEST_MB} MB.")
    description = forms.CharField(label="What it shows", max_length=500, required=False)


class ReasonForm(forms.Form):
    reason = prose("Reason", limit=500)


class ResponseForm(forms.Form):
    response = prose("What was done about it")


class ReturnForm(forms.Form):
    submission = forms.IntegerField(widget=forms.HiddenInput)
    notes = prose("Review notes", 5, help_text="One on each line. Each must then be cleared.")

    def clean_notes(self) -> list[str]:
        return self.cleaned_data["notes"].splitlines()


class ApproveForm(forms.Form):
    submission = forms.IntegerField(widget=forms.HiddenInput)
    comment = prose("Extent of your review", required=False, help_text="Printed with your sign-off.")
    outcome = forms.TypedChoiceField(
        choices=[("", "Not known"), ("yes", "Yes, it happened"), ("no", "No, it did not happen")],
        coerce=lambda answer: answer == "yes",
        empty_value=None,
        required=False,
        help_text="What became of the entity, which is not the conclusion: a cleared company can still fail. "
        "The ranking learns from it only if a manager opts in.",
    )

    def __init__(self, case: Case, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["submission"] = case.submission
        if case.area:  # An outcome is the whole entity's.
            del self.fields["outcome"]


class EngagementForm(forms.Form):
    name = forms.CharField(max_length=120, help_text="For example, FY2025 review.")
    materiality = AmountField(help_text="Uncorrected misstatements are summed against this amount.")
    report_date = day("Report date", help_text="The deadline for sealing is counted from this day.")
    standard = forms.ChoiceField(label="Time allowed for sealing", choices=Standard.choices)
    rule = forms.ChoiceField(
        label="Open cases",
        choices=Engagement.Rule.choices,
        required=False,
        help_text="A rule applies now and after each new ranking. It skips dismissed entities.",
    )
    team_only = forms.BooleanField(
        label="Close it to its own team",
        required=False,
        help_text="Other members, managers too, see the ranking but none of its cases, evidence or ledgers.",
    )
    team = forms.ModelMultipleChoiceField(
        User.objects.none(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Applies only to a closed engagement. You are always on the team that you set.",
    )

    def __init__(self, *args: Any, portfolio: Portfolio, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["team"].queryset = User.objects.filter(memberships__portfolio=portfolio)  # type: ignore[attr-defined]


class EngagementChangeForm(Versioned, EngagementForm):
    pass


class SealForm(forms.Form):
    understood = forms.BooleanField(label="I understand that a seal cannot be undone")


class AddendumForm(forms.Form):
    reason = forms.CharField(label="Why it is added after the seal", max_length=500)
    text = prose("Addition", 6)
    case = forms.ModelChoiceField(
        Case.objects.none(),
        label="Case number",
        to_field_name="number",
        required=False,
        widget=forms.NumberInput,
        help_text="Leave blank if it concerns the whole engagement.",
        error_messages={"invalid_choice": "This engagement has no case with that number."},
    )
    file = forms.FileField(max_length=255, required=False, help_text="It joins that case's evidence.")

    def __init__(self, *args: Any, engagement: Engagement, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["case"].queryset = engagement.cases.all()  # type: ignore[attr-defined]


class CaseChoiceForm(forms.Form):
    case = forms.ModelChoiceField(Case.objects.none(), empty_label=None, widget=forms.RadioSelect)

    def __init__(self, *args: Any, cases: QuerySet[Case], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["case"]
        field.queryset = cases.select_related("engagement")
        field.label_from_instance = lambda case: f"{case} in {case.engagement}"

"""The forms for a case's risks and misstatements, and for a firm's list of procedures."""

from typing import Any

from django import forms

from finaudit.cases.forms import ASSERTIONS, AmountField, Versioned, prose
from finaudit.cases.models import Assertion, Misstatement, Risk
from finaudit.cases.services.misstatements import Line

LINE = ("account", "debit", "credit")


class MisstatementForm(forms.Form):
    """With `rows` it takes that many lines, and otherwise a lone amount."""

    description = prose("What is wrong", 2, 2_000)
    kind = forms.ChoiceField(choices=Misstatement.Kind.choices)
    assertion = forms.ChoiceField(choices=ASSERTIONS, required=False)
    corrected = forms.BooleanField(label="Management has corrected it", required=False)

    def __init__(self, *args: Any, rows: int, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.rows = range(1, rows + 1)
        if "version" in self.initial:
            self.fields |= Versioned().fields
        if not rows:
            self.fields["amount"] = AmountField(
                help_text="Positive if it overstates profit or net assets, negative if it understates them."
            )
        for row in self.rows:
            account = forms.CharField(required=False, widget=forms.TextInput({"list": "accounts"}))
            for part, field in zip(LINE, (account, AmountField(), AmountField()), strict=True):
                field.label = field.widget.attrs["aria-label"] = f"{part.capitalize()} {row}"
                field.widget.attrs["style"] = "width:100%"
                self.fields[f"{part}_{row}"] = field

    @property
    def lines(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}_{row}"] for part in LINE] for row in self.rows]

    def clean(self) -> dict[str, Any]:
        values, lines = self.cleaned_data, []
        for row in self.rows:
            account, debit, credit = (values.pop(f"{part}_{row}", None) for part in LINE)
            if account and bool(debit) != bool(credit):
                lines.append(Line(account, debit or -credit))
            elif (account or debit or credit) and not self.errors:
                self.add_error(None, f"Line {row} needs an account, and either a debit or a credit.")
        return values | ({"lines": lines} if self.rows else {})


class RisksForm(Versioned):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, label in Assertion.choices:
            level = forms.ChoiceField(choices=[("", "Not relevant"), *Risk.Level.choices], required=False)
            reason = forms.CharField(
                max_length=500, required=False, widget=forms.TextInput({"style": "width:100%"})
            )
            for field, key, text in ((level, name, label), (reason, f"{name}_reason", f"{label}: why")):
                field.label = field.widget.attrs["aria-label"] = text
                self.fields[key] = field

    @property
    def rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[name], self[f"{name}_reason"]) for name in Assertion.values]

    def clean(self) -> dict[str, Any]:
        values, risks = self.cleaned_data, []
        for name, label in Assertion.choices:
            level, reason = values.pop(name, ""), values.pop(f"{name}_reason", "")
            if level:
                risks.append({"assertion": name, "level": level, "reason": reason})
            elif reason:
                self.add_error(None, f"Choose a level for {label.lower()}, or remove its reason.")
        return values | {"risks": risks}


class ProcedureListForm(Versioned):
    steps = prose(
        "Procedures",
        12,
        200_000,
        required=False,
        help_text="One on each line. It may begin with its assertion, as in “Existence: Count the cash”. "
        "Leave it empty to go back to the built-in list.",
    )

    def clean_steps(self) -> list[dict[str, str]]:
        known = {word.casefold(): name for name, label in Assertion.choices for word in (name, str(label))}
        steps = []
        for line in filter(str.strip, self.cleaned_data["steps"].splitlines()):
            head, _, rest = line.partition(":")
            assertion = known.get(head.strip().casefold(), "")
            steps.append({"text": rest if assertion else line, "assertion": assertion})
        return steps

"""The forms of a sample: its plan, and what each item showed."""

import secrets
from typing import Any

from django import forms

from finaudit.accounts.models import User
from finaudit.books.sampling.plans import LARGEST_SAMPLE, Plan, SamplingMethod
from finaudit.cases.forms import AmountField
from finaudit.cases.models import Engagement
from finaudit.cases.signals import tolerable_error_sought
from finaudit.ledger.forms import engagement_field
from finaudit.ledger.lines.query import Side
from finaudit.ledger.models import Ledger, Sample, SampleItem
from finaudit.ledger.services.results import Showed
from finaudit.ledger.services.samples import figures_of
from finaudit.portfolios.models import Portfolio


class SamplePlanForm(forms.Form):
    """A subclass adds the `method`, and what chooses the population."""

    name = forms.CharField(max_length=120, help_text="What is tested, such as “Payments: occurrence”.")
    tolerable = forms.FloatField(
        label="Tolerable error (%)",
        required=False,
        initial=5,
        min_value=0,
        max_value=99,
        help_text="The most that you could accept.",
    )
    expected = forms.FloatField(
        label="Expected error (%)",
        required=False,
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
    confidence = forms.FloatField(
        label="Confidence (%)", required=False, initial=95, min_value=50, max_value=99.9
    )
    top = forms.IntegerField(
        label="Items, if top by risk", required=False, initial=25, min_value=1, max_value=LARGEST_SAMPLE
    )
    seed = forms.IntegerField(
        label="Random seed",
        required=False,
        min_value=0,
        help_text="Leave it empty, unless you want to repeat an earlier draw.",
    )

    def offer_materiality(self, engagement: Engagement) -> None:
        answers = tolerable_error_sought.send(Ledger, engagement=engagement)
        if performance := next((amount for _, amount in answers if amount), None):
            self.fields["tolerable_amount"].initial = performance
            self.fields["tolerable_amount"].help_text += " It starts as performance materiality."

    def _used(self) -> list[str]:
        """The figures that the chosen method reads. The others may be blank, or hold anything."""
        if self.cleaned_data.get("method") == SamplingMethod.TOP:
            return ["top"]
        amount = self.cleaned_data.get("tolerable_amount")
        if (
            self.cleaned_data.get("method") != SamplingMethod.MONETARY_UNIT
            and amount == self["tolerable_amount"].initial
        ):
            amount = None  # Nobody typed it.
        in_money = amount is not None or "tolerable_amount" in self.errors
        return [
            "confidence",
            *(["tolerable_amount"] if in_money else ["tolerable", "expected"]),
            "expected_amount",
        ]

    def clean(self) -> None:
        used = self._used()
        for name in ("confidence", "tolerable", "expected", "top"):
            if name not in used:
                self.errors.pop(name, None)
            elif name != "expected" and name not in self.errors and self.cleaned_data[name] is None:
                other_way = ", or the tolerable error as an amount" if name == "tolerable" else ""
                self.add_error(name, f"Give this{other_way}.")

    def plan(self) -> Plan:
        data = self.cleaned_data
        seed = secrets.randbelow(10**9) if data["seed"] is None else data["seed"]
        given: dict[str, Any] = {name: data[name] for name in self._used() if data[name] is not None}
        given |= {name: given[name] / 100 for name in given.keys() & {"confidence", "tolerable", "expected"}}
        given |= {name: float(value) for name, value in given.items() if name.endswith("_amount")}
        return Plan(SamplingMethod(data["method"]), seed, **given)


class SampleForm(SamplePlanForm):
    def __init__(self, user: User, portfolio: Portfolio, ledger: Ledger | None, *args: Any) -> None:
        super().__init__(*args)
        methods = [
            (m.value, m.label) for m in SamplingMethod if not (ledger and m is SamplingMethod.BY_PEER_GROUP)
        ]
        self.fields["method"] = forms.ChoiceField(
            choices=methods, initial=SamplingMethod.MONETARY_UNIT if ledger else SamplingMethod.RANDOM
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
            self.offer_materiality(ledger.engagement)
        else:
            figures = [("", "None: count errors only"), *((name, name) for name in figures_of(portfolio))]
            self.fields["engagement"] = engagement_field(user, portfolio)
            self.fields["figure"] = forms.ChoiceField(label="Book value", choices=figures, required=False)
        self.order_fields(["name", "engagement", "side", "account", "figure", "method"])


class ItemForm(forms.Form):
    """One row of a sample's page. After a clash with a colleague, `clashed` is set and `item` is theirs."""

    result = forms.ChoiceField(
        required=False,
        choices=[("correct", "Correct"), ("misstated", "Misstated"), ("", "Not examined")],
        widget=forms.RadioSelect,
    )
    audited = forms.DecimalField(
        required=False,
        min_value=0,
        max_digits=19,
        widget=forms.NumberInput({"step": "any", "style": "width:9em"}),
    )
    note = forms.CharField(required=False, max_length=2000)
    version = forms.IntegerField(widget=forms.HiddenInput)
    clashed = False

    def __init__(self, sample: Sample, item: SampleItem, data: Any = None) -> None:
        result = "" if item.audited is None else "misstated" if item.misstated else "correct"
        audited = item.audited_value if item.misstated and sample.has_amounts else None
        initial = {"result": result, "audited": audited, "note": item.note, "version": item.version}
        super().__init__(data, prefix=str(item.number), initial=initial)
        self.sample, self.item = sample, item
        for name in ("result", "audited", "note"):
            # What the page showed is posted too, so an untouched row never undoes a colleague's work.
            self.fields[name].show_hidden_initial = True
        for name in ("audited", "note"):
            self.fields[name].widget.attrs["aria-label"] = f"{name.capitalize()} of item {item.number}"

    @property
    def edited(self) -> bool:
        return bool(set(self.changed_data) - {"version"})

    @property
    def result_shown(self) -> str:
        """The result that the page first showed, for the template, which lays out the choices itself."""
        return self.data.get(self["result"].html_initial_name, self.initial["result"])

    def showed(self) -> Showed:
        """An audited value that is typed without a result speaks for itself."""
        data, typed = self.cleaned_data, "audited" in self.changed_data
        if data["result"]:
            misstated = data["result"] == "misstated"
        else:
            misstated = (
                data["audited"] != self.item.book_value if typed and data["audited"] is not None else None
            )
        return Showed(
            misstated, data["version"], data["audited"] if typed or misstated else None, data["note"]
        )

    def for_another_try(self) -> "ItemForm":
        """An untouched row shows what is saved now. An edited one keeps its text, and takes the new version,
        so that saving again is a decision and not an accident."""
        if not self.edited:
            return ItemForm(self.sample, self.item)
        data, version = dict(self.data.items()), self.add_prefix("version")
        form = ItemForm(self.sample, self.item, data | {version: self.item.version})
        form.clashed = data.get(version) != str(self.item.version)
        return form

"""The training form, built from the descriptions in `scoring.settings`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django import forms

from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.ranking_questions import exposure_field
from finaudit.risk import services
from scoring.catalogue import MODELS, REGRESSORS, Parameter
from scoring.options import Option, SettingError
from scoring.settings import OPTIONS, Settings

_GROUPS = ("Model", "Outcome", "Preparation", "Tuning", "Validation")
_REDRAW = {
    **{"hx-get": "", "hx-include": "closest form", "hx-params": "not csrfmiddlewaretoken"},
    **{"hx-target": "#training", "hx-select": "#training", "hx-swap": "outerHTML"},
}


class TrainingForm(forms.Form):
    """It offers only what applies to the chosen model and to this portfolio's outcome."""

    settings: Settings

    def __init__(self, portfolio: Portfolio, start: Settings, data: Any = None, typed: Any = None) -> None:
        """`typed` is what the form held when another model was picked: shown again, but not judged."""
        super().__init__(data, initial=asdict(start))
        self.portfolio, self.start = portfolio, start
        run, schema = services.latest_with_outcomes(portfolio), portfolio.schema_at(portfolio.version)
        summary: Mapping[str, Any] = run.summary if run else {}
        facts: Mapping[str, Any] = summary.get("facts") or {}
        numeric = bool(facts.get("numeric"))
        self.chooser, kinds = ("regressor", REGRESSORS) if numeric else ("model", MODELS)
        self.kind = kinds.get((data or typed or {}).get(self.chooser, ""), start.kind(numeric=numeric))
        applies = {
            "model": not numeric,
            "regressor": numeric or facts.get("has_loss"),
            "risky_end": numeric,
            "risky_classes": facts.get("classes"),
            "outcome_known_after": schema.period_name,
            "imbalance": not numeric,
            "penalty": self.kind.name == "logistic",
            "stepwise": self.kind.name == "logistic",
            "tuning": self.kind.parameters,
            "early_stopping": self.kind.boosts,
        }
        self.groups: dict[str, list[str]] = {heading: [] for heading in _GROUPS}
        for name, option in OPTIONS.items():
            if applies.get(name, True):
                self._add(option.group, name, _field(option, facts.get("classes", ())))
        self._add("Outcome", "exposure", exposure_field(schema.amount_columns, "None"))
        self.fields[self.chooser].help_text = f"{self.kind.help} {self.kind.shortcut}"
        self.fields[self.chooser].widget.attrs |= _REDRAW
        self.initial[self.chooser] = self.kind.name
        self.parameters = {f"{self.kind.name}_{p.name}": p for p in self.kind.parameters}
        for name, parameter in self.parameters.items():
            self._add("Tuning", name, _parameter_field(parameter))
            if self.kind == start.kind(numeric=numeric):
                self.initial[name] = start.parameters.get(parameter.name)
        left_out = [found["column"] for found in summary.get("left_out", ()) if found["cause"] != "constant"]
        if columns := list(dict.fromkeys([*start.include, *left_out])):
            described = Option("", "Columns to use although they look like leaks or identifiers", "", tuple)
            self._add("Preparation", "include", _field(described, columns))
        if portfolio.can_manage:
            self.fields["activate"] = forms.BooleanField(label="Make it the active run", required=False)
        if typed:
            read = {name: f.widget.value_from_datadict(typed, {}, name) for name, f in self.fields.items()}
            self.initial.update({name: value for name, value in read.items() if value is not None})

    def _add(self, group: str, name: str, field: forms.Field) -> None:
        self.fields[name] = field
        self.groups.setdefault(group, []).append(name)

    def sections(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """Each group's heading and fields, and whether it is open: those that hold a choice or an error."""
        plain = asdict(Settings())
        sections = []
        for heading, names in self.groups.items():
            fields = [self[name] for name in names]
            chosen = any(f.errors or str(f.value() or "") != str(plain.get(f.name) or "") for f in fields)
            sections.append((heading, fields, chosen or heading in ("Model", "Outcome")))
        return [section for section in sections if section[1]]

    def clean(self) -> None:
        if self.errors:
            return
        given = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        values = {
            name: value for name, value in given.items() if name in OPTIONS or name in ("include", "exposure")
        }
        values["parameters"] = {p.name: given[name] for name, p in self.parameters.items() if name in given}
        try:
            self.settings = Settings(**values)
            services.check_settings(self.portfolio, self.settings)
        except SettingError as error:
            self.add_error(error.setting if error.setting in self.fields else None, str(error))


def _field(option: Option, names: Any) -> forms.Field:
    common: dict[str, Any] = {"label": option.label, "help_text": option.help, "required": False}
    if option.choices:
        return forms.ChoiceField(choices=list(option.choices.items()), **common)
    if option.type is bool:
        return forms.BooleanField(**common)
    if option.type is tuple:
        choices = [(name, name) for name in names]
        return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **common)
    return _number(option.type, option.least, option.most, **common)


def _parameter_field(parameter: Parameter) -> forms.Field:
    tried = ", ".join(f"{value:g}" for value in parameter.grid)
    words = f"Blank means {parameter.default:g}" + (f"; tuning tries {tried}." if tried else ".")
    described = {"label": parameter.label, "help_text": words, "required": False}
    return _number(type(parameter.default), parameter.least, parameter.most, **described)


def _number(kind: type, least: Any, most: Any, **described: Any) -> forms.Field:
    return (forms.IntegerField if kind is int else forms.FloatField)(
        min_value=least, max_value=most, **described
    )

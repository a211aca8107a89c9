"""The two forms of an import, which each kind extends: its upload, and the corrections in its preview."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import Q
from django.http import QueryDict

from finaudit.accounts.models import User
from finaudit.portfolios.imports.kinds import KINDS, kind_of
from finaudit.portfolios.models import Import, Portfolio
from finaudit.readers.mapping import FieldName
from finaudit.readers.observations.mapping import DATE_ORDERS
from finaudit.readers.questions import Question

SUGGESTED_ENTITIES, LISTED_COLUMNS = 1000, 50
_SECOND = ("second_file", "without_second")
AS_SHOWN = ("", "As the file shows")


class UploadForm(forms.Form):
    file = forms.FileField(error_messages={"required": "Choose a file first.", "empty": "The file is empty."})

    obstacle = ""
    """A template to show in the form's place, while no such file can be taken."""

    def __init__(self, kind: str, user: User, portfolio: Portfolio, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.user, self.portfolio = user, portfolio
        if label := KINDS[kind].second_label:
            self.fields["second_file"] = forms.FileField(label=f"{label} (optional)", required=False)

    def refusals(self) -> list[str]:
        return [str(error) for error in (*self.non_field_errors(), *self["file"].errors)]

    def further_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "file"]

    def arguments(self) -> dict[str, Any]:
        """For `uploads.upload_file`. What a kind's own fields hold becomes the import's `about`."""
        about = dict(self.cleaned_data)
        return {"file": about.pop("file"), "second_file": about.pop("second_file", None), "about": about}


class EntityUploadForm(UploadForm):
    """For a file about one entity, which may be new to the portfolio."""

    entity_key = forms.CharField(
        label="Company",
        max_length=200,
        help_text="Its key or its name. Anything else adds a company.",
        widget=forms.TextInput({"list": "entities", "autocomplete": "off"}),
    )

    def suggestions(self) -> list[tuple[str, str]]:
        entities = self.portfolio.entities.published(self.portfolio.version)
        return list(entities.order_by("key").values_list("key", "name")[:SUGGESTED_ENTITIES])

    def clean_entity_key(self) -> str:
        entities, text = (
            self.portfolio.entities.published(self.portfolio.version),
            self.cleaned_data["entity_key"],
        )
        found = entities.filter(key=text) or entities.filter(Q(key__iexact=text) | Q(name__iexact=text))[:2]
        found = found or entities.filter(merged__key=text)  # an earlier key
        if len(found) > 1:
            raise forms.ValidationError("Several companies have this name. Give its key.")
        return found[0].key if found else text


@dataclass(frozen=True)
class Asked:
    question: Question
    answer: list[str]


class PreviewForm(forms.Form):
    """A field stands for the option of its name. Only what the user changed is taken over."""

    sheet = forms.ChoiceField(required=False)
    decimal = forms.ChoiceField(
        label="Decimal mark",
        choices=[AS_SHOWN, (".", "Point: 1,234.50"), (",", "Comma: 1.234,50")],
        required=False,
    )
    date_order = forms.ChoiceField(label="Dates", choices=[AS_SHOWN, *DATE_ORDERS.items()], required=False)

    FOLDED: tuple[str, ...] = ("decimal", "date_order")
    """The fields under "More settings"."""

    def __init__(self, upload: Import, data: QueryDict | None = None, files: Any = None) -> None:
        super().__init__(data, files, initial=upload.options | {"sheet": upload.preview.get("sheet")})
        self.upload = upload
        self.offer("sheet", [(name, name) for name in upload.sheets])
        if len(upload.sheets) < 2:
            del self.fields["sheet"]
        if label := kind_of(upload).second_label:
            kept = upload.second_name and f"In use: {upload.second_name}. Choose another to replace it."
            self.fields["second_file"] = forms.FileField(label=label, required=False, help_text=kept)
            if kept:
                self.fields["without_second"] = forms.BooleanField(label="Do without it", required=False)

    def offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        self.fields[name].choices = choices  # type: ignore[attr-defined]

    def shown_fields(self) -> Iterator[forms.BoundField]:
        return (field for field in self if field.name not in self.FOLDED)

    def folded_fields(self) -> Iterator[forms.BoundField]:
        return (field for field in self if field.name in self.FOLDED)

    def asked(self) -> list[Asked]:
        """The open questions, and the answered ones that no field stands for."""
        asked = (
            Asked(Question.from_json(each), each["answer"]) for each in self.upload.preview.get("asked", [])
        )
        return [each for each in asked if not each.answer or each.question.setting not in self.fields]

    def lines(self) -> list[Any]:
        """The rows of the kind's own table, if it has one. The template gets a `page` of them."""
        return []

    def changes(self) -> dict[str, Any]:
        """Blank is None."""
        changed = (name for name in self.changed_data if name in self.data and name not in _SECOND)
        return {name: self.cleaned_data[name] or None for name in changed}

    def corrections(self) -> dict[str, Any]:
        """For `uploads.correct_import`. With none, the proof on the page still holds."""
        options, choices = self.corrected(self.changes())
        for each in self.asked():
            setting, offered = each.question.setting, dict(each.question.choices)
            chosen = [value for value in self.data.getlist(f"answer-{setting}") if value in offered]  # type: ignore[attr-defined]
            if chosen and chosen != each.answer:
                choices.setdefault("answers", {})[setting] = chosen
        found = {"options": options, "choices": choices or None}
        found |= {name: self.cleaned_data.get(name) or None for name in _SECOND}
        return {name: value for name, value in found.items() if value is not None}

    def corrected(self, changes: dict[str, Any]) -> tuple[dict[str, Any] | None, dict[str, Any]]:
        """The import's new options, or None if they stay; and the choices for the worker."""
        return self.upload.options | changes if changes else None, {}

    def about(self) -> dict[str, Any]:
        """With what the user set that has no bearing on the reading."""
        return self.upload.about


class FieldsForm(PreviewForm):
    """For a kind whose mapping is a `FieldMapping`: a choice of column for each field."""

    FIELDS: type[FieldName]

    def __init__(self, upload: Import, data: QueryDict | None = None, files: Any = None) -> None:
        super().__init__(upload, data, files)
        names = upload.preview.get("names", [])
        self.column_choices = [("", "(none)"), *zip(names, names, strict=True)]
        self.proposed = upload.preview.get("mapping", {})
        for field in self.FIELDS if names else ():
            name, column = f"column-{field}", self.proposed.get("columns", {}).get(field, "")
            self.fields[name] = forms.ChoiceField(
                label=field.label, choices=self.column_choices, required=False
            )
            self.initial[name] = column
            if len(names) > LISTED_COLUMNS:  # `imports.js` adds the others.
                shown = self.data.get(name, column)
                self.fields[name].widget = forms.Select(
                    {"data-options": "columns"}, [(shown, shown or "(none)")]
                )
        self.order_fields([name for name in self.fields if name not in _SECOND])

    def corrected(self, changes: dict[str, Any]) -> tuple[dict[str, Any] | None, dict[str, Any]]:
        chosen = {
            field.value: changes.pop(f"column-{field}") or ""
            for field in self.FIELDS
            if f"column-{field}" in changes
        }
        if "sheet" in changes:  # It has columns of its own.
            changes["columns"] = {}
        elif chosen:
            changes["columns"] = self.upload.options.get("columns", {}) | chosen
        return super().corrected(changes)

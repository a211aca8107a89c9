"""Declaring the JSON that goes in and out."""

import re
from contextlib import suppress
from typing import Any

import orjson
from django.db.models import Model
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from finaudit.accounts.models import User
from finaudit.api.problems import TooLarge
from finaudit.api.scope import visible
from finaudit.readers.limits import MAX_COLUMNS

Shape = type[s.Serializer]
# Rows become a table with a cell for every field that any of them has.
MOST_CELLS = 32_000_000
CELLS = {"type": "object", "additionalProperties": True}


class Input(s.Serializer):
    def to_internal_value(self, data: Any) -> Any:
        """A misspelt field is refused, since to ignore it would do something else than was asked."""
        if isinstance(data, dict) and (unknown := sorted(data.keys() - self.fields.keys())):
            message = f"There is no such field. This takes: {', '.join(self.fields) or 'none'}."
            raise s.ValidationError({name: [message] for name in unknown})
        for field in (getattr(each, "child", each) for each in self.fields.values()):
            if isinstance(field, s.ChoiceField):
                known = (
                    f"{v}" if str(v) == name else f"{v} ({name})"
                    for v, name in field.choices.items()
                    if v != ""
                )
                message = f'"{{input}}" is not one of: {", ".join(known)}.'
                field.error_messages = {**field.error_messages, "invalid_choice": message}
        return super().to_internal_value(data)


class Output(s.Serializer):
    def get_fields(self) -> dict[str, s.Field]:
        fields = super().get_fields()
        for field in fields.values():
            field.read_only = True  # which the schema states as always present
        return fields


def takes(title: str, model: type[Model] | None = None, names: str = "", /, **fields: s.Field) -> Shape:
    """A request: the model's fields of these `names`, and further `fields`."""
    return _shape(Input, title, model, names, fields)


def gives(title: str, model: type[Model] | None = None, names: str = "", /, **fields: s.Field) -> Shape:
    """A response, declared as by `takes`."""
    return _shape(Output, title, model, names, fields)


def _shape(base: Shape, title: str, model: type[Model] | None, names: str, fields: dict[str, Any]) -> Shape:
    if model is None:
        return type(title, (base,), fields)
    meta = type("Meta", (), {"model": model, "fields": [*names.split(), *fields], "validators": []})
    return type(title, (base, s.ModelSerializer), fields | {"Meta": meta})


def whole(min_value: int = 0, max_value: int = 2**63 - 1, **options: Any) -> s.IntegerField:
    """An id, a count or a version."""
    return s.IntegerField(min_value=min_value, max_value=max_value, **options)


def text(**options: Any) -> s.CharField:
    """Optional text."""
    return s.CharField(required=False, allow_blank=True, **options)


def choice(values: Any, **options: Any) -> s.ChoiceField:
    """An optional one of an enum's values."""
    return s.ChoiceField([str(value) for value in values], required=False, **options)


class Moment(s.DateTimeField):
    """In an address, the unescaped plus of "12:00:00+01:00" arrives as a space."""

    def to_internal_value(self, value: Any) -> Any:
        return super().to_internal_value(re.sub(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)", r"\1+", value))


class IdField(s.IntegerField):
    """The id of something in the call's own portfolio. The kind "member" is a user."""

    def __init__(self, kind: str, **options: Any) -> None:
        super().__init__(help_text=f"The id of the {kind}.", **options)
        self.kind = kind

    def to_internal_value(self, data: Any) -> Any:
        call = self.context["call"]
        members = User.objects.filter(memberships__portfolio=call.portfolio)
        rows = members if self.kind == "member" else visible(call.token, self.kind, call.portfolio)
        found = rows.filter(pk=super().to_internal_value(data)).first()
        if found is None:
            raise s.ValidationError(f"This portfolio has no such {self.kind}.")
        return found


@extend_schema_field({"type": "array", "items": CELLS})
class Records(s.Field):
    """Flat objects under the caller's own field names. The readers check their values, by column."""

    def __init__(self, most: int, lists: bool = False, **options: Any) -> None:
        super().__init__(help_text=f"Up to {most:,} flat objects, one for each row.", **options)
        self.most, self.refused = most, {dict} if lists else {dict, list}

    def to_internal_value(self, data: Any) -> list[dict[str, Any]]:
        if not isinstance(data, list) or not data:
            raise s.ValidationError("Give a list of at least one object.")
        if len(data) > self.most:
            raise TooLarge(f"One call takes at most {self.most:,} rows. Split them.")
        errors = {
            place: ["A row must be an object of numbers, text, booleans and nulls."]
            for place, row in enumerate(data)
            if type(row) is not dict or not self.refused.isdisjoint(map(type, row.values()))
        }
        if errors:
            raise s.ValidationError(errors)
        if len(data) > MOST_CELLS // MAX_COLUMNS and len(data) * len(set().union(*data)) > MOST_CELLS:
            raise TooLarge(f"One call takes at most {MOST_CELLS:,} cells (rows times fields). Split them.")
        return data


@extend_schema_field(CELLS)
class OpenObject(s.JSONField):
    """An object whose fields the schema leaves open."""


class StoredDocument(OpenObject):
    """One that is stored as JSON text, and is sent as it is."""

    def to_representation(self, value: Any) -> Any:
        return orjson.Fragment(value)


@extend_schema_field(CELLS)
class AnswersField(s.Field):
    """An object, which in a form comes as JSON text. Each value becomes a list of strings."""

    def __init__(self) -> None:
        super().__init__(required=False, help_text="The chosen values, by each question's `setting`.")

    def to_internal_value(self, data: Any) -> dict[str, list[str]]:
        if isinstance(data, str):
            with suppress(orjson.JSONDecodeError):
                data = orjson.loads(data)
        if isinstance(data, dict):
            answers = {name: each if isinstance(each, list) else [each] for name, each in data.items()}
            if all(each and {*map(type, each)} <= {str, int} for each in answers.values()):
                return {name: [*map(str, each)] for name, each in answers.items()}
        raise s.ValidationError('Give an object such as {"decimal": ","}.')


Asked = gives(
    "Question",
    setting=s.CharField(help_text="Its name in `answers`."),
    text=s.CharField(),
    choices=s.ListField(child=s.ListField(child=s.CharField()), help_text="Pairs of value and label."),
    multiple=s.BooleanField(help_text="Several values may be chosen together."),
)
Finding = gives(
    "Finding",
    row=s.IntegerField(allow_null=True, help_text="Counted from 1."),
    field=s.CharField(allow_null=True),
    message=s.CharField(),
)
Problem = gives(
    "Problem",
    type=s.CharField(),
    title=s.CharField(),
    status=s.IntegerField(),
    detail=s.CharField(),
    errors=Finding(many=True),
    questions=Asked(many=True, help_text="What `answers` must settle."),
)

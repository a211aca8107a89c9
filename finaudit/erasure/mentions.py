"""Where the rows and events that stay speak of what goes."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from django.apps import apps
from django.db.models import CharField, JSONField, TextField
from django.db.models.functions import Cast

from finaudit.audits.models import Account, ClientAudit
from finaudit.cases.models import Addendum, Engagement, Evidence
from finaudit.erasure.names import STRUCK, ErasedNames
from finaudit.erasure.relations import path_to
from finaudit.erasure.scopes import KEY_FIELDS, RESULTS, Scope
from finaudit.ledger.models import Run
from finaudit.portfolios.data.corrections import CORRECTED
from finaudit.portfolios.models import Entity, Observation, Portfolio, Version
from finaudit.trail.erasing import Wording
from finaudit.trail.models import Event

UNREAD = (Observation, Run, Account, *RESULTS)
"""With what hangs on them: other clients' own books, and results from before the erased data came."""
_NOT_PROSE = ("schema", "url", "kind", "writer", "currency", "time_zone", "scratch")


@dataclass(frozen=True)
class Edit:
    model: Any
    pk: Any
    values: dict[str, Any]


def _prose(model: Any) -> list[Any]:
    fields = model._meta.fields
    if model is Entity:
        return [field for field in fields if field.name == "exclusion"]
    names = {field.name for field in fields}
    if any(path_to(model, owner) for owner in UNREAD) or ("portfolio" in names and names & {*KEY_FIELDS}):
        return []
    return [
        field
        for field in fields
        if isinstance(field, CharField | TextField | JSONField)
        and not (field.choices or field.name in _NOT_PROSE or field.name.endswith("sha256"))
    ]


def row_edits(scope: Scope) -> Iterator[Edit]:
    if scope.is_whole:
        return
    for model in apps.get_models():
        if (path := path_to(model, Portfolio)) and (fields := _prose(model)):
            rows = model._base_manager.filter(**{path: scope.portfolio.pk})
            rows = rows.exclude(pk__in=scope.own.of(model)).order_by()
            if model is Entity:
                rows = rows.exclude(exclusion="")
            stored = (Cast(field.name, TextField()) for field in fields)
            for pk, *texts in rows.values_list("pk", *stored).iterator():
                if struck := dict(_struck_fields(scope.names, zip(fields, texts, strict=True))):
                    yield Edit(model, pk, struck)
    for basis in scope.bases.exclude(pk__in=scope.own.of(scope.bases.model)).only("pk"):
        yield Edit(type(basis), basis.pk, {"risk": None, "peers": None})
    for pk in scope.own.of(ClientAudit).exclude(engagement__materiality=None).values_list("pk", flat=True):
        yield Edit(Engagement, pk, {"materiality": None})
    for pk in _corrections(scope).values_list("pk", flat=True):
        yield Edit(Version, pk, {"summary": CORRECTED + STRUCK})


def _struck_fields(names: ErasedNames, texts: Iterable[tuple[Any, str | None]]) -> Iterator[tuple[str, Any]]:
    """JSON comes as its text, since little of it is worth parsing."""
    for field, text in texts:
        is_json = isinstance(field, JSONField)
        if text and (names.may_occur_in_json if is_json else names.may_occur_in)(text):
            old = json.loads(text) if is_json else text
            if (new := names.strike(old)) != old:
                yield field.name, new[: field.max_length] if isinstance(field, CharField) else new


def _corrections(scope: Scope) -> Any:
    numbers = scope.own.of(Observation).values("added_in")
    return scope.portfolio.versions.filter(number__in=numbers, summary__startswith=CORRECTED)


def event_edits(scope: Scope) -> Iterator[tuple[Event, Wording]]:
    """An event about a row that goes loses all its text. Any other loses only the names."""
    events = scope.portfolio.events
    if scope.is_whole:
        yield from ((event, Wording.of(event).blank()) for event in events.iterator())
        others = Portfolio.objects.exclude(pk=scope.portfolio.pk).values_list("name", flat=True)
        names = ErasedNames([scope.portfolio.name], others)
        for event in Event.objects.filter(portfolio=None).iterator():
            if (struck := _struck(event, names)) != Wording.of(event):
                yield event, struck
        return
    models = {model._meta.label_lower: model for model in apps.get_models()}

    @cache
    def going(model: Any) -> set[str]:
        return set(map(str, scope.own.of(model).values_list("pk", flat=True)))

    corrections = set(_corrections(scope).values_list("number", flat=True))
    for event in events.iterator():
        model, after, struck = models.get(event.subject_type), event.after, _struck(event, scope.names)
        if (
            (model and event.subject_id in going(model))
            or (model is Engagement and event.subject_id in going(ClientAudit) and _tells_of_books(event))
            or str(after.get("addendum")) in going(Addendum)
            or (event.action == "observation.corrected" and after["version"] in corrections)
            or str(after.get("evidence")) in going(Evidence)
        ):
            yield event, struck.blank()
        elif struck != Wording.of(event):
            gone = model and not model._base_manager.filter(pk=event.subject_id).exists()
            yield event, struck.blank() if gone else struck


def _tells_of_books(event: Event) -> bool:
    """A client audit records its figures on its engagement, whose id it shares, and which stays."""
    return not event.action.startswith("engagement.") or "materiality" in event.before | event.after


def _struck(event: Event, names: ErasedNames) -> Wording:
    summary, before, after = names.strike([event.summary, event.before, event.after])
    return replace(Wording.of(event), summary=summary, before=before, after=after)

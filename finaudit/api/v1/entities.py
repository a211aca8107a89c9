from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import Q, QuerySet, Subquery
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from finaudit.api.operations import Call, listing, operation
from finaudit.api.paging import Listing
from finaudit.api.shapes import OpenObject, gives, takes, text, whole
from finaudit.portfolios import services
from finaudit.portfolios.data import corrections, entity_merging
from finaudit.portfolios.data.schema import ColumnKind
from finaudit.portfolios.models import Entity, EntityNote, Observation, Portfolio, Revision, Role
from finaudit.portfolios.search.entities import narrow


@extend_schema_field({"oneOf": [{"type": "number"}, {"type": "string"}]})
class ValueField(s.CharField):
    """A number or text, as `values` gives it, spelt as the pages spell it."""

    def to_internal_value(self, data: Any) -> str:
        return f"{data:,.15g}" if type(data) in (int, float) else super().to_internal_value(data)


Shown = gives("Entity", Entity, "id portfolio key name exclusion")
Note = gives("EntityNote", EntityNote, "id entity author text created_at")
NewNote = takes("NewEntityNote", EntityNote, "text")
Exclusion = takes("Exclusion", excluded=s.BooleanField(), reason=text())
Merger = takes("Merger", into=whole(help_text="The id of the entity that stays."), reason=s.CharField())
NewKey = takes("NewKey", key=s.CharField(), reason=s.CharField())
Observed = gives(
    "Observation",
    entity=s.IntegerField(),
    key=s.CharField(),
    period=s.CharField(),
    period_end=s.DateField(allow_null=True),
    period_months=s.IntegerField(),
    version=s.IntegerField(help_text="The portfolio's version in which it got these values."),
    values=OpenObject(help_text="By column, with the outcome and the loss. Blank is null."),
)
Revised = gives("Revision", Revision, "key period_end period_months item first revised form filed size large")
Correction = takes(
    "Correction",
    period_end=s.DateField(allow_null=True, default=None),
    column=s.CharField(),
    value=ValueField(allow_null=True, help_text="Null clears it."),
    seen=ValueField(allow_null=True, help_text="The value that you read. If that has changed, 409."),
    reason=s.CharField(),
)


def _versions_since(portfolio: Portfolio, moment: datetime) -> int:
    """The first version published from that moment on."""
    first = portfolio.versions.filter(created_at__gte=moment).order_by("number").first()
    return first.number if first else portfolio.version + 1


def _changed(portfolio: Portfolio, moment: datetime) -> Q:
    rewritten = portfolio.observations.published(portfolio.version).filter(_rewritten(portfolio, moment))
    toggled = portfolio.events.filter(action__in=["entity.excluded", "entity.included"], at__gte=moment)
    ids = [int(pk) for pk in toggled.values_list("subject_id", flat=True)]
    return Q(pk__in=rewritten.values("entity")) | Q(pk__in=ids)


def _rewritten(portfolio: Portfolio, moment: datetime) -> Q:
    later = Q(added_in__gte=_versions_since(portfolio, moment))
    # Ids rise with versions, so the list can seek to the first of them.
    first = portfolio.observations.filter(later).order_by("added_in", "pk").values("pk")[:1]
    return later & Q(pk__gte=Subquery(first))


@listing(
    "portfolios/{portfolio}/entities/",
    Shown,
    _changed,
    key=s.CharField(required=False),
    q=s.CharField(required=False, help_text="Any part of a name or key."),
)
def list_entities(call: Call, portfolio: Portfolio) -> Listing:
    """In order of key."""
    found = narrow(portfolio.entities.published(portfolio.version), portfolio, call.query.pop("q", ""))
    return Listing(found.filter(**call.query), "key")


@operation("GET entities/{entity}/", Shown)
def get_entity(call: Call, entity: Entity) -> Entity:
    return entity


@listing("entities/{entity}/notes/", Note, "created_at")
def list_entity_notes(call: Call, entity: Entity) -> QuerySet[Any]:
    return entity.notes.all()


@operation("POST entities/{entity}/notes/", Note, NewNote, status=201)
def add_entity_note(call: Call, entity: Entity) -> EntityNote:
    return services.add_note(user=call.user, entity=entity, **call.data)


@operation("POST entities/{entity}/exclusion/", Shown, Exclusion)
def set_exclusion(call: Call, entity: Entity) -> Entity:
    """Leave the entity out of every analysis, with a reason, or bring it back."""
    corrections.set_exclusion(user=call.user, entity=entity, **call.data)
    return entity


@operation("POST entities/{entity}/merge/", Shown, Merger, role=Role.MANAGER)
def merge_entity(call: Call, entity: Entity) -> Entity:
    """Merge it into another, which is returned. Where both have a value for one period, that one's stands."""
    into = entity.portfolio.entities.filter(pk=call.data["into"]).first() or entity
    return entity_merging.merge_entities(user=call.user, entity=entity, into=into, reason=call.data["reason"])


@operation("POST entities/{entity}/key/", Shown, NewKey, role=Role.MANAGER)
def change_entity_key(call: Call, entity: Entity) -> Entity:
    """The entity that is returned has a new id. Later imports may use either key."""
    return entity_merging.change_key(user=call.user, entity=entity, **call.data)


@operation("POST entities/{entity}/corrections/", None, Correction)
def correct_value(call: Call, entity: Entity) -> None:
    """Change one stored value, with a reason for the trail."""
    call.data |= {name: call.data[name] or "" for name in ("value", "seen")}
    corrections.correct_value(user=call.user, entity=entity, **call.data)


@listing(
    "portfolios/{portfolio}/observations/",
    Observed,
    _rewritten,
    entity=whole(required=False),
    key=s.CharField(required=False),
    period_end=s.DateField(required=False),
)
def list_observations(call: Call, portfolio: Portfolio) -> Listing:
    """In the order in which they were last changed."""
    rows = portfolio.observations.published(portfolio.version).select_related("entity")
    if key := call.query.pop("key", None):
        rows = rows.filter(entity__in=portfolio.entities.filter(key=key))
    return Listing(rows.filter(**call.query), convert=partial(_with_values, portfolio))


@listing(
    "portfolios/{portfolio}/revisions/",
    Revised,
    key=s.CharField(required=False),
    large=s.BooleanField(required=False, allow_null=True, default=None),
)
def list_revisions(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    """Figures that a later filing gave differently. One may be a reclassification, and not an error."""
    asked = {name: value for name, value in call.query.items() if value is not None}
    return portfolio.revisions.published().filter(**asked)


def _with_values(portfolio: Portfolio, observations: list[Observation]) -> list[dict[str, Any]]:
    from finaudit.portfolios.data.rows import cells_of, load_rows

    stored = Observation.objects.filter(pk__in=[each.pk for each in observations]).order_by("pk")
    rows, columns = load_rows(stored, portfolio.schema), {}
    for cell in cells_of(portfolio.schema):
        values = cell.of(rows).tolist()
        in_words = cell.choices or (cell.column and cell.column.kind != ColumnKind.FIGURE)
        columns[cell.name] = [cell.show(value) or None for value in values] if in_words else values
    return [
        {
            "entity": each.entity_id,
            "key": each.entity.key,
            "period": each.period_label,
            "period_end": each.period_end,
            "period_months": each.period_months,
            "version": each.added_in,
            "values": {name: values[place] for name, values in columns.items()},
        }
        for place, each in enumerate(observations)
    ]

from typing import Any

from rest_framework import serializers as s

from finaudit.api.operations import Call, operation
from finaudit.api.shapes import gives, takes
from finaudit.api.v1.jobs import Started
from finaudit.erasure.services import plan_erasure, request_erasure
from finaudit.jobs.models import Job
from finaudit.portfolios.models import Entity, Import, Portfolio, Role

Planned = gives(
    "PlannedErasure",
    obstacles=s.ListField(child=s.CharField(), help_text="It is refused unless this is empty."),
    losses=s.ListField(child=s.CharField(), help_text="What would go, in words."),
)
Erasure = takes(
    "Erasure",
    reason=s.CharField(help_text="It stays in the trail, so it must not hold the names that go."),
    confirmation=s.CharField(help_text="The name of what is erased, or the key of an entity without one."),
)
_ASKING: dict[str, Any] = {"role": Role.MANAGER, "status": 202, "archived_too": True}


@operation("GET portfolios/{portfolio}/erasure/", Planned, role=Role.MANAGER)
def plan_portfolio_erasure(call: Call, portfolio: Portfolio) -> Any:
    return plan_erasure(user=call.user, target=portfolio)


@operation("POST portfolios/{portfolio}/erasure/", Started, Erasure, **_ASKING)
def erase_portfolio(call: Call, portfolio: Portfolio) -> Job:
    """This cannot be undone. Once it is done, the job is gone with the portfolio, and answers 404."""
    return request_erasure(user=call.user, target=portfolio, **call.data)


@operation("GET entities/{entity}/erasure/", Planned, role=Role.MANAGER)
def plan_entity_erasure(call: Call, entity: Entity) -> Any:
    return plan_erasure(user=call.user, target=entity)


@operation("POST entities/{entity}/erasure/", Started, Erasure, **_ASKING)
def erase_entity(call: Call, entity: Entity) -> Job:
    """This cannot be undone."""
    return request_erasure(user=call.user, target=entity, **call.data)


@operation("GET imports/{import}/erasure/", Planned, role=Role.MANAGER)
def plan_import_erasure(call: Call, upload: Import) -> Any:
    return plan_erasure(user=call.user, target=upload)


@operation("POST imports/{import}/erasure/", Started, Erasure, **_ASKING)
def erase_import(call: Call, upload: Import) -> Job:
    """Undo it if it is applied, and erase what it brought. This cannot be undone."""
    return request_erasure(user=call.user, target=upload, **call.data)

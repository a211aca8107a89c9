"""Pages about named individuals leave a record of who looked."""

from typing import Any

from django.core.cache import cache
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from finaudit.people.models import MessageImport
from finaudit.portfolios.models import Entity, EntityKind, Import
from finaudit.trail.services import record

_FRAGMENT_SECONDS = 60


class PersonViewMiddleware(MiddlewareMixin):
    """Records every answer whose address names a person or their case, whichever app gave it."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        match = request.resolver_match
        if not (match and response.status_code == 200 and request.method == "GET"):
            return response
        if (found := _person(match.kwargs)) is None:
            return response
        entity, engagement_id = found
        # The panels that a page fetches for itself are part of the same look.
        first = cache.add(f"viewed:{request.user.pk}:{entity.pk}", True, _FRAGMENT_SECONDS)
        if first or "HX-Request" not in request.headers:
            record(
                user=request.user,
                action="person.viewed",
                summary=f"Viewed {entity}",
                portfolio=entity.portfolio,
                subject=entity,
                after={"page": request.path},
                engagement_id=engagement_id,
            )
        return response


def _person(arguments: dict[str, Any]) -> tuple[Entity, int | None] | None:
    """Calling the entities something else does not end the record while their messages are held."""
    held = MessageImport.objects.filter(portfolio=OuterRef("portfolio"), source__state=Import.State.APPLIED)
    people = Entity.objects.filter(Q(portfolio__entity_kind=EntityKind.PERSON) | Exists(held))
    people = people.select_related("portfolio")
    if "entity_id" in arguments:
        return next(((entity, None) for entity in people.filter(pk=arguments["entity_id"])), None)
    if "case_id" in arguments:
        of_case = people.filter(cases=arguments["case_id"])
        return next(
            ((entity, of_case.values_list("cases__engagement", flat=True)[0]) for entity in of_case), None
        )
    return None

"""Who may do what in a portfolio: an outsider gets 404, and too low a role is not permitted."""

from typing import Any

from django.http import HttpRequest, QueryDict
from django.shortcuts import get_object_or_404

from finaudit.errors import Conflict, NotPermitted
from finaudit.portfolios.models import Entity, Membership, Portfolio, Role


def _standing(user: Any, portfolio: Portfolio) -> tuple[Role | None, bool]:
    """The user's role, and whether the portfolio is archived, as they are now."""
    own = Membership.objects.filter(portfolio=portfolio, user_id=user.pk or 0, user__is_active=True)
    found = own.values_list("role", "portfolio__archived_at").first()
    return (Role(found[0]), bool(found[1])) if found else (None, False)


def require_role(user: Any, portfolio: Portfolio, role: Role, *, archived_too: bool = False) -> Role:
    """Return the user's own role, or raise `NotPermitted` if it is below `role`.

    Every change needs more than a viewer's role, so this is also what keeps an archived portfolio read-only.
    """
    own, archived = _standing(user, portfolio)
    if own is None or own < role:
        raise NotPermitted(f"You need the {role.label.lower()} role in this portfolio to do that.")
    if archived and role > Role.VIEWER and not archived_too:
        raise Conflict("This portfolio is archived and read-only. A manager can restore it in Settings.")
    return own


def get_portfolio(
    request: HttpRequest, portfolio_id: int, role: Role = Role.VIEWER, *, archived_too: bool = False
) -> Portfolio:
    """The portfolio for a page. Templates can ask it `can_edit` (auditor) and `can_manage`."""
    portfolio = get_object_or_404(Portfolio.objects.visible_to(request.user), pk=portfolio_id)
    portfolio.role = require_role(request.user, portfolio, role, archived_too=archived_too)
    return portfolio


def get_entity(request: HttpRequest, entity_id: int, role: Role = Role.VIEWER) -> Entity:
    """The entity for a page, with its portfolio loaded as by `get_portfolio`."""
    entities = Entity.objects.visible_to(request.user).select_related("portfolio")
    # Signed work still links to an entity that has been merged into another.
    entity = entities.filter(pk=entity_id).first() or get_object_or_404(entities, merged=entity_id)
    entity.portfolio.role = require_role(request.user, entity.portfolio, role)
    return entity


def role_for_method(request: HttpRequest, to_change: Role) -> Role:
    """For a page that any member may read, and that takes a form from higher roles."""
    return to_change if request.method == "POST" else Role.VIEWER


def selected_ids(values: QueryDict) -> list[int]:
    """The repeated `entity` that the ranking, the map and the entity page send. Not yet looked up."""
    return [int(pk) for pk in values.getlist("entity") if pk.isdecimal() and len(pk) < 19]

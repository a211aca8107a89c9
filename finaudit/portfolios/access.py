"""Who may do what in a portfolio: an outsider gets 404, and too low a role is not permitted."""

from typing import Any

from django.http import HttpRequest, QueryDict
from django.shortcuts import get_object_or_404

from finaudit.errors import NotPermitted
from finaudit.portfolios.models import Entity, Membership, Portfolio, Role


def role_of(user: Any, portfolio: Portfolio) -> Role | None:
    role = (
        Membership.objects.filter(portfolio=portfolio, user_id=user.pk or 0, user__is_active=True)
        .values_list("role", flat=True)
        .first()
    )
    return Role(role) if role else None


def require_role(user: Any, portfolio: Portfolio, role: Role) -> Role:
    """Return the user's own role, or raise `NotPermitted` if it is below `role`."""
    own = role_of(user, portfolio)
    if own is None or own < role:
        raise NotPermitted(f"You need the {role.label.lower()} role in this portfolio to do that.")
    return own


def get_portfolio(request: HttpRequest, portfolio_id: int, role: Role = Role.VIEWER) -> Portfolio:
    """The portfolio for a page. Templates can ask it `can_edit` (auditor) and `can_manage`."""
    portfolio = get_object_or_404(Portfolio.objects.visible_to(request.user), pk=portfolio_id)
    portfolio.role = require_role(request.user, portfolio, role)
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

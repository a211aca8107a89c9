"""Keeping a manager in every portfolio as people leave. The administrator who does it sees no data."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from finaudit.accounts.models import User
from finaudit.accounts.services import HandOverNeeded, require_administrator, set_active
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.models import Membership, Portfolio, Role
from finaudit.portfolios.signals import member_changed
from finaudit.trail.services import record
from scoring.results.words import counted


def without_a_manager(leaver: User | None = None) -> QuerySet[Portfolio]:
    """The portfolios that have no active manager or, with `leaver`, that have none but them."""
    managers = Membership.objects.filter(role=Role.MANAGER)
    staying = managers.filter(user__is_active=True).exclude(user=leaver)
    portfolios = Portfolio.objects.exclude(pk__in=staying.values("portfolio")).order_by("pk")
    return (
        portfolios.filter(pk__in=managers.filter(user=leaver).values("portfolio")) if leaver else portfolios
    )


def successors(user: User, portfolio: Portfolio, leaver: User | None = None) -> QuerySet[User]:
    """Its own members. Only where none is left, anyone but the administrator who chooses."""
    people = User.objects.filter(is_active=True, is_service_account=False).exclude(
        pk=leaver.pk if leaver else 0
    )
    members = people.filter(memberships__portfolio=portfolio)
    return members if members.exists() else people.exclude(pk=user.pk)


@transaction.atomic
def hand_over(*, user: User, managers: Mapping[int, User], leaver: User | None = None) -> None:
    """Give each portfolio, by its id, a new manager. Then deactivate `leaver`, if there is one."""
    require_administrator(user)
    for portfolio_id, manager in sorted(managers.items()):
        portfolio = Portfolio.objects.lock(portfolio_id)
        if not without_a_manager(leaver).contains(portfolio):
            raise Conflict(f"Portfolio {portfolio_id} has a manager, who decides on its members.")
        if not successors(user, portfolio, leaver).contains(manager):
            raise UserError(f"{manager} cannot take over portfolio {portfolio_id}.")
        Membership.objects.update_or_create(
            portfolio=portfolio, user=manager, defaults={"role": Role.MANAGER}
        )
        summary = f"As administrator, handed portfolio {portfolio_id} over to {manager}"
        for trail in (portfolio, None):  # the members' and the administrators'
            record(user=user, action="member.handed_over", summary=summary, portfolio=trail, subject=manager)
        member_changed.send(Portfolio, portfolio=portfolio, member=manager, user=user)
    if leaver:
        set_active(user=user, member=leaver, active=False)


def require_hand_over(member: User, **_: Any) -> None:
    """Refuse a deactivation that strands a portfolio. The locks make two of them take turns."""
    for portfolio_id in member.memberships.order_by("portfolio").values_list("portfolio", flat=True):
        Portfolio.objects.lock(portfolio_id)
    if stranded := without_a_manager(member).count():
        raise HandOverNeeded(f"{member} is the only manager of {counted(stranded, 'portfolio')}.")

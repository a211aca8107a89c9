"""The one gate for writing into an engagement: who may, and that it is not sealed.

The gate locks the portfolio's row until the transaction ends. Sealing, dismissing and changes of members
take the same lock, so a write either commits before them or sees them. On SQLite the transaction itself is
that lock.
"""

from django.db import transaction
from django.db.models import QuerySet

from finaudit.accounts.models import User
from finaudit.cases.models import Case, Engagement, State
from finaudit.cases.names import names_in
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Import, Portfolio, Role


def require_access(
    user: User, engagement: Engagement, role: Role = Role.VIEWER, *, archived_too: bool = False
) -> None:
    require_role(user, engagement.portfolio, role, archived_too=archived_too)
    if Engagement.objects.hidden_from(user).contains(engagement):
        raise NotPermitted("This engagement is closed to its own team.")


def lock_engagement(
    *, user: User | None, engagement_id: int, role: Role = Role.AUDITOR, addendum: bool = False
) -> Engagement:
    """Call this first in the transaction of every write, and use the fresh row that it returns.

    `user` is None for a rule. Only an addendum passes a seal.
    """
    if not transaction.get_connection().in_atomic_block:
        raise RuntimeError("An engagement can only be locked inside a transaction.")
    row = Engagement.objects.filter(pk=engagement_id)
    portfolio = Portfolio.objects.lock(row.values_list("portfolio", flat=True).get())
    engagement = row.get()
    engagement.portfolio = portfolio
    if user is not None:
        require_access(user, engagement, role)
    if engagement.sealed_at and not addendum:
        raise Conflict(f"{engagement} is sealed, so nothing in it can change. You can record an addendum.")
    return engagement


def lock_case(*, user: User, case: Case, role: Role = Role.AUDITOR, closed_too: bool = False) -> Case:
    """The case as it is now, with its engagement locked."""
    engagement = lock_engagement(user=user, engagement_id=case.engagement_id, role=role)
    case = engagement.cases.get(pk=case.pk)
    if case.state == State.CLOSED and not closed_too:
        approver = names_in(case).of(case.approved_by)
        raise Conflict(f"This case was approved by {approver} and is closed. A manager can reopen it.")
    return case


def people_of(engagement: Engagement, role: Role = Role.VIEWER) -> QuerySet[User]:
    """The active people who can see the engagement and have at least `role`."""
    members = engagement.portfolio.memberships.filter(role__gte=role).values("user")
    people = User.objects.filter(pk__in=members, is_active=True, is_service_account=False)
    return people.filter(pk__in=engagement.team.all()) if engagement.team_only else people


def lock_engagement_of(user: User, upload: Import) -> None:
    """For a kind of file that belongs to an engagement."""
    engagement = lock_engagement(user=user, engagement_id=upload.engagement_id or 0)
    if engagement.portfolio_id != upload.portfolio_id:
        raise UserError("The engagement belongs to another portfolio.")

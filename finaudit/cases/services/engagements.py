"""Setting up an engagement, sealing it, and adding to it afterwards."""

from collections.abc import Iterable
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.guard import lock_engagement, people_of
from finaudit.cases.models import Addendum, Case, Engagement, Procedure, SelfReview, workers
from finaudit.cases.services.changes import Change, assign, checked, next_version
from finaudit.cases.services.evidence import describe, stored
from finaudit.cases.services.notifications import notify
from finaudit.cases.services.opening import schedule_rule
from finaudit.cases.services.recording import record_in
from finaudit.cases.services.signing import freeze_engagement
from finaudit.cases.services.staffing import follow_team
from finaudit.cases.signals import materiality_typed
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Portfolio, Role
from finaudit.trail.services import record
from scoring.results.words import counted

FIELDS = ("name", "materiality", "report_date", "standard", "rule", "team_only")
REPORT_YEARS = range(1900, 2200)


@transaction.atomic
def create_engagement(
    *, user: User, portfolio: Portfolio, name: str, team: Iterable[User] = (), **fields: Any
) -> Engagement:
    """`fields` are any of `FIELDS`."""
    require_role(user, portfolio, Role.MANAGER)
    engagement = Engagement(portfolio=portfolio)
    change = _configure(user, engagement, {"name": name, **fields}, team)
    record_in(engagement, user, "engagement.created", after=change.after)
    schedule_rule(engagement)
    return engagement


@transaction.atomic
def update_engagement(
    *, user: User, engagement: Engagement, version: int, team: Iterable[User] | None = None, **fields: Any
) -> Engagement:
    """Change any of `FIELDS`, and the team unless it is None."""
    engagement = lock_engagement(user=user, engagement_id=engagement.pk, role=Role.MANAGER)
    engagement.version = next_version(engagement.version, version, "this engagement")
    change = _configure(user, engagement, fields, engagement.team.all() if team is None else team)
    if "materiality" in change.after:
        materiality_typed.send(Engagement, engagement=engagement)
    if change:
        record_in(engagement, user, "engagement.changed", before=change.before, after=change.after)
        follow_team(engagement, user)
    if "rule" in change.after:
        schedule_rule(engagement)
    return engagement


def _configure(user: User, engagement: Engagement, fields: dict[str, Any], team: Iterable[User]) -> Change:
    change = assign(engagement, fields, FIELDS)
    if engagement.materiality is not None and engagement.materiality <= 0:
        raise UserError("Materiality must be more than zero.")
    if engagement.report_date and engagement.report_date.year not in REPORT_YEARS:
        raise UserError(f"Check the year of the report date: {engagement.report_date.year} cannot be meant.")
    others = (
        Engagement.objects.visible_to(user).filter(portfolio=engagement.portfolio).exclude(pk=engagement.pk)
    )
    if "name" in change.after and others.filter(name__iexact=engagement.name).exists():
        raise UserError(f"This portfolio already has an engagement named {engagement.name}.")
    engagement.save()

    # Whoever closes an engagement stays on its team, so it always has a manager who can open it again.
    old = set(engagement.team.all())
    new = {*team, user} if engagement.team_only else set()
    members = set(engagement.portfolio.memberships.values_list("user", flat=True))
    if strangers := [str(person) for person in new - old if person.pk not in members]:
        raise UserError(f"Only members of the portfolio can be on the team, not {', '.join(strangers)}.")
    engagement.team.set(new)
    change.note("team", sorted(person.email for person in old), sorted(person.email for person in new))
    return change


def needing_a_manager(user: User, portfolio: Portfolio) -> QuerySet[Engagement]:
    """The closed engagements without a manager to which this user may bring one.

    That is for the team's own auditors to do. With none left it takes a manager who is also an
    administrator, or any manager could get in by first removing the team from the portfolio.
    """
    able = workers().filter(portfolio=portfolio)
    managers = able.filter(role=Role.MANAGER)
    stranded = portfolio.engagements.filter(team_only=True).exclude(team__in=managers.values("user"))
    if user.is_administrator and managers.filter(user=user).exists():
        return stranded.exclude(team__in=able.values("user"))
    return stranded.filter(team__in=able.filter(user=user).values("user"))


@transaction.atomic
def appoint_manager(*, user: User, engagement: Engagement, manager: User) -> Engagement:
    """Put a manager on a closed team that has none. A sealed one needs that too, to stay readable."""
    engagement = lock_engagement(user=None, engagement_id=engagement.pk, addendum=True)
    if not needing_a_manager(user, engagement.portfolio).contains(engagement):
        raise NotPermitted("Only a closed team without a manager can be given one, and only by its auditors.")
    if not workers().filter(portfolio=engagement.portfolio, user=manager, role=Role.MANAGER).exists():
        raise UserError(f"{manager} is not a manager of this portfolio.")
    engagement.team.add(manager)
    record_in(
        engagement, user, "engagement.manager_appointed", after={"manager": manager.email, "id": manager.pk}
    )
    notify(people_of(engagement), user, f"put {manager} on a closed team as its manager", engagement)
    return engagement


@transaction.atomic
def seal_engagement(*, user: User, engagement: Engagement) -> Engagement:
    """There is no way back: from here on the guard refuses everything but an addendum."""
    engagement = lock_engagement(user=user, engagement_id=engagement.pk, role=Role.MANAGER)
    if user.is_service_account:
        raise NotPermitted("A service account cannot seal an engagement. A person must.")
    if left := engagement.cases.unfinished().count():
        cases = counted(left, "case is", "cases are")
        raise Conflict(f"{cases} not closed yet. Every case must be approved before the seal.")
    blank = engagement.cases.filter(procedures__in=Procedure.objects.without_a_result()).distinct()
    if numbers := [str(number) for number in blank.order_by("number").values_list("number", flat=True)]:
        raise Conflict(
            "Some procedures are done but have no result. Reopen these cases and record it: "
            f"{', '.join(numbers)}."
        )
    engagement.sealed_at, engagement.sealed_by = timezone.now(), user
    engagement.save(update_fields=["sealed_at", "sealed_by"])
    after = {"cases": engagement.cases.count(), **freeze_engagement(engagement)}
    record_in(engagement, user, "engagement.sealed", after=after)
    return engagement


def add_addendum(
    *,
    user: User,
    engagement: Engagement,
    reason: str,
    text: str,
    case: Case | None = None,
    file: File | None = None,
) -> Addendum:
    """Record who adds what to a sealed engagement, when and why. A file joins the evidence of `case`."""
    if case and case.engagement_id != engagement.pk:
        raise UserError("That case belongs to another engagement.")
    if file is not None and case is None:
        raise UserError("Choose the case that the file is evidence for.")
    with stored(file) as evidence, transaction.atomic():
        engagement = lock_engagement(user=user, engagement_id=engagement.pk, addendum=True)
        if not engagement.sealed_at:
            raise Conflict("This engagement is not sealed, so change the case itself.")
        reason, text = checked(Addendum, "reason", reason), checked(Addendum, "text", text)
        addendum = engagement.addenda.create(
            case=case, reason=reason, text=text, author=user, author_name=user.signature
        )
        after = {
            "addendum": addendum.pk,
            "case": case.number if case else None,
            "reason": reason,
            "text": text,
        }
        if evidence and case:
            evidence.case, evidence.addendum, evidence.added_by = case, addendum, user
            evidence.save()
            after |= describe(evidence)
        record_in(engagement, user, "engagement.addendum_added", after=after)
    return addendum


@transaction.atomic
def set_self_review(*, user: User, portfolio: Portfolio, allowed: bool) -> None:
    Portfolio.objects.lock(portfolio.pk)
    require_role(user, portfolio, Role.MANAGER)
    if allowed and workers().filter(portfolio=portfolio).count() > 1:
        raise Conflict("Self-review is only for a portfolio that one person works alone.")
    if allowed:
        _, changed = SelfReview.objects.get_or_create(portfolio=portfolio)
    else:
        changed = SelfReview.objects.filter(portfolio=portfolio).delete()[0] > 0
    if changed:
        for engagement in portfolio.engagements.unsealed():
            follow_team(engagement, user)
        before, after = {"self_review": not allowed}, {"self_review": allowed}
        record(
            user=user,
            action="portfolio.self_review_set",
            portfolio=portfolio,
            subject=portfolio,
            before=before,
            after=after,
        )

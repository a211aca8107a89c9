"""Keeping teams and plans true as people come and go."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q

from finaudit.accounts.models import User
from finaudit.cases.guard import lock_engagement, people_of
from finaudit.cases.models import Activity, Case, Engagement, SelfReview
from finaudit.cases.services.changes import Change
from finaudit.cases.services.notifications import notify
from finaudit.cases.services.recording import log, record_in
from finaudit.portfolios.models import Portfolio, Role
from scoring.results.words import counted


def self_review_allowed(portfolio_id: int) -> bool:
    return SelfReview.objects.in_force().filter(portfolio_id=portfolio_id).exists()


def approvers(case: Case) -> list[User]:
    """The managers who can see the case and are not barred from approving it."""
    managers = people_of(case.engagement, Role.MANAGER)
    if case.pk and not self_review_allowed(case.engagement.portfolio_id):
        managers = managers.exclude(pk__in=case.preparers.all())
    return list(managers)


def waits_for(case: Case) -> list[User]:
    """The named reviewer if they can approve it, and otherwise all who can."""
    able = approvers(case)
    return [person for person in able if person == case.reviewer] or able


def mend_plan(case: Case, user: User | None) -> None:
    """Take out of a locked case's plan whoever can no longer do their part."""
    change, reasons = Change(), []
    if case.assignee and not people_of(case.engagement, Role.AUDITOR).contains(case.assignee):
        reasons.append(f"Assignee: none, since {case.assignee} can no longer work on it")
        change.note("assignee", case.assignee, None)
        case.assignee = None
    if case.reviewer and case.reviewer not in approvers(case):
        reasons.append(f"Reviewer: none, since {case.reviewer} can no longer approve it")
        change.note("reviewer", case.reviewer, None)
        case.reviewer = None
    if change:
        case.plan_version += 1
        log(case, user, Activity.Kind.PLANNED, "; ".join(reasons), before=change.before, after=change.after)


def follow_team(engagement: Engagement, user: User | None) -> None:
    """Mend the plans of a locked engagement, and tell its managers of work that is now nobody's."""
    cases = engagement.cases.unfinished()
    gone = Q(assignee__isnull=False) & ~Q(assignee__in=people_of(engagement, Role.AUDITOR))
    able = Q(reviewer__in=people_of(engagement, Role.MANAGER)) & ~Q(pk__in=cases.prepared_by_their_reviewer())
    orphans = cases.filter(gone).count()
    for case in cases.filter(gone | Q(reviewer__isnull=False) & ~able).order_by("pk"):
        mend_plan(case, user)
    if orphans and user:
        deed = f"changed someone's access, which left {counted(orphans, 'case')} without an assignee"
        notify(people_of(engagement, Role.MANAGER), user, deed, engagement)


def follow_member(member: User, portfolios: Iterable[Portfolio], user: User | None) -> None:
    """After a change of the member's role or account. Who leaves a portfolio leaves its closed teams too."""
    locked = [Portfolio.objects.lock(pk) for pk in sorted(portfolio.pk for portfolio in portfolios)]
    for portfolio in locked:
        if not portfolio.memberships.filter(user=member).exists():
            for engagement in portfolio.engagements.filter(team=member):
                engagement.team.remove(member)
                if not engagement.sealed_at:
                    engagement.version += 1
                    engagement.save(update_fields=["version"])
                summary = f"{member} left the portfolio, and so the team of {engagement}"
                before = {"member": member.email}
                record_in(engagement, user, "engagement.member_left", summary=summary, before=before)
        for engagement in portfolio.engagements.unsealed():
            follow_team(engagement, user)


def mend_all_plans() -> None:
    """After an upgrade, since who may do a part can differ from one release to the next."""
    for pk in Engagement.objects.unsealed().values_list("pk", flat=True):
        with transaction.atomic():
            follow_team(lock_engagement(user=None, engagement_id=pk), None)

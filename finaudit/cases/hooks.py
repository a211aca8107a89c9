"""How cases join the apps below them, which cannot import this one."""

from typing import Any

from django.db.models import Exists, OuterRef
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.accounts.signals import user_deactivated
from finaudit.cases import ranking
from finaudit.cases.models import Basis, Dismissal, State
from finaudit.cases.services.notifications import notify_of_high_band
from finaudit.cases.services.opening import schedule_rule
from finaudit.cases.services.recording import record_in
from finaudit.cases.services.staffing import follow_member
from finaudit.cases.verification import addendum_faults, evidence_faults, signature_faults
from finaudit.jobs.services import enqueue
from finaudit.portfolios.models import Entity, Portfolio
from finaudit.portfolios.search.searchable_text import fold
from finaudit.portfolios.signals import entities_merged, member_changed, portfolio_created
from finaudit.risk import case_states
from finaudit.risk.moves import Moves
from finaudit.risk.signals import collecting_references, ranking_published
from finaudit.trail.verification import register_check


def connect() -> None:
    register_check(evidence_faults)
    register_check(signature_faults)
    register_check(addendum_faults)
    portfolio_created.connect(_create_first_engagement)
    entities_merged.connect(_follow_merger)
    member_changed.connect(_follow_member)
    user_deactivated.connect(_follow_deactivation)
    ranking_published.connect(_follow_ranking)
    collecting_references.connect(_cited_by_cases)
    case_states.register(ranking)


def _cited_by_cases(portfolio: Portfolio, **_: Any) -> set[int | str]:
    bases = Basis.objects.filter(case__engagement__portfolio=portfolio, risk__has_key="run")
    return {
        cited for run in bases.values_list("risk__run__id", "risk__run__snapshot_sha256") for cited in run
    }


def _follow_ranking(portfolio: Portfolio, moves: Moves, **_: Any) -> None:
    if not moves.is_first:
        notify_of_high_band(portfolio, moves.newly_high())
    if Dismissal.objects.standing().filter(portfolio=portfolio).exists():
        enqueue("cases.dismissals", portfolio=portfolio)
    for engagement in portfolio.engagements.unsealed():
        schedule_rule(engagement)


def _follow_merger(entity: Entity, into: Entity, user: User, **_: Any) -> None:
    """An approved case stays as it was signed, and so does one of two that are open in one area."""
    taken = into.cases.unfinished().filter(engagement=OuterRef("engagement"), area=OuterRef("area"))
    for case in (
        entity.cases.filter(engagement__sealed_at=None).exclude(state=State.CLOSED).exclude(Exists(taken))
    ):
        case.entity, case.folded, case.updated_at = (
            into,
            f"{case.folded} {fold(into.key, '')}",
            timezone.now(),
        )
        case.save(update_fields=["entity", "folded", "updated_at"])
        summary = f"{case} ({case.engagement}) followed its entity"
        keys = {"before": {"entity": entity.key}, "after": {"entity": into.key}}
        record_in(case.engagement, user, "case.moved", subject=case, summary=summary, **keys)


def _follow_member(portfolio: Portfolio, member: User, user: User, **_: Any) -> None:
    follow_member(member, [portfolio], user)


def _follow_deactivation(member: User, user: User, **_: Any) -> None:
    follow_member(member, Portfolio.objects.filter(memberships__user=member), user)


def _create_first_engagement(portfolio: Portfolio, user: Any, **_: Any) -> None:
    engagement = portfolio.engagements.create(name="First engagement")
    record_in(engagement, user, "engagement.created", after={"name": engagement.name})

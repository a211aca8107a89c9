"""What every change to a case shares: its timeline, the trail, the signal and the state that follows."""

from typing import Any

from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.models import Activity, Case, Engagement, State
from finaudit.cases.services.signing import freeze_case
from finaudit.cases.signals import case_changed
from finaudit.trail.services import record

Kind = Activity.Kind
Values = dict[str, Any] | None


def record_in(engagement: Engagement, user: User | None, action: str, **details: Any) -> None:
    """Write an event that only those who can see the engagement will see."""
    details.setdefault("subject", engagement)
    record(user=user, action=action, portfolio=engagement.portfolio, engagement_id=engagement.pk, **details)


def log(
    case: Case,
    user: User | None,
    kind: Activity.Kind,
    text: str = "",
    *,
    state: State | None = None,
    before: Values = None,
    after: Values = None,
) -> Activity:
    """Save the locked case, in its new state if one is given, and record what was done to it."""
    before, after = dict(before or {}), dict(after or {})
    if state and state != case.state:
        before["state"], after["state"], case.state = case.state, state, state
    case.updated_at = timezone.now()
    case.save()
    activity = case.activities.create(
        kind=kind, user=user, user_name=user.signature if user else "", text=text
    )
    if user and kind in Activity.PREPARING:
        case.preparers.add(user)
    if kind == Kind.APPROVED:
        after |= freeze_case(case)
    summary = f"{case} ({case.engagement}): {kind.label}"
    record_in(
        case.engagement, user, f"case.{kind}", subject=case, summary=summary, before=before, after=after
    )
    case_changed.send(Case, case=case, action=kind.value, user=user)
    return activity


def unsign(case: Case) -> None:
    """Take the submission off a case, unsaved. Its timeline keeps the line."""
    case.submitted_by = case.submitted_at = None
    case.names = {}

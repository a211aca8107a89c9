"""What the pages of lower apps show of cases, without importing this one."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from finaudit.accounts.models import User
from finaudit.cases.models import Case, Engagement, Notification, State
from finaudit.cases.names import names_in
from finaudit.portfolios.models import Entity
from finaudit.risk.case_states import CaseMark
from finaudit.risk.models import Score

register = template.Library()

TONES = {
    State.IN_PROGRESS: "info",
    State.IN_REVIEW: "warning",
    State.RETURNED: "danger",
    State.CLOSED: "good",
}
SHOWN_AT_HOME = 6


@register.filter
def named_in(named: User | Entity | None, work: Case | Engagement) -> str:
    """The name that signed work knows someone by."""
    return names_in(work).of(named or None)


@register.simple_tag
def case_state(case: Case) -> str:
    return format_html(
        '<span class="badge {}">{}</span>', TONES.get(State(case.state), ""), case.get_state_display()
    )


@register.simple_tag
def case_mark(mark: CaseMark | None, entity_id: int) -> str:
    if not mark:
        return ""
    pk, state = mark
    if state == "dismissed":
        return format_html(
            '<a class="badge" href="{}">Dismissed</a>', reverse("cases:entity", args=[entity_id])
        )
    case = Case(pk=pk, state=state)
    return format_html('<a href="{}">{}</a>', case.get_absolute_url(), case_state(case))


@register.simple_tag(takes_context=True)
def entity_cases(context: Any, entity: Entity) -> dict[str, Any]:
    user = context["request"].user
    current = list(entity.cases.current_for(user))
    cases = [case for case in current if case.state != State.CLOSED]
    free = (
        entity.portfolio.engagements.visible_to(user)
        .unsealed()
        .exclude(pk__in=[c.engagement_id for c in cases])
    )
    dismissal = None if current else entity.dismissals.standing().first()
    scored = Score.objects.latest_of(entity.portfolio).filter(entity=entity)
    return {
        "cases": cases,
        "dismissal": dismissal,
        "can_dismiss": entity.portfolio.can_edit and not (current or dismissal) and scored.exists(),
        "can_open": not cases or free.exists(),
    }


@register.simple_tag(takes_context=True)
def my_work(context: Any) -> dict[str, Any]:
    user = context["request"].user
    mine, waiting = Case.objects.assigned_to(user), Case.objects.awaiting(user)
    return {
        "mine": mine.prefetch_related("engagement")[:SHOWN_AT_HOME],
        "mine_count": mine.count(),
        "waiting": waiting.prefetch_related("submitted_by")[:SHOWN_AT_HOME],
        "waiting_count": waiting.count(),
    }


@register.simple_tag(takes_context=True)
def review_count(context: Any) -> int:
    return Case.objects.awaiting(context["request"].user).count()


@register.simple_tag(takes_context=True)
def unread_notifications(context: Any) -> int:
    return Notification.objects.visible_to(context["request"].user).unread().count()

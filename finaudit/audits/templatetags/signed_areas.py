"""What the pages of cases show of a client audit, without importing this app."""

from typing import Any

from django import template

from finaudit.audits.models import ClientAudit
from finaudit.audits.planning import lacking_a_case
from finaudit.audits.summary.movements import Moved, moved_since_signing
from finaudit.cases.models import Case, Engagement

register = template.Library()


@register.simple_tag
def moved_in(case: Case) -> list[Moved]:
    audits = ClientAudit.objects.filter(pk=case.engagement_id, entity=case.entity_id)
    return moved_since_signing(audit, [case]) if case.submitted_at and (audit := audits.first()) else []


@register.simple_tag
def open_ends(engagement: Engagement) -> dict[str, Any]:
    audit = ClientAudit.objects.filter(pk=engagement.pk).first()
    return {"moved": moved_since_signing(audit), "lacking": lacking_a_case(audit)} if audit else {}

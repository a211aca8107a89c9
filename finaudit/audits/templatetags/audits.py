"""What the pages of lower apps show of a client audit."""

from typing import Any

from django import template

from finaudit.audits.models import ClientAudit
from finaudit.portfolios.models import Portfolio

register = template.Library()


@register.simple_tag(takes_context=True)
def latest_audit(context: Any, portfolio: Portfolio) -> ClientAudit | None:
    audits = ClientAudit.objects.visible_to(context["request"].user).filter(engagement__portfolio=portfolio)
    return audits.order_by("year_end", "pk").last()

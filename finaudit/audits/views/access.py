"""Finding a client audit for a page: 404 outside its portfolio or team, 403 for too low a role."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from finaudit.accounts.access import acting_user
from finaudit.audits.models import ClientAudit
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Role


def get_audit(request: HttpRequest, engagement_id: int, role: Role = Role.VIEWER) -> ClientAudit:
    audits = ClientAudit.objects.visible_to(acting_user(request))
    related = audits.select_related("engagement__portfolio", "entity", "balances", "ledger")
    audit = get_object_or_404(related, pk=engagement_id)
    audit.engagement.portfolio.role = require_role(request.user, audit.engagement.portfolio, role)
    return audit


def audit_page(request: HttpRequest, template: str, audit: ClientAudit, **more: Any) -> HttpResponse:
    """For a template that extends `audits/base.html`."""
    engagement, portfolio = audit.engagement, audit.engagement.portfolio
    years = ClientAudit.objects.visible_to(acting_user(request)).filter(engagement__portfolio=portfolio)
    context = {
        "audit": audit,
        "engagement": engagement,
        "portfolio": portfolio,
        "editable": portfolio.can_edit and not engagement.sealed_at,
        "other_years": years.exclude(pk=audit.pk).select_related("engagement").order_by("-year_end"),
        "places": audit.decimals,
    }
    return render(request, template, context | more)

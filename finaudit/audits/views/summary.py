"""The summary of misstatements, and the adjusted trial balance."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from finaudit.accounts.access import acting_user
from finaudit.audits.models import Account
from finaudit.audits.services.exports import adjusted_balances, export_summary, summary_for
from finaudit.audits.summary.movements import perhaps_booked
from finaudit.audits.views.access import audit_page, get_audit
from finaudit.cases.models import Misstatement
from finaudit.cases.services.misstatements import mark_booked
from finaudit.portfolios.models import Role
from finaudit.web.downloads import asked_format, pdf_response
from finaudit.web.paging import Page, numbered_page


@require_GET
def summary(request: HttpRequest, engagement_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id)
    if not audit.balances:
        return redirect("audits:books", audit.pk)
    own = summary_for(acting_user(request), audit)
    page: Page[Misstatement] = numbered_page(request, own.misstatements)
    return audit_page(
        request,
        "audits/summary.html",
        audit,
        summary=own,
        totals=own.totals,
        effects=[*own.headlines, *own.areas],
        page=page,
        perhaps_booked=perhaps_booked(audit, page),
        trivial=audit.materiality and audit.materiality.trivial,
        places=own.places,
    )


@require_GET
def adjusted(request: HttpRequest, engagement_id: int) -> HttpResponseBase:
    user, audit = acting_user(request), get_audit(request, engagement_id)
    if "format" in request.GET:
        return adjusted_balances(user, audit).download(
            user, audit.engagement.portfolio, asked_format(request)
        )
    own = summary_for(user, audit)
    page: Page[Account] = numbered_page(request, own.accounts)
    rows, total = own.of_accounts(page), own.all_accounts
    return audit_page(
        request, "audits/adjusted.html", audit, page=page, rows=rows, total=total, places=own.places
    )


@require_GET
def paper(request: HttpRequest, engagement_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id)
    content = export_summary(user=acting_user(request), audit=audit)
    return pdf_response(content, f"{audit.engagement} summary of misstatements")


@require_POST
def booked(request: HttpRequest, engagement_id: int, misstatement_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id, Role.AUDITOR)
    row = get_object_or_404(Misstatement, case__engagement=audit.pk, pk=misstatement_id)
    mark_booked(user=acting_user(request), misstatement=row, booked="booked" in request.POST)
    return redirect(reverse("audits:summary", args=[audit.pk], fragment=f"m{row.pk}"))

"""The ranked accounts, and one account with its trend and explanation."""

from datetime import timedelta
from itertools import accumulate
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.audits.forms import ExplanationForm
from finaudit.audits.models import Account, ClientAudit
from finaudit.audits.schedules import Schedules
from finaudit.audits.services import exports
from finaudit.audits.services.explanations import explain
from finaudit.audits.views.access import audit_page, get_audit
from finaudit.audits.views.books import under_way
from finaudit.books.accounts.books import NIL, Posted, month_end
from finaudit.cases.services.changes import Stale
from finaudit.ledger.lines.query import exactly
from finaudit.portfolios.access import role_for_method
from finaudit.portfolios.models import Role
from finaudit.readers.accounts.items import INCOME, AccountItem, usual_side
from finaudit.web.downloads import asked_format
from finaudit.web.errors import refusals_on
from finaudit.web.paging import keyset_page

PAGE_SIZE = 30


def _chosen(request: HttpRequest, audit: ClientAudit) -> QuerySet[Account]:
    accounts = audit.accounts.matching(request.GET.get("q", ""), request.GET.get("area", ""))
    return accounts.exclude(rank=None).defer("postings").order_by("rank")


@require_GET
def accounts(request: HttpRequest, engagement_id: int) -> HttpResponse:
    work = under_way(get_audit(request, engagement_id))
    audit = get_audit(request, engagement_id)  # Afterwards, since the job may just have ended.
    page = keyset_page(request, _chosen(request, audit), PAGE_SIZE)
    return audit_page(request, "audits/accounts.html", audit, page=page, **work)


@require_GET
def export(request: HttpRequest, engagement_id: int) -> HttpResponseBase:
    audit = get_audit(request, engagement_id)
    table = exports.ranked_accounts(audit, _chosen(request, audit))
    return table.download(request.user, audit.engagement.portfolio, asked_format(request))


@require_http_methods(["GET", "POST"])
def account(request: HttpRequest, engagement_id: int, pk: int) -> HttpResponse:
    audit = get_audit(request, engagement_id, role_for_method(request, Role.AUDITOR))
    row = get_object_or_404(audit.accounts.select_related("explained_by"), pk=pk)
    form = ExplanationForm(
        request.POST or None, initial={"explanation": row.explanation, "version": row.version}
    )
    if form.is_valid():
        with refusals_on(form):
            try:
                explain(user=acting_user(request), account=row, **form.cleaned_data)
            except Stale:  # The page now shows theirs, so saving again replaces it.
                form.data = {**request.POST.dict(), "version": row.version}
                raise
            messages.success(request, "The explanation is saved.")
            return redirect(row)
    context: dict[str, Any] = {
        "account": row,
        "line": Schedules(audit).of_accounts([row])[0],
        "form": form,
        "changes": row.changes.select_related("balances").order_by("-pk")[:20],
    }
    if row.postings:
        context |= _trend(audit, row, Posted.from_json(row.postings))
    return audit_page(request, "audits/account.html", audit, **context)


def _trend(audit: ClientAudit, row: Account, posted: Posted) -> dict[str, Any]:
    """An income account shows each month's amount, and any other its balance at each month's end."""
    area, months = AccountItem(row.area), [month_end(audit.year_end, back) for back in range(-11, 1)]
    opening = NIL if area in INCOME else row.prior_balance
    start = row.balance - posted.moved if opening is None else opening
    balances, side = list(accumulate(posted.months, initial=start))[1:], usual_side(area)
    series = [("This year", posted.months, "accent"), ("Last year", posted.prior_months, "muted")]
    data = [
        {
            "name": name,
            "x": [f"{month:%b}" for month in months],
            "y": [float(side * amount) for amount in amounts],
            "marker": {"color": f"var(--{colour})"},
            "hovertemplate": "%{x}: %{y:,.0f}<extra></extra>",
            **({"type": "bar"} if area in INCOME else {"type": "scatter", "mode": "lines+markers"}),
        }
        for name, amounts, colour in (series if area in INCOME else [("Balance", tuple(balances), "accent")])
        if amounts
    ]
    layout = {"xaxis": {"type": "category"}, "yaxis": {"rangemode": "tozero"}, "showlegend": len(data) > 1}
    begins = month_end(audit.year_end, -12) + timedelta(days=1)
    what = "Amount in each month" if area in INCOME else "Balance at each month's end"
    return {
        "posted": posted,
        "lines_query": urlencode(
            {"account": exactly(posted.account), "date_from": begins, "date_to": audit.year_end}
        ),
        "months": list(zip(months, posted.months, balances, strict=True)),
        "trend": {"data": data, "layout": layout},
        "trend_title": f"{what}, {'debits' if side > 0 else 'credits'} upwards",
        # Retained earnings take last year's result without an entry in most packages.
        "unposted": NIL if area == AccountItem.RETAINED_EARNINGS else row.balance - balances[-1],
    }

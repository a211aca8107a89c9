"""Every line of a ledger: filtered, totalled and exported."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from finaudit.accounts.access import acting_user
from finaudit.accounts.models import User
from finaudit.jobs.services import enqueue
from finaudit.ledger.exports import query_sheet
from finaudit.ledger.lines.answers import GROUPS, ORDERS, Found, Groups
from finaudit.ledger.listing import tested, with_marks
from finaudit.ledger.models import Ledger
from finaudit.ledger.query_forms import QueryForm
from finaudit.ledger.services.recording import record_work
from finaudit.ledger.views.access import get_ledger, ledger_context
from finaudit.spreadsheets import CONTENT_TYPES
from finaudit.web.downloads import DIRECT_XLSX_ROWS, sheet_response
from finaudit.web.paging import Page, numbered_page, query_with


@require_safe
def lines(request: HttpRequest, ledger_id: int) -> HttpResponseBase:
    ledger = get_ledger(request, ledger_id)
    run = tested(ledger)
    form = QueryForm(run, request.GET)
    if not form.is_valid():
        return render(request, "ledger/lines.html", ledger_context(ledger, form=form))
    query, group, order = form.query(), form.cleaned_data["group"], request.GET.get("sort", "")
    found = Found(run, query, order if order in ORDERS else "row")
    listed: Any = Groups(found, group) if group else found
    if (kind := request.GET.get("format", "")) in CONTENT_TYPES:
        user, asked = acting_user(request), {"query": query.given, "group": group, "order": found.order}
        record_work(
            user, ledger, "ledger.exported", f"Exported lines of {ledger}", after=asked | {"format": kind}
        )
        if kind == "xlsx" and len(listed) > DIRECT_XLSX_ROWS:
            return export_later(user, ledger, "ledger.export_lines", **asked)
        return sheet_response(query_sheet(ledger, query, group, found.order), kind, f"{ledger} lines")
    page: Page[Any] = numbered_page(request, listed)
    digits = (digit for test in run.summary.digits for digit in test.table)
    context = ledger_context(
        ledger,
        form=form,
        page=page,
        asked=query,
        total=found.total,
        usual=found.usual_amount() if query.given and not group else None,
        digit=next((digit for digit in digits if str(digit.digits) == query.digits), None),
    )
    if group:
        links = [each.narrowing and query_with(request, group=None, **each.narrowing) for each in page]
        context |= {"group": group, "heading": GROUPS[group], "groups": list(zip(page, links, strict=True))}
    else:
        with_marks(ledger, page.rows)
    return render(request, "ledger/lines.html", context)


def export_later(user: User, ledger: Ledger, kind: str, **arguments: Any) -> HttpResponseBase:
    job = enqueue(
        kind,
        user=user,
        portfolio=ledger.entity.portfolio,
        arguments={"ledger_id": ledger.pk, **arguments},
        private=True,
        engagement_id=ledger.engagement_id,
    )
    return redirect(job)

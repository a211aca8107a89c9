"""Every line of a ledger: filtered, totalled and exported."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from finaudit.ledger.lines.answers import GROUPS, ORDERS, Found, Groups
from finaudit.ledger.listing import tested, with_marks
from finaudit.ledger.query_forms import QueryForm
from finaudit.ledger.services import exports
from finaudit.ledger.views.access import get_ledger, ledger_context
from finaudit.spreadsheets import CONTENT_TYPES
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
        asked = {"ledger_id": ledger.pk, "query": query.given, "group": group, "order": found.order}
        return exports.lines.download(request.user, ledger.entity.portfolio, kind, **asked)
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

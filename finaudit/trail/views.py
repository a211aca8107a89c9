from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from finaudit.accounts.access import acting_user
from finaudit.accounts.services import require_administrator
from finaudit.jobs.services import enqueue
from finaudit.portfolios.access import get_portfolio
from finaudit.portfolios.models import Portfolio
from finaudit.trail import exports
from finaudit.trail.forms import EventFilter
from finaudit.trail.models import Event
from finaudit.trail.services import head, record
from finaudit.web.downloads import DIRECT_XLSX_ROWS, asked_format, sheet_response
from finaudit.web.paging import keyset_page


def _portfolio(request: HttpRequest, portfolio_id: int | None) -> Portfolio | None:
    """Without a portfolio, the trail is the administrators' one of users and sign-in."""
    if portfolio_id is None:
        require_administrator(acting_user(request))
        return None
    return get_portfolio(request, portfolio_id)


@require_safe
def events(request: HttpRequest, portfolio_id: int | None = None) -> HttpResponse:
    portfolio = _portfolio(request, portfolio_id)
    visible = Event.objects.visible_to(request.user).filter(portfolio=portfolio)
    form = EventFilter(request.GET)
    form.offer_choices(visible)
    page = keyset_page(request, form.apply(visible).order_by("-number"))
    context = {"portfolio": portfolio, "form": form, "page": page, "head": head()}
    return render(request, "trail/events.html", context)


@require_safe
def export(request: HttpRequest, portfolio_id: int | None = None) -> HttpResponseBase:
    portfolio, kind = _portfolio(request, portfolio_id), asked_format(request)
    filters = {name: request.GET[name] for name in EventFilter.base_fields if request.GET.get(name)}
    last = head().number
    found = exports.events_for(request.user, portfolio, filters).filter(number__lte=last)
    large = kind == "xlsx" and found[DIRECT_XLSX_ROWS:].exists()
    with transaction.atomic():
        # The search words stay out of it: they may name something in a closed engagement.
        after = {"format": kind, "filtered": bool(filters), "up_to_event": last}
        record(
            user=request.user,
            action="trail.exported",
            summary="Exported the trail",
            portfolio=portfolio,
            after=after,
        )
        if large:
            arguments = {"filters": filters, "last": last}
            return redirect(
                enqueue(
                    "trail.export", user=request.user, portfolio=portfolio, arguments=arguments, private=True
                )
            )
    return sheet_response(exports.sheet(found), kind, exports.title(portfolio))

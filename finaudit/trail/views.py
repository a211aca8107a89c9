from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from finaudit.accounts.access import acting_user
from finaudit.accounts.services import require_administrator
from finaudit.portfolios.access import get_portfolio
from finaudit.portfolios.models import Portfolio
from finaudit.trail import exports
from finaudit.trail.forms import EventFilter
from finaudit.trail.models import Event
from finaudit.trail.services import head
from finaudit.web.downloads import asked_format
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
    return exports.events.download(request.user, portfolio, kind, filters=filters, last=head().number)

"""The large revisions of a portfolio's filings."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from finaudit.accounts.access import acting_user
from finaudit.portfolios.access import get_portfolio
from finaudit.portfolios.filings.outcome import learn_from_revisions
from finaudit.portfolios.models import Role
from finaudit.readers.filings.wording import CAUTION, LATER_REVISED
from finaudit.web.paging import keyset_page


@require_GET
def revisions(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    page = keyset_page(request, portfolio.revisions.published().filter(large=True).order_by("-size", "-id"))
    entities = {entity.key: entity for entity in portfolio.entities.filter(key__in={r.key for r in page})}
    context = {
        "portfolio": portfolio,
        "page": page,
        "lines": [(revision, entities[revision.key]) for revision in page],
        "caution": CAUTION,
        "is_outcome": portfolio.schema.outcome_name == LATER_REVISED,
    }
    return render(request, "portfolios/revisions.html", context)


@require_POST
def learn(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, Role.AUDITOR)
    return redirect(learn_from_revisions(user=acting_user(request), portfolio=portfolio))

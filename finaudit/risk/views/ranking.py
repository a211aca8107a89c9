from dataclasses import replace

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from finaudit.moments import one_moment
from finaudit.portfolios.access import get_portfolio
from finaudit.portfolios.models import Role
from finaudit.risk import exports, services
from finaudit.risk.filters import RankingFilter
from finaudit.risk.models import Ranking
from finaudit.risk.page_table import page_table
from finaudit.risk.totals import RankingOverview
from finaudit.web.downloads import asked_format
from finaudit.web.formats import BLANK
from finaudit.web.paging import keyset_page


@require_GET
def ranking(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    # The job is read first: if it ends in between, its poll reloads the page.
    context = {"portfolio": portfolio, "job": services.job_to_show(portfolio)}
    with one_moment():
        if current := Ranking.objects.current_of(portfolio):
            current.portfolio = portfolio
            chosen = RankingFilter(current, request.user, request.GET)
            page = keyset_page(request, chosen.places())
            page, overview = replace(page, rows=chosen.scores_at(page.rows)), RankingOverview.of(chosen)
    if current is None:
        return render(request, "risk/no_ranking.html", context)
    headings, rows = page_table(current, page.rows, chosen.cleaned_data["sort"])
    return render(
        request,
        "risk/ranking.html",
        context
        | {
            "ranking": current,
            "overview": overview,
            "waiting": portfolio.can_manage and portfolio.runs.waiting(),
            "summary": current.run.summary,
            "scale": current.run.scale,
            "muted": sorted({column for columns in current.muted.values() for column in columns}),
            "filter": chosen,
            "page": page,
            "headings": headings,
            "rows": rows,
            "blank": BLANK,
        },
    )


@require_GET
def export(request: HttpRequest, portfolio_id: int) -> HttpResponseBase:
    portfolio, kind = get_portfolio(request, portfolio_id), asked_format(request)
    query = RankingFilter.of(portfolio, request.user, request.GET).chosen
    return exports.scores.download(request.user, portfolio, kind, query=query)


@require_POST
def retrain(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, Role.AUDITOR)
    services.retrain(user=request.user, portfolio=portfolio)
    return redirect("risk:ranking", portfolio.pk)

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from finaudit.jobs.models import Job
from finaudit.portfolios.models import Portfolio
from finaudit.risk.case_states import case_states, hidden_by_default
from finaudit.risk.explaining import with_reasons
from finaudit.risk.models import Ranking, Score, band_of
from finaudit.web.paging import Page, numbered_page

TOP_RISKS = 4


@require_GET
def home(request: HttpRequest) -> HttpResponse:
    own = Portfolio.objects.visible_to(request.user)
    page: Page[Portfolio] = numbered_page(request, own.filter(archived_at=None), size=12)
    current = Ranking.objects.filter(portfolio__in=page.rows, is_current=True).select_related("run")
    rankings = {ranking.portfolio_id: ranking for ranking in current.defer("drift", "periods", "watched")}
    tops = _top_risks(rankings.values(), request.user)
    dismissed = _leave_out_dismissed(rankings, request.user)
    cards = [(each, rankings.get(each.pk), dismissed[each.pk], tops[each.pk]) for each in page]
    jobs = Job.objects.visible_to(request.user).under_way().select_related("portfolio").order_by("pk")[:10]
    context = {"page": page, "cards": cards, "jobs": jobs, "archived": own.exclude(archived_at=None)}
    return render(request, "home.html", context)


def _leave_out_dismissed(rankings: dict[int, Ranking], user: Any) -> Counter[int]:
    """Of the counts that the page shows, and not in the database. Returns how many, by portfolio."""
    listed = Score.objects.filter(ranking__in=rankings.values(), is_listed=True)
    hidden = hidden_by_default(listed.assessed(), user)
    by_id = {ranking.pk: ranking for ranking in rankings.values()}
    dismissed = Counter[int]()
    for pk, priority in hidden.values_list("ranking", "priority"):
        by_id[pk].counts[band_of(priority, by_id[pk].cutoffs)] -= 1
        dismissed[by_id[pk].portfolio_id] += 1
    return dismissed


def _top_risks(rankings: Iterable[Ranking], user: Any) -> dict[int, list[Score]]:
    """By portfolio, in one query. A window function would read every score; these subqueries each seek."""
    listed = (
        case_states()
        .by_case(Score.objects.filter(is_listed=True).assessed(), user, "")
        .order_by("position")
        .values("pk")
    )
    # SQLite allows no LIMIT directly in a part of a union.
    parts = [
        Score.objects.filter(pk__in=listed.filter(ranking=ranking)[:TOP_RISKS]).select_related("entity")
        for ranking in rankings
    ]
    tops, by_id = defaultdict(list), {ranking.pk: ranking for ranking in rankings}
    for score in sorted(Score.objects.none().union(*parts, all=True), key=lambda score: score.position):
        score.ranking = by_id[score.ranking_id]
        tops[score.entity.portfolio_id].append(score)
    with_reasons([score for top in tops.values() for score in top])
    return tops

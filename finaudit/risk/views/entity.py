from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from finaudit.moments import one_moment
from finaudit.portfolios.access import get_entity
from finaudit.risk import charts, services
from finaudit.risk.explaining import explain
from finaudit.risk.models import Ranking
from finaudit.risk.places import with_ranks


@require_GET
def overview(request: HttpRequest, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    with one_moment():
        ranking = Ranking.objects.current_of(entity.portfolio)
        history = list(ranking.scores.filter(entity=entity).order_by("period_end")) if ranking else []
        score = next((s for s in history if str(s.period_end) == request.GET.get("period")), None)
        if score := score or next(reversed(history), None):
            score.entity = entity
            with_ranks([score], score.own_list)
    if not (ranking and score):
        return render(request, "risk/entity.html", {"entity": entity})
    scale, account = ranking.run.scale, explain(ranking, score)
    if account and account.since:  # As stored: computed again, it may round the other way.
        account = replace(account, previous_score=history[history.index(score) - 1].score or 0)
    repair = account is None and services.ensure_job(services.REPAIR, entity.portfolio, run_id=ranking.run_id)
    assessed = [each for each in history if each.score is not None]
    context = {
        "repair": repair,
        "entity": entity,
        "ranking": ranking,
        "scale": scale,
        "score": score,
        "account": account,
        "history": history,
        "history_chart": len(assessed) > 1 and charts.history(assessed, ranking),
        "waterfall": account and score.score is not None and charts.waterfall(account, score.score, scale),
        "movements": account and score.score is not None and charts.rounded_movements(account, score.score),
    }
    return render(request, "risk/entity.html", context)

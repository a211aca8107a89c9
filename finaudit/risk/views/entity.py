from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from finaudit.portfolios.access import get_entity
from finaudit.risk import charts, services
from finaudit.risk.explaining import explain
from finaudit.risk.models import Ranking


@require_GET
def overview(request: HttpRequest, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    ranking = Ranking.objects.current_of(entity.portfolio)
    history = list(entity.scores.filter(ranking=ranking).order_by("period_end")) if ranking else []
    if not (ranking and history):
        return render(request, "risk/entity.html", {"entity": entity})
    score = next((s for s in history if str(s.period_end) == request.GET.get("period")), history[-1])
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

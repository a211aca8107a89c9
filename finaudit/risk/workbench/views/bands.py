"""The cut-off slider, and the bands."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from finaudit.portfolios.access import role_for_method
from finaudit.portfolios.models import Role
from finaudit.risk import services
from finaudit.risk.case_states import hidden_by_default
from finaudit.risk.filters import RankingFilter
from finaudit.risk.models import ModelRun, Ranking
from finaudit.risk.places import Places
from finaudit.risk.totals import RankingOverview
from finaudit.risk.workbench.cutoffs import BandsForm, CapacityForm, CutoffForm, ExposureForm
from finaudit.risk.workbench.views.pages import get_run, run_page
from finaudit.web.errors import refusals_on
from scoring.details.curves import Curves
from scoring.evaluation.gains import LEAST_TESTED


@require_http_methods(["GET", "POST"])
def bands(request: HttpRequest, portfolio_id: int, number: int) -> HttpResponse:
    run = get_run(request, portfolio_id, number, role_for_method(request, Role.MANAGER))
    current = Ranking.objects.current_of(run.portfolio)
    ranking = current if current and current.run == run else None
    exposure = ExposureForm(run, request.POST if "exposure" in request.POST else None)
    if exposure.is_valid():
        column = exposure.cleaned_data["exposure"]
        return redirect(services.set_exposure(user=request.user, run=run, column=column))
    posted = None if exposure.is_bound else request.POST or None
    by_capacity = "capacity" in request.POST
    form = BandsForm(ranking, None if by_capacity else posted) if ranking else None
    capacity = CapacityForm(
        posted if by_capacity else None, initial={"capacity": ranking and ranking.capacity}
    )
    if (
        request.method == "POST"
        and not exposure.is_bound
        and _save(request, run, capacity if by_capacity else form)
    ):
        messages.success(request, "The bands are being applied to the ranking.")
        return redirect("risk:bands", portfolio_id, number)
    context: dict[str, Any] = {"ranking": ranking, "form": form, "capacity": capacity, "exposure": exposure}
    share = 0.05
    if ranking:
        overview = RankingOverview.of(RankingFilter(ranking, request.user, {}))
        context["overview"], share = overview, overview.high_share
    if details := run.report["details"]:
        curves, choice = Curves(**details["curves"]), CutoffForm(request.GET)
        point = choice.chosen(curves, share)
        context |= {"choice": choice, "point": point, "last": len(curves.cutoffs) - 1, "at": curves.at(point)}
        context["too_few"] = curves.flagged[point] < LEAST_TESTED
        if ranking and form and point:
            workload, cutoff = curves.workload[point], curves.cutoffs[point]
            rank = max(1, int(workload * ranking.listed + 1e-9))
            least = Places(ranking).priority_at(rank) if ranking.has_losses and ranking.listed else cutoff
            context |= _offers(request, ranking, form, least)
        if request.headers.get("HX-Target") == "confusion":
            return render(
                request, "risk/model/_confusion.html", context | {"run": run, "portfolio": run.portfolio}
            )
    return run_page(request, "bands", run, **context)


def _offers(request: HttpRequest, ranking: Ranking, form: BandsForm, least: float) -> dict[str, Any]:
    """The buttons that begin a band at this priority, and how many of the list's entities reach it."""
    here, high, medium = form.shown(least), form.initial["high"], form.initial["medium"]
    count = Places(ranking).reaching(here / form.factor)
    scores = ranking.scores.filter(is_listed=True, priority__gte=here / form.factor)
    dismissed = hidden_by_default(scores, request.user).count()
    offers = [("high", here, min(here, medium)), ("medium", max(here, high), here)]
    return {"today": count - dismissed, "offers": offers}


def _save(request: HttpRequest, run: ModelRun, form: BandsForm | CapacityForm | None) -> bool:
    if form is None or "reset" in request.POST:  # Without a form the run is not active, which is refused.
        services.save_bands(user=request.user, run=run, high=None, medium=None)
        return True
    if form.is_valid():
        with refusals_on(form):
            if isinstance(form, CapacityForm):
                services.set_capacity(user=request.user, run=run, **form.cleaned_data)
            else:
                services.save_bands(user=request.user, run=run, **form.cutoffs())
    return not form.errors

"""One run's report: the summary first, and the statistics one click deeper."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from finaudit.accounts.access import acting_user
from finaudit.errors import MissingFile
from finaudit.portfolios.access import get_portfolio
from finaudit.portfolios.models import Role
from finaudit.risk import services
from finaudit.risk.models import Backtest, ModelRun, RunStanding
from finaudit.risk.services import backtest_to_come
from finaudit.risk.workbench import report_charts, wording
from finaudit.risk.workbench.sign_uses import sign_uses
from finaudit.risk.workbench.views.pages import get_run, model_page, run_page, runs_of


@require_GET
def active(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    run = runs_of(request, portfolio).in_standing(RunStanding.ACTIVE).first()
    if run is None:
        return model_page(request, "none", portfolio)
    run.portfolio = portfolio
    try:
        return _summary(request, run)
    except MissingFile:  # The tab must stay open, since it leads to training again.
        messages.warning(request, str(MissingFile(f"The report of {str(run).lower()}")))
        return redirect("risk:runs", portfolio.pk)


@require_GET
def summary(request: HttpRequest, portfolio_id: int, number: int) -> HttpResponse:
    return _summary(request, get_run(request, portfolio_id, number))


def _summary(request: HttpRequest, run: ModelRun) -> HttpResponse:
    report, ranking = run.report, run.last_ranking()
    backtest = Backtest.objects.filter(run=run).first()
    context: dict[str, Any] = {
        "ranking": ranking,
        "drift": wording.drift(ranking.drift if ranking else report["drift"], run.period_labels()),
        "provenance": wording.provenance(run),
        "backtest": backtest and wording.bands_tested(backtest),
        "backtesting": backtest and backtest_to_come(run.portfolio),
        "signs": sign_uses(report),
        "unread": wording.unread_columns(run),
    }
    if validation := report["validation"]:
        context |= {
            "headline": wording.headline(validation),
            "captures": wording.captures(validation),
            "published": wording.published(report),
        }
    return run_page(request, "summary", run, **context)


@require_GET
def performance(request: HttpRequest, portfolio_id: int, number: int) -> HttpResponse:
    run = get_run(request, portfolio_id, number)
    validation, details = run.report["validation"], run.report["details"]
    if not validation:
        return redirect(run)
    errors = validation["loss"] or validation["number"]
    return run_page(
        request,
        "performance",
        run,
        measures=wording.measures(validation),
        glossary=wording.glossary(),
        errors=wording.errors(validation),
        errors_chart=errors and report_charts.predicted_against_actual(errors),
        classes=wording.classes(validation),
        curves=report_charts.curves(details),
        by_period=wording.slices("Period", details["by_period"], run.period_labels()),
        by_industry=wording.slices("Industry", details["by_industry"], {}),
    )


@require_GET
def drivers(request: HttpRequest, portfolio_id: int, number: int) -> HttpResponse:
    run = get_run(request, portfolio_id, number)
    if not (details := run.report["details"]):
        return redirect(run)
    weights, tree, tuning = details["coefficients"], details["tree"], details["tuning"]
    defaults = dict(zip("xy", (axis["code"] for axis in details["axes"]), strict=False))
    axes = {name: request.GET.get(name, code).replace("\0", "") for name, code in defaults.items()}
    drawings = run.portfolio.jobs.filter(kind=services.BOUNDARY, arguments={"run_id": run.pk, **axes})
    drawing = drawings.order_by("pk").last()
    return run_page(
        request,
        "drivers",
        run,
        details=details,
        effects=[(effect["label"], report_charts.effect(effect)) for effect in details["effects"]],
        weights_chart=weights and report_charts.coefficients(weights),
        weights_height=weights and 70 + 24 * min(len(weights["terms"]), report_charts.MOST_WEIGHTS),
        node=tree and report_charts.tree(tree["nodes"]),
        tuning_chart=tuning and len(tuning["trials"]) > 1 and report_charts.tuning(tuning),
        stopping_chart=tuning and tuning["stopping"] and report_charts.stopping(tuning["stopping"]),
        tuned=tuning and [report_charts.parameters_in_words(chosen) for chosen in tuning["chosen"]],
        axes=[("x", "Across", axes["x"]), ("y", "Up", axes["y"])] if len(axes) == 2 else [],
        drawing=drawing,
        boundary_chart=drawing and drawing.result and report_charts.boundary(drawing.result),
    )


@require_POST
def boundary(request: HttpRequest, portfolio_id: int, number: int) -> HttpResponse:
    run = get_run(request, portfolio_id, number, Role.AUDITOR)
    axes = {name: request.POST.get(name, "") for name in "xy"}
    services.draw_boundary(user=acting_user(request), run=run, **axes)
    return redirect(f"{reverse('risk:drivers', args=[portfolio_id, number])}?{urlencode(axes)}#boundary")

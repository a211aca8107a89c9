"""Training, comparing and governing runs."""

from dataclasses import replace

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from finaudit.errors import UserError
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.models import Portfolio, Role
from finaudit.risk import services
from finaudit.risk.governance import card, pruning
from finaudit.risk.models import Backtest, Comparison, ModelRun
from finaudit.risk.workbench import report_charts
from finaudit.risk.workbench.forms import TrainingForm
from finaudit.risk.workbench.views.pages import get_run, model_page, runs_of
from finaudit.web.downloads import pdf_response
from finaudit.web.paging import Page, numbered_page
from scoring.settings import Method, Settings

BACKTESTS = 12


@require_GET
def runs(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    backtests = Backtest.objects.filter(run__portfolio=portfolio).select_related("run").order_by("-run")
    page: Page[ModelRun] = numbered_page(request, runs_of(request, portfolio), size=20)
    tests = {"backtests": backtests[:BACKTESTS], "backtesting": services.backtest_to_come(portfolio)}
    return model_page(request, "runs", portfolio, page=page, rule=pruning.RULE, **tests)


@require_http_methods(["GET", "POST"])
def train(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, Role.AUDITOR)
    typed = request.GET if "HX-Request" in request.headers else None
    form = TrainingForm(portfolio, _start(request, portfolio), request.POST or None, typed)
    if form.is_valid():
        activate = form.cleaned_data.get("activate", False)
        return redirect(
            services.train(user=request.user, portfolio=portfolio, settings=form.settings, activate=activate)
        )
    return model_page(request, "train", portfolio, form=form, obstacle=_obstacle(portfolio))


@require_POST
def vary(request: HttpRequest, portfolio_id: int, number: int) -> HttpResponse:
    """Train again with one decision about the data changed. A manager's run takes over."""
    run = get_run(request, portfolio_id, number, Role.AUDITOR)
    settings, asked = Settings(**run.settings), request.POST
    known = {*settings.include, *(found["column"] for found in run.summary["left_out"])}
    if "outcomes" in asked:
        settings = replace(settings, use_outcomes=asked["outcomes"] == "use")
    elif (column := asked.get("column", "")) in known:
        settings = replace(settings, include=tuple(sorted({*settings.include} ^ {column})))
    else:
        raise UserError("This run neither left out that column nor included it on request.")
    portfolio = run.portfolio
    return redirect(
        services.train(
            user=request.user, portfolio=portfolio, settings=settings, activate=portfolio.can_manage
        )
    )


@require_POST
def activate(request: HttpRequest, portfolio_id: int, number: int) -> HttpResponse:
    run = get_run(request, portfolio_id, number, Role.MANAGER)
    services.activate(user=request.user, run=run)
    messages.success(request, f"{run} takes over as soon as it has scored the present data.")
    return redirect("risk:model", portfolio_id)


@require_GET
def model_card(request: HttpRequest, portfolio_id: int, number: int) -> HttpResponse:
    run = get_run(request, portfolio_id, number)
    return pdf_response(card.export_card(user=request.user, run=run), f"{run.portfolio} {run} card")


@require_http_methods(["GET", "POST"])
def compare(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    if request.method == "POST":
        services.compare(user=request.user, portfolio=portfolio)
        return redirect("risk:compare", portfolio_id)
    comparing = portfolio.jobs.filter(kind=services.COMPARE).order_by("pk").last()
    comparison = _latest_comparison(request, portfolio)
    fitted = [entry for entry in comparison.result["entries"] if entry["auc"]] if comparison else []
    return model_page(
        request,
        "compare",
        portfolio,
        comparing=comparing,
        comparison=comparison,
        obstacle=_obstacle(portfolio),
        has_errors=any(entry["rmse"] is not None for entry in fitted),
        intervals=fitted and report_charts.leaderboard(fitted),
        height=70 + 24 * len(fitted),
    )


def _latest_comparison(request: HttpRequest, portfolio: Portfolio) -> Comparison | None:
    return Comparison.objects.visible_to(request.user).filter(portfolio=portfolio).order_by("pk").last()


def _obstacle(portfolio: Portfolio) -> str:
    """Why no model can learn here, if so."""
    if not portfolio.observation_count:
        return "There is nothing to learn from yet. Import a file first."
    run = services.latest_with_outcomes(portfolio)
    return run.summary["why"] if run and run.summary["method"] != Method.SUPERVISED else ""


def _start(request: HttpRequest, portfolio: Portfolio) -> Settings:
    """What the form first shows: the settings of a run, of a model on the leaderboard, or the active ones."""
    if number := request.GET.get("run"):
        if not number.isdecimal() or len(number) > 9:
            raise Http404
        return Settings(**get_run(request, portfolio.pk, int(number)).settings)
    if (name := request.GET.get("compared")) and (comparison := _latest_comparison(request, portfolio)):
        for entry in comparison.result["entries"]:
            if entry["name"] == name:
                return Settings(**entry["settings"])
    return services.active_settings(portfolio)

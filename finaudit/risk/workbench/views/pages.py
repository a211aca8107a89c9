"""What the pages of the Model tab share."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from finaudit.portfolios.access import get_portfolio
from finaudit.portfolios.models import Portfolio, Role
from finaudit.risk import services
from finaudit.risk.models import ModelRun, ModelRunQuerySet


def runs_of(request: HttpRequest, portfolio: Portfolio) -> ModelRunQuerySet:
    runs = ModelRun.objects.visible_to(request.user).filter(portfolio=portfolio)
    return runs.with_standing().select_related("snapshot", "author").order_by("-number")


def get_run(request: HttpRequest, portfolio_id: int, number: int, role: Role = Role.VIEWER) -> ModelRun:
    portfolio = get_portfolio(request, portfolio_id, role)
    run = get_object_or_404(runs_of(request, portfolio), number=number)
    run.portfolio = portfolio
    return run


def model_page(request: HttpRequest, name: str, portfolio: Portfolio, **context: Any) -> HttpResponse:
    shared = {
        "portfolio": portfolio,
        "job": services.job_to_show(portfolio, services.TRIAL, services.CHALLENGE),
        "waiting": portfolio.runs.waiting(),
    }
    return render(request, f"risk/model/{name}.html", shared | context)


def run_page(request: HttpRequest, name: str, run: ModelRun, **context: Any) -> HttpResponse:
    shared = {"run": run, "report": run.report, "validation": run.report["validation"], "part": name}
    return model_page(request, name, run.portfolio, **shared | context)

"""The trial balances that a portfolio holds. They come in, and are mapped, as imports."""

from calendar import month_name
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from finaudit.accounts.access import acting_user
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.models import Role
from finaudit.portfolios.views.imports import to_import
from finaudit.trial_balances import services
from finaudit.trial_balances.forms import ITEMS
from finaudit.web.paging import numbered_page

PAGE_SIZE = 200


@require_GET
def trial_balances(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    listed = portfolio.trial_balances.select_related("upload").order_by("-pk")
    page: Any = numbered_page(request, listed.defer("accounts_json", "upload__report", "upload__options"))
    return render(request, "trial_balances/list.html", {"portfolio": portfolio, "page": page})


@require_http_methods(["GET", "POST"])
def trial_balance(request: HttpRequest, portfolio_id: int, trial_balance_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    trial = get_object_or_404(portfolio.trial_balances, pk=trial_balance_id)
    if request.method == "POST":
        return to_import(services.draft_import(user=acting_user(request), trial=trial))
    labels = dict(ITEMS) | {"": ""}
    accounts = [(account, labels[account.item]) for account in trial.accounts]
    context = {
        "portfolio": portfolio,
        "trial": trial,
        "entity": portfolio.entities.published(portfolio.version).filter(key=trial.entity_key).first(),
        "year_end": month_name[trial.year_end],
        "page": numbered_page(request, accounts, PAGE_SIZE),
    }
    return render(request, "trial_balances/trial_balance.html", context)


@require_POST
def withdraw(request: HttpRequest, portfolio_id: int, trial_balance_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, Role.AUDITOR)
    trial = get_object_or_404(portfolio.trial_balances, pk=trial_balance_id)
    services.withdraw(user=acting_user(request), trial=trial, reason=request.POST.get("reason", ""))
    messages.success(request, "The trial balance is withdrawn.")
    return redirect("trial_balances:list", portfolio.pk)

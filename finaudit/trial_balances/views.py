"""Uploading a trial balance, and checking its mapping before it is imported."""

from calendar import month_name
from functools import cache
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html_join
from django.views.decorators.http import require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.errors import UserError
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.models import Role
from finaudit.readers.accounts.items import Item
from finaudit.trial_balances import services
from finaudit.trial_balances.forms import UploadForm
from finaudit.web.errors import refusals_on
from finaudit.web.paging import numbered_page

_HEADLINES = ("total_assets", "total_liabilities", "equity", "revenue", "net_income")


@require_http_methods(["GET", "POST"])
def trial_balances(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    form = UploadForm(portfolio, request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            user = acting_user(request)
            return redirect(services.receive_file(user=user, portfolio=portfolio, **form.cleaned_data))
    listed = portfolio.trial_balances.select_related("upload").order_by("-pk")
    page: Any = numbered_page(request, listed.defer("accounts_json", "upload__report", "upload__options"))
    return render(request, "trial_balances/list.html", {"portfolio": portfolio, "form": form, "page": page})


@require_http_methods(["GET", "POST"])
def trial_balance(request: HttpRequest, portfolio_id: int, trial_balance_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    trial, user = get_object_or_404(portfolio.trial_balances, pk=trial_balance_id), acting_user(request)
    if request.method == "POST":
        chosen = {a.label: request.POST.get(f"item-{place}", "") for place, a in enumerate(trial.accounts)}
        mapping = {label: item for label, item in chosen.items() if item in set(Item)}
        trial = services.map_accounts(user=user, trial=trial, mapping=mapping)
        if "import" not in request.POST:
            messages.success(request, "The mapping is saved.")
            return redirect(trial)
        try:
            allowed = "allow_unbalanced" in request.POST
            trial = services.import_trial_balance(user=user, trial=trial, allow_unbalanced=allowed)
        except UserError as refusal:
            messages.error(request, f"The mapping is saved, but nothing was imported. {refusal}")
        return redirect(trial.upload if trial.upload and trial.upload.state == "running" else trial)
    unmapped_first = sorted(enumerate(trial.accounts), key=lambda pair: not pair[1].is_unmapped)
    context = {
        "portfolio": portfolio,
        "trial": trial,
        "entity": portfolio.entities.published(portfolio.version).filter(key=trial.entity_key).first(),
        "year_end": month_name[trial.year_end],
        "statements": [
            (each, [each.items.get(item) for item in _HEADLINES]) for each in trial.statements[::-1]
        ],
        "accounts": [(place, account, _options(account.item)) for place, account in unmapped_first],
    }
    return render(request, "trial_balances/trial_balance.html", context)


@cache
def _options(chosen: str) -> str:
    """Made once for each item: a template would take seconds over thousands of accounts."""
    choices = ([] if chosen else [("", "Choose…")]) + [(item.value, item.label) for item in Item]
    marked = ((value, " selected" * (value == chosen), label) for value, label in choices)
    return format_html_join("", '<option value="{}"{}>{}</option>', marked)

"""Archiving a portfolio, and the page that confirms an erasure."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.erasure import services
from finaudit.erasure.scopes import Target
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.data.corrections import MAX_REASON
from finaudit.portfolios.models import Portfolio, Role
from finaudit.portfolios.services import set_archived
from finaudit.portfolios.views.imports import get_import
from finaudit.web.errors import refusals_on

MOST_LISTED = 50


class ErasureForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_REASON,
        widget=forms.Textarea({"rows": 2}),
        help_text="It stays in the trail, so leave out the names that are being erased.",
    )
    confirmation = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))


@require_http_methods(["GET", "POST"])
def archive(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(
        request, portfolio_id, role_for_method(request, Role.MANAGER), archived_too=True
    )
    if request.method == "POST":
        archived = "restore" not in request.POST
        set_archived(user=acting_user(request), portfolio=portfolio, archived=archived)
        messages.success(request, f"The portfolio is {'archived' if archived else 'restored'}.")
        return redirect("erasure:archive", portfolio.pk)
    # No other page shows an entity whose import was undone.
    removed = portfolio.entities.filter(merged_into=None, removed_in__lte=portfolio.version)
    removed = removed.exclude(pk__in=removed.published(portfolio.version)).order_by("-removed_in", "key")
    context = {"portfolio": portfolio, "removed": removed[:MOST_LISTED], "years": settings.RETENTION_YEARS}
    return render(request, "erasure/archive.html", context)


@require_http_methods(["GET", "POST"])
def erase_portfolio(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    return _confirm(request, portfolio, portfolio)


@require_http_methods(["GET", "POST"])
def erase_entity(request: HttpRequest, portfolio_id: int, entity_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    return _confirm(request, portfolio, get_object_or_404(portfolio.entities, pk=entity_id, merged_into=None))


@require_http_methods(["GET", "POST"])
def erase_import(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    upload = get_import(request, portfolio_id, import_id, Role.VIEWER)
    return _confirm(request, upload.portfolio, upload)


def _confirm(request: HttpRequest, portfolio: Portfolio, target: Target) -> HttpResponse:
    user, form = acting_user(request), ErasureForm(request.POST or None)
    form.fields["confirmation"].label = f"To confirm, type: {target}"
    if form.is_valid():
        with refusals_on(form):
            return redirect(services.request_erasure(user=user, target=target, **form.cleaned_data))
    plan, kind = services.plan_erasure(user=user, target=target), services.kind_of(target)
    context = {"portfolio": portfolio, "target": target, "kind": kind, "form": form, "plan": plan}
    return render(request, "erasure/erase.html", context)

"""The administrator's page for portfolios that need a manager. It names none: a name is often a client's."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.formats import date_format
from django.views.decorators.http import require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.accounts.models import User
from finaudit.accounts.services import require_administrator
from finaudit.portfolios.hand_over import hand_over, successors, without_a_manager
from finaudit.web.errors import refusals_on


class HandOverForm(forms.Form):
    def __init__(self, user: User, leaver: User | None, data: Any) -> None:
        super().__init__(data)
        for portfolio in without_a_manager(leaver):
            members = portfolio.memberships.select_related("user").order_by("-role", "pk")
            listed = ", ".join(f"{each.user} ({each.get_role_display().lower()})" for each in members)
            self.fields[str(portfolio.pk)] = forms.ModelChoiceField(
                successors(user, portfolio, leaver),
                label=f"Portfolio {portfolio.pk}, made on {date_format(portfolio.created_at, 'j M Y')}",
                help_text=f"Members: {listed}",
                empty_label="Choose its new manager",
                required=bool(leaver),
            )


@require_http_methods(["GET", "POST"])
def page(request: HttpRequest, user_id: int | None = None) -> HttpResponse:
    user = acting_user(request)
    require_administrator(user)
    leaver = get_object_or_404(User, pk=user_id) if user_id else None
    form = HandOverForm(user, leaver, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            managers = {int(pk): manager for pk, manager in form.cleaned_data.items() if manager}
            hand_over(user=user, managers=managers, leaver=leaver)
            if managers:
                messages.success(request, f"Handed over{f', and {leaver} is deactivated' if leaver else ''}.")
            return redirect("accounts:users" if leaver else "portfolios:hand-over")
    return render(request, "portfolios/hand_over.html", {"form": form, "leaver": leaver})

"""Importing messages, making people of them, assigning addresses, and purging."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from finaudit.accounts.access import acting_user
from finaudit.errors import UserError
from finaudit.people import making_people, services
from finaudit.people.views.people import state_of
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.models import Entity, Portfolio, Role
from finaudit.trail.services import record
from finaudit.web.paging import numbered_page

PEOPLE_OFFERED = 1000


@require_GET
def imports(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    listed = portfolio.imports.filter(kind=services.MAIL).select_related("author").light()
    page: Any = numbered_page(request, listed.order_by("-created_at", "-pk"))
    return render(request, "people/messages.html", state_of(portfolio) | {"page": page})


@require_http_methods(["GET", "POST"])
def addresses(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    if request.method == "POST":
        try:
            address, name = request.POST.get("address", ""), request.POST.get("person", "").strip()
            owner = None if "withdraw" in request.POST else _find_person(portfolio, name)
            holder = services.owner_of(portfolio, address)
            if owner and holder not in (None, owner) and "move" not in request.POST:
                question = {"portfolio": portfolio, "address": address, "holder": holder, "owner": owner}
                return render(request, "people/move_address.html", state_of(portfolio) | question)
            services.assign_addresses(user=acting_user(request), portfolio=portfolio, owners={address: owner})
            messages.success(
                request, f"The address now belongs to {owner}." if owner else "The assignment is withdrawn."
            )
        except UserError as error:
            messages.error(request, str(error))
        return redirect("people:addresses", portfolio.pk)
    context = state_of(portfolio)
    assigned = (
        portfolio.address_assignments.filter(removed_in=None).select_related("entity").order_by("address")
    )
    if (directory := context["directory"]) and "messages" in directory.totals:
        listed = [row["address"] for row in directory.unmatched]
        taken = set(assigned.filter(address__in=listed).values_list("address", flat=True))
        context |= {
            "unmatched": [row for row in directory.unmatched if row["address"] not in taken],
            "people": portfolio.entities.published(portfolio.version).order_by("key")[:PEOPLE_OFFERED],
            "page": numbered_page(request, assigned),
        }
        record(
            user=request.user, action="addresses.viewed", summary="Viewed the addresses", portfolio=portfolio
        )
    return render(request, "people/addresses.html", context)


def _find_person(portfolio: Portfolio, text: str) -> Entity:
    people, text = portfolio.entities.published(portfolio.version), text.replace("\0", "")
    for lookup in ("key", "key__iexact", "name__iexact"):
        if text and len(found := people.filter(**{lookup: text})[:2]) == 1:
            return found[0]
    raise UserError(f"No one person has the key or name “{text[:60]}”. Choose one from the list.")


@require_POST
def make_people(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio, domains = get_portfolio(request, portfolio_id, Role.AUDITOR), request.POST.getlist("domain")
    try:
        return redirect(
            making_people.make_people(user=acting_user(request), portfolio=portfolio, domains=domains)
        )
    except UserError as error:
        messages.error(request, str(error))
        return redirect("people:network", portfolio.pk)


@require_POST
def purge(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, Role.MANAGER)
    services.request_purge(user=acting_user(request), portfolio=portfolio)
    return redirect("people:messages", portfolio.pk)

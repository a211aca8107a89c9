"""Creating a portfolio, and its settings, members and columns."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from finaudit.accounts.access import acting_user
from finaudit.accounts.models import User
from finaudit.errors import UserError
from finaudit.portfolios import services
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.column_forms import LINE_ITEMS, LINES_ON_A_PAGE, ColumnsForm
from finaudit.portfolios.data import corrections
from finaudit.portfolios.data.columns import change_columns
from finaudit.portfolios.forms import MemberForm, PortfolioForm
from finaudit.portfolios.imports.remembered_mapping import left_out_columns
from finaudit.portfolios.models import Role
from finaudit.web.errors import refusals_on
from finaudit.web.paging import numbered_page


@require_http_methods(["GET", "POST"])
def create(request: HttpRequest) -> HttpResponse:
    form = PortfolioForm(request.POST or None)
    if form.is_valid():
        portfolio = services.create_portfolio(user=acting_user(request), **form.cleaned_data)
        return redirect("portfolios:imports", portfolio.pk)
    return render(request, "portfolios/create.html", {"form": form})


@require_GET
def open_portfolio(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    if portfolio.entity_count == 1:
        return redirect("audits:open", portfolio.pk)
    return redirect("risk:ranking" if portfolio.observation_count else "portfolios:imports", portfolio.pk)


@require_http_methods(["GET", "POST"])
def details(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.MANAGER))
    form = PortfolioForm(request.POST or None, initial=vars(portfolio))
    if form.is_valid():
        services.update_portfolio(user=acting_user(request), portfolio=portfolio, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect("portfolios:settings", portfolio.pk)
    context = {
        "portfolio": portfolio,
        "form": form,
        "memberships": portfolio.memberships.select_related("user").order_by("-role", "user__name"),
        "candidates": User.objects.filter(is_active=True).exclude(memberships__portfolio=portfolio),
        "roles": Role.choices,
    }
    return render(request, "portfolios/settings.html", context)


@require_POST
def members(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, Role.MANAGER, archived_too=True)
    user = acting_user(request)
    form = MemberForm(request.POST)
    if not form.is_valid():
        raise UserError("Choose a user and a role.")
    member, role = (
        form.cleaned_data["member"],
        None if "remove" in request.POST else form.cleaned_data["role"],
    )
    services.set_member(user=user, portfolio=portfolio, member=member, role=role)
    now = f"has the {Role(role).label.lower()} role" if role else "is no longer a member"
    messages.success(request, f"{member} {now}.")
    return redirect("home") if member == user and not role else redirect("portfolios:settings", portfolio.pk)


@require_POST
def case_outcomes(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio, use = get_portfolio(request, portfolio_id, Role.MANAGER), "use" in request.POST
    corrections.use_case_outcomes(user=acting_user(request), portfolio=portfolio, use=use)
    messages.success(request, f"Outcomes from cases {'now' if use else 'no longer'} join training.")
    return redirect("portfolios:settings", portfolio.pk)


@require_http_methods(["GET", "POST"])
def columns(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    form = ColumnsForm(portfolio.schema, portfolio.version, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            changed = change_columns(
                user=acting_user(request), portfolio=portfolio, columns=form.changes, **form.cleaned_data
            )
            messages.success(
                request, "Saved. The ranking follows by itself." if changed else "Nothing changed."
            )
            return redirect(request.get_full_path())
    left_out = left_out_columns(portfolio, portfolio.version)
    page = numbered_page(request, list(form.lines()), LINES_ON_A_PAGE)
    context = {"portfolio": portfolio, "form": form, "left_out": left_out, "page": page, "items": LINE_ITEMS}
    return render(request, "portfolios/columns.html", context)

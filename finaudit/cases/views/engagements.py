"""Engagements: their list, their page, their settings and the seal."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from finaudit.accounts.access import acting_user
from finaudit.cases import dashboard, forms
from finaudit.cases.misstatements import sum_misstatements
from finaudit.cases.models import SelfReview, State, workers
from finaudit.cases.names import team_names
from finaudit.cases.services import engagements
from finaudit.cases.views.pages import form_page, get_engagement, posted, values_of
from finaudit.portfolios.access import get_portfolio
from finaudit.portfolios.models import Role
from finaudit.web.paging import numbered_page


def index(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    visible = portfolio.engagements.visible_to(acting_user(request)).annotate(
        total=Count("cases"), closed=Count("cases", filter=Q(cases__state=State.CLOSED))
    )
    context = {
        "portfolio": portfolio,
        "engagements": visible.select_related("audit").order_by("-pk"),
        "self_review": SelfReview.objects.filter(portfolio=portfolio).exists(),
        "stranded": engagements.needing_a_manager(acting_user(request), portfolio).exists(),
        "alone": workers().filter(portfolio=portfolio).count() == 1,
    }
    return render(request, "cases/engagements.html", context)


def detail(request: HttpRequest, engagement_id: int) -> HttpResponse:
    engagement = get_engagement(request, engagement_id)
    totals = sum_misstatements(engagement)
    context = {
        "portfolio": engagement.portfolio,
        "engagement": engagement,
        "team": team_names(engagement),
        "states": dashboard.by_state(engagement.cases.all()),
        "totals": totals,
        "page": numbered_page(request, totals.found),
        "stranded": engagement.team_only
        and engagements.needing_a_manager(acting_user(request), engagement.portfolio).contains(engagement),
        "addenda": engagement.addenda.select_related("case").prefetch_related("evidence"),
    }
    return render(request, "cases/engagement.html", context)


def create(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, Role.MANAGER)

    def save(**values: Any) -> HttpResponse:
        return redirect(
            engagements.create_engagement(user=acting_user(request), portfolio=portfolio, **values)
        )

    form = forms.EngagementForm(*posted(request), portfolio=portfolio)
    return form_page(request, form, save, about=portfolio, title="New engagement", submit="Create")


def edit(request: HttpRequest, engagement_id: int) -> HttpResponse:
    engagement = get_engagement(request, engagement_id, Role.MANAGER)
    initial = values_of(engagement, (*engagements.FIELDS, "version"), team=list(engagement.team.all()))
    form = forms.EngagementChangeForm(*posted(request), portfolio=engagement.portfolio, initial=initial)
    save = partial(engagements.update_engagement, user=acting_user(request), engagement=engagement)
    return form_page(request, form, save, about=engagement, title="Engagement settings")


def appoint_manager(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    user, portfolio = acting_user(request), get_portfolio(request, portfolio_id, Role.AUDITOR)

    def save(**values: Any) -> HttpResponse:
        engagements.appoint_manager(user=user, **values)
        return redirect("cases:engagements", portfolio.pk)

    stranded = engagements.needing_a_manager(user, portfolio)
    return form_page(
        request,
        forms.NewManagerForm(*posted(request), portfolio=portfolio, engagements=stranded),
        save,
        about=portfolio,
        title="Give a closed team a manager",
        submit="Add to the team",
        done="The team has a manager again.",
        intro="The manager will see all the engagement's cases, evidence and ledgers. The trail records it.",
    )


def seal(request: HttpRequest, engagement_id: int) -> HttpResponse:
    engagement = get_engagement(request, engagement_id, Role.MANAGER)
    return form_page(
        request,
        forms.SealForm(*posted(request)),
        lambda understood: engagements.seal_engagement(user=acting_user(request), engagement=engagement),
        about=engagement,
        title="Seal this engagement",
        submit="Seal",
        done="The engagement is sealed.",
        template="cases/seal.html",
        unfinished=engagement.cases.unfinished().count(),
        totals=sum_misstatements(engagement),
    )


def addendum(request: HttpRequest, engagement_id: int) -> HttpResponse:
    engagement = get_engagement(request, engagement_id, Role.AUDITOR)
    return form_page(
        request,
        forms.AddendumForm(
            *posted(request), engagement=engagement, initial={"case": request.GET.get("case")}
        ),
        partial(engagements.add_addendum, user=acting_user(request), engagement=engagement),
        about=engagement,
        title="Addendum",
        submit="Record",
        anchor="#addenda",
        intro="An addendum is recorded with your name and the time. It cannot be changed or removed.",
    )


@require_POST
def self_review(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, Role.MANAGER)
    allowed = "allowed" in request.POST
    engagements.set_self_review(user=acting_user(request), portfolio=portfolio, allowed=allowed)
    messages.success(request, f"Self-review is {'on' if allowed else 'off'}.")
    return redirect("cases:engagements", portfolio.pk)

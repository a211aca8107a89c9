"""Reading cases: the list, the dashboard, one case, and an entity's cases."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from finaudit.accounts.access import acting_user
from finaudit.accounts.models import User
from finaudit.cases import dashboard, forms
from finaudit.cases.basis import Picture, take_basis
from finaudit.cases.filters import CaseFilter
from finaudit.cases.guard import people_of
from finaudit.cases.models import Case, Dismissal, State
from finaudit.cases.ranking import by_case
from finaudit.cases.references import cross_referenced
from finaudit.cases.services import review, staffing
from finaudit.cases.services.notifications import mark_read
from finaudit.cases.views.pages import get_case
from finaudit.portfolios.access import get_entity, get_portfolio
from finaudit.portfolios.models import Role
from finaudit.risk.models import Score
from finaudit.risk.places import with_ranks
from finaudit.web.paging import numbered_page

SHOWN_ON_DASHBOARD = 8


def index(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    chosen = CaseFilter(request.GET, user=acting_user(request), portfolio=portfolio)
    cases = chosen.cases().prefetch_related("engagement", "assignee", "tags", "misstatements")
    context = {"portfolio": portfolio, "filters": chosen, "page": numbered_page(request, cases)}
    return render(request, "cases/list.html", context)


def mine(request: HttpRequest) -> HttpResponse:
    cases = Case.objects.assigned_to(acting_user(request)).prefetch_related("engagement__portfolio")
    return render(request, "cases/mine.html", {"page": numbered_page(request, cases)})


def overview(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    chosen = CaseFilter(request.GET, user=acting_user(request), portfolio=portfolio)
    cases = chosen.cases().order_by()
    uncovered = by_case(Score.objects.listed_in(portfolio, "high"), acting_user(request), "none")
    context = {
        "portfolio": portfolio,
        "filters": chosen,
        "states": dashboard.by_state(cases),
        "ages": dashboard.by_age(cases),
        "unfinished": cases.unfinished().count(),
        "assignees": dashboard.by_assignee(cases),
        "bands": dashboard.by_band(cases),
        "overdue_count": cases.overdue().count(),
        "overdue": cases.overdue().select_related("assignee").order_by("due_date")[:SHOWN_ON_DASHBOARD],
        "uncovered_count": uncovered.count(),
        "uncovered": with_ranks(list(uncovered.select_related("entity")[:SHOWN_ON_DASHBOARD])),
    }
    return render(request, "cases/dashboard.html", context)


def detail(request: HttpRequest, case_id: int) -> HttpResponse:
    user, case = acting_user(request), get_case(request, case_id)
    mark_read(user=user, case=case)
    portfolio = case.engagement.portfolio
    editable = portfolio.can_edit and case.state != State.CLOSED
    others = (
        case.entity.cases.visible_to(user)
        .filter(area=case.area)
        .exclude(pk=case.pk)
        .select_related("engagement")
    )
    then = Picture(case.basis)
    context = {
        "portfolio": portfolio,
        "case": case,
        "editable": editable,
        "then": then,
        **vars(cross_referenced(case)),
        "risks": case.risks.all(),
        "misstatements": case.misstatements.select_related("recorded_by").prefetch_related("lines"),
        "review_notes": case.review_notes.select_related("raised_by", "cleared_by"),
        "page": numbered_page(request, case.activities.order_by("-pk")),
        "addenda": case.addenda.select_related("case").prefetch_related("evidence"),
        "earlier": others.filter(pk__lt=case.pk, state=State.CLOSED).order_by("-pk")[:3],
        "missing": review.missing_for_review(case),
        "colleagues": people_of(case.engagement).exclude(pk=user.pk),
    }
    if case.state != State.CLOSED:
        context |= {
            "waits_for": staffing.waits_for(case),
            "has_manager": people_of(case.engagement, Role.MANAGER).exists(),
        }
    if portfolio.can_manage:
        context |= _for_reviewer(user, case)
    return render(request, "cases/case.html", context)


def _for_reviewer(user: User, case: Case) -> dict[str, Any]:
    queue = list(Case.objects.awaiting(user).values_list("pk", flat=True)[:500])
    place = queue.index(case.pk) if case.pk in queue else -1
    following = [*queue[place + 1 :], *queue[: max(place, 0)]]
    return {
        "next_case_id": following[0] if following else None,
        "refusal": review.why_not_reviewer(user, case),
        "approve_form": forms.ApproveForm(case, auto_id="approve_%s"),
        "return_form": forms.ReturnForm(initial={"submission": case.submission}, auto_id="return_%s"),
    }


def since(request: HttpRequest, case_id: int) -> HttpResponse:
    """Loaded into the case page afterwards, since explaining the current score can take a moment."""
    case = get_case(request, case_id)
    then, now = Picture(case.basis), Picture(take_basis(case.entity.merged_into or case.entity))
    return render(request, "cases/_since.html", {"now": now, "changes": now.since(then)})


def of_entity(request: HttpRequest, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    cases = (
        Case.objects.filter(entity__in=entity.with_merged())
        .visible_to(acting_user(request))
        .select_related("engagement", "assignee", "approved_by")
    )
    context = {
        "entity": entity,
        "cases": cases.order_by("-pk"),
        "dismissals": Dismissal.objects.filter(entity__in=entity.with_merged()).select_related(
            "dismissed_by"
        ),
    }
    return render(request, "cases/entity.html", context)

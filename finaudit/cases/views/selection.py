"""Opening cases for the entities that someone selected, or dismissing them.

The ranking, the map and the entity page send a repeated `entity`. The answer is a form, which comes back
with `confirmed`.
"""

from typing import Any

from django import forms as django_forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from finaudit.accounts.access import acting_user
from finaudit.cases import forms
from finaudit.cases.models import Dismissal, Engagement
from finaudit.cases.services import dismissals, opening
from finaudit.cases.views.pages import form_page
from finaudit.errors import UserError
from finaudit.portfolios.access import get_portfolio, selected_ids
from finaudit.portfolios.models import Entity, Portfolio, Role
from finaudit.risk.explaining import with_reasons
from finaudit.web.paging import numbered_page


def _selected(request: HttpRequest, portfolio: Portfolio) -> list[Entity]:
    ids = set(selected_ids(request.POST or request.GET))
    if len(ids) > opening.MOST_AT_ONCE:
        raise UserError(f"Select at most {opening.MOST_AT_ONCE:,} entities at a time.")
    entities = list(
        portfolio.entities.published(portfolio.version).filter(pk__in=ids).order_by("name", "key")
    )
    if not entities:
        raise UserError("Select at least one entity first.")
    return entities


def _confirmed(request: HttpRequest) -> Any:
    return request.POST if "confirmed" in request.POST else None


def _selection_page(
    request: HttpRequest,
    portfolio: Portfolio,
    entities: list[Entity],
    form: django_forms.Form,
    save: Any,
    **page: Any,
) -> HttpResponse:
    back = (
        entities[0].get_absolute_url() if len(entities) == 1 else reverse("risk:ranking", args=[portfolio.pk])
    )
    return form_page(
        request,
        form,
        save,
        about=portfolio,
        template="cases/selection.html",
        entities=entities,
        back=back,
        **page,
    )


def open_cases(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    user, portfolio = acting_user(request), get_portfolio(request, portfolio_id, Role.AUDITOR)
    entities = _selected(request, portfolio)

    def save(engagement: Engagement, **plan: Any) -> HttpResponse:
        if len(entities) > opening.MOST_WITHOUT_A_JOB:
            return redirect(
                opening.open_cases_later(user=user, engagement=engagement, entities=entities, **plan)
            )
        opened = opening.open_cases(user=user, engagement=engagement, entities=entities, **plan)
        if len(entities) == 1:
            if opened.already_open:
                messages.info(request, "This entity already has an open case in the engagement. Here it is.")
            return redirect(engagement.cases.filter(entity=entities[0], area="").unfinished().latest("pk"))
        skipped = f" {opened.already_open} already had one." if opened.already_open else ""
        messages.success(
            request, f"Opened a case for {len(opened.cases)} of {len(entities)} entities.{skipped}"
        )
        return redirect(reverse("cases:list", args=[portfolio.pk], query={"engagement": engagement.pk}))

    def save_as_seen(**values: Any) -> HttpResponse:
        try:
            return save(**values)
        except opening.RankingChanged:
            form.data = data = request.POST.copy()
            data["ranking_seen"] = shown
            raise

    scores = with_reasons(opening.latest_scores(portfolio, entities))
    shown = opening.as_seen(entities, scores)
    initial = {"assignee": user, "ranking_seen": shown, "engagement": request.GET.get("engagement")}
    form = forms.OpenForm(_confirmed(request), portfolio=portfolio, user=user, initial=initial)
    title = "Open a case" if len(entities) == 1 else f"Open {len(entities):,} cases"
    return _selection_page(
        request,
        portfolio,
        entities,
        form,
        save_as_seen,
        scores=scores,
        scale=scores and scores[0].ranking.run.scale,
        title=title,
        submit=title,
        intro="A case keeps the score, reasons, figures and peers as they are now, whatever changes later.",
        no_engagement=not portfolio.engagements.visible_to(user).unsealed().exists(),
    )


def dismiss(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, Role.AUDITOR)
    entities = _selected(request, portfolio)

    def save(reason: str) -> HttpResponse:
        done = dismissals.dismiss_entities(
            user=acting_user(request), portfolio=portfolio, entities=entities, reason=reason
        )
        left = len(entities) - len(done)
        skipped = f" {left} had a case, no score or a dismissal already." if left else ""
        what = done[0].entity if len(done) == 1 else f"{len(done):,} entities"
        messages.success(request, f"Dismissed {what} from the ranking.{skipped}")
        return redirect("risk:ranking", portfolio.pk)

    return _selection_page(
        request,
        portfolio,
        entities,
        forms.ReasonForm(_confirmed(request)),
        save,
        title="Dismiss without a case",
        submit="Dismiss",
        intro="A dismissed entity leaves the ranking, and comes back if its risk rises materially or it is "
        "in the high band on new figures. Every member of the portfolio can read your reason.",
    )


def dismissed(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    rows = (
        Dismissal.objects.visible_to(request.user)
        .filter(portfolio=portfolio)
        .select_related("entity", "dismissed_by")
    )
    return render(
        request, "cases/dismissed.html", {"portfolio": portfolio, "page": numbered_page(request, rows)}
    )


@require_POST
def restore(request: HttpRequest, dismissal_id: int) -> HttpResponse:
    dismissal = get_object_or_404(Dismissal.objects.visible_to(request.user), pk=dismissal_id)
    dismissals.restore_entity(user=acting_user(request), dismissal=dismissal)
    messages.success(request, f"{dismissal.entity} is back in the ranking.")
    return redirect(dismissal.entity)

"""Starting a client audit, giving it books, and rolling it forward."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from finaudit.accounts.access import acting_user
from finaudit.audits import tasks
from finaudit.audits.forms import BooksForm, RollForm, StartForm
from finaudit.audits.models import ClientAudit
from finaudit.audits.services import journals, rolling, starting
from finaudit.audits.services.balances import take_balances
from finaudit.audits.views.access import audit_page, get_audit
from finaudit.jobs.models import Job, JobState
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.models import Import, Role
from finaudit.portfolios.views.imports import lead_on, to_import
from finaudit.web.errors import refusals_on

LISTED = 20


def under_way(audit: ClientAudit) -> dict[str, Any]:
    """For `audits/_under_way.html`. The job is read last, since an import that ends leaves one."""
    waiting = starting.open_imports(audit)
    jobs = Job.objects.filter(portfolio=audit.engagement.portfolio_id, engagement_id=audit.pk)
    own = jobs.filter(kind__in=[tasks.BALANCES, tasks.JOURNAL])
    job = jobs.active().filter(pk__in=[each.job_id or 0 for each in waiting]).first() or own.active().first()
    return {"waiting": waiting, "job": job or _failed(own.order_by("pk").last())}


def _failed(job: Job | None) -> Job | None:
    return job if job and job.state == JobState.FAILED else None


@require_GET
def open_audit(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    """The portfolio's latest audit or, without one, its only entity."""
    portfolio = get_portfolio(request, portfolio_id)
    audits = ClientAudit.objects.visible_to(acting_user(request)).filter(engagement__portfolio=portfolio)
    if audit := audits.order_by("year_end", "pk").last():
        return redirect(audit)
    entity = portfolio.entities.published(portfolio.version).first() if portfolio.observation_count else None
    return redirect(entity) if entity else redirect("portfolios:imports", portfolio.pk)


@require_http_methods(["GET", "POST"])
def start(request: HttpRequest) -> HttpResponse:
    form, user = StartForm(request.POST or None, request.FILES or None), acting_user(request)
    if form.is_valid():
        given = dict(form.cleaned_data)
        with refusals_on(form):
            with transaction.atomic():
                audit = starting.start_audit(
                    user=user, name=given.pop("name"), year_end=given.pop("year_end")
                )
                starting.add_books(user=user, audit=audit, **given)
            return redirect("audits:next", audit.pk)
    return render(request, "audits/start.html", {"form": form})


@require_GET
def next_step(request: HttpRequest, engagement_id: int) -> HttpResponse:
    """Each import that waits leads back here once it is applied, and the last to the accounts."""
    audit = get_audit(request, engagement_id)
    for upload in starting.open_imports(audit):
        if upload.state != Import.State.FAILED:
            lead_on(request, upload, reverse("audits:next", args=[audit.pk]))
            return to_import(upload)
    return redirect(audit)


@require_http_methods(["GET", "POST"])
def books(request: HttpRequest, engagement_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id, role_for_method(request, Role.AUDITOR))
    form = BooksForm(*((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        with refusals_on(form):
            starting.add_books(user=acting_user(request), audit=audit, **form.cleaned_data)
            return redirect("audits:next", audit.pk)
    history = audit.all_balances.select_related("author").defer("totals").order_by("-pk")[:LISTED]
    return audit_page(request, "audits/books.html", audit, form=form, history=history, **under_way(audit))


@require_POST
def restore(request: HttpRequest, engagement_id: int, balances_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id, Role.AUDITOR)
    earlier = get_object_or_404(audit.all_balances, pk=balances_id)
    take_balances(user=acting_user(request), audit=audit, trial=earlier.trial)
    messages.success(request, f"The accounts have the balances of {earlier} again.")
    return redirect("audits:books", audit.pk)


@require_POST
def from_nil(request: HttpRequest, engagement_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id, Role.AUDITOR)
    journals.begin_from_nil(user=acting_user(request), audit=audit)
    return redirect("audits:next", audit.pk)


@require_http_methods(["GET", "POST"])
def roll_forward(request: HttpRequest, engagement_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id, Role.MANAGER)
    year_end = rolling.next_year_end(audit)
    form = RollForm(
        request.POST or None, initial={"year_end": year_end, "name": starting.engagement_name(year_end)}
    )
    if form.is_valid():
        with refusals_on(form):
            return redirect(rolling.roll_forward(user=acting_user(request), audit=audit, **form.cleaned_data))
    return audit_page(request, "audits/roll_forward.html", audit, form=form)

"""Lists of ledgers, and one ledger from its upload to its control totals."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from finaudit.accounts.access import acting_user
from finaudit.ledger.forms import SettingsForm
from finaudit.ledger.models import Ledger, Sample
from finaudit.ledger.services import exports
from finaudit.ledger.services import ledgers as services
from finaudit.ledger.views.access import get_ledger, ledger_context
from finaudit.portfolios.access import get_entity, get_portfolio
from finaudit.portfolios.models import Role
from finaudit.portfolios.views.imports import to_import
from finaudit.readers.report import RemarkKind
from finaudit.web.errors import refusals_on
from finaudit.web.paging import numbered_page

_WARNED = (RemarkKind.TOTAL_MISMATCH, RemarkKind.STRAY, RemarkKind.NO_FIGURES)


def _lists(request: HttpRequest, ledgers: Q, samples: Q) -> dict[str, Any]:
    user = acting_user(request)
    rows = (
        Ledger.objects.visible_to(user).filter(ledgers).select_related("entity", "engagement", "run", "job")
    )
    drawn = Sample.objects.visible_to(user).filter(samples).select_related("engagement", "ledger__entity")
    counted = drawn.annotate(size=Count("items"), examined=Count("items__audited")).order_by("-pk")
    return {"page": numbered_page(request, rows.defer("run__report_json")), "samples": counted}


@require_safe
def portfolio_ledgers(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    own = Q(engagement__portfolio=portfolio)
    return render(request, "ledger/list.html", {"portfolio": portfolio, **_lists(request, own, own)})


@require_safe
def entity_ledgers(request: HttpRequest, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    ids = entity.with_merged()
    lists = _lists(request, Q(entity__in=ids), Q(ledger__entity__in=ids))
    return render(request, "ledger/entity.html", {"entity": entity, "portfolio": entity.portfolio, **lists})


@require_http_methods(["GET", "POST"])
def setup(request: HttpRequest, ledger_id: int) -> HttpResponse:
    ledger, user = get_ledger(request, ledger_id, Role.AUDITOR), acting_user(request)
    if "columns" in request.POST:
        return to_import(services.draft_tests(user=user, ledger=ledger))
    form = SettingsForm(ledger.engagement, ledger.settings, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            services.run_tests(user=user, ledger=ledger, settings=form.settings)
            return redirect(ledger)
    return render(request, "ledger/setup.html", ledger_context(ledger, form=form))


@require_safe
def overview(request: HttpRequest, ledger_id: int) -> HttpResponse:
    ledger = get_ledger(request, ledger_id)
    marks = dict(ledger.marks.values_list("verdict").annotate(Count("pk")))
    sections = ledger.run.report.sections() if ledger.run else []
    warnings = [(findings[0], count - 1) for kind, count, findings in sections if kind in _WARNED]
    return render(
        request,
        "ledger/overview.html",
        ledger_context(ledger, marks=marks, sections=sections, warnings=warnings),
    )


@require_safe
def source(request: HttpRequest, ledger_id: int) -> FileResponse:
    ledger = get_ledger(request, ledger_id)
    file = exports.open_source(user=acting_user(request), ledger=ledger)
    return FileResponse(
        file, as_attachment=True, filename=ledger.name, content_type="application/octet-stream"
    )


@require_POST
def discard(request: HttpRequest, ledger_id: int) -> HttpResponse:
    ledger = get_ledger(request, ledger_id, Role.AUDITOR)
    services.discard_ledger(user=acting_user(request), ledger=ledger)
    messages.success(request, f"{ledger} was discarded.")
    return redirect("ledger:entity", ledger.entity_id)

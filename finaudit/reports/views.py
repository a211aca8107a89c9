"""The portfolio's reports, an entity's Report tab, and a report as evidence."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from finaudit.accounts.access import acting_user
from finaudit.cases.forms import CaseChoiceForm
from finaudit.cases.models import Case
from finaudit.cases.services.evidence import attach_evidence
from finaudit.cases.views.pages import form_page, posted
from finaudit.jobs.models import Job
from finaudit.portfolios.access import get_entity, get_portfolio
from finaudit.portfolios.models import Portfolio, Role
from finaudit.reports.models import Standing
from finaudit.reports.receivers import COMPARE
from finaudit.web.formats import day
from finaudit.web.paging import numbered_page


def _job(portfolio: Portfolio) -> Job | None:
    return Job.objects.active().filter(kind=COMPARE, portfolio=portfolio).first()


@require_safe
def reports(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    comparison = portfolio.report_comparisons.filter(is_current=True).first()
    listed = Standing.objects.filter(
        comparison=comparison, place__isnull=False, report__upload_id__in=portfolio.schema.reports
    )
    listed = listed.select_related("entity", "report").defer("report__profile", "report__packed_text")
    context: dict[str, object] = {
        "portfolio": portfolio,
        "comparison": comparison,
        "page": numbered_page(request, listed.order_by("place")),
        "job": _job(portfolio),
    }
    return render(request, "reports/list.html", context)


@require_safe
def report(request: HttpRequest, entity_id: int) -> HttpResponse:
    from finaudit.reports.entity_report import shown_report

    entity = get_entity(request, entity_id)
    shown = shown_report(entity, request.GET.get("report", ""))
    context = {"entity": entity, "portfolio": entity.portfolio, "shown": shown, "job": _job(entity.portfolio)}
    return render(request, "reports/entity.html", context)


def attach(request: HttpRequest, entity_id: int, report_id: int) -> HttpResponse:
    from finaudit.portfolios.reports.stored import keys_of, original

    entity, user = get_entity(request, entity_id, Role.AUDITOR), acting_user(request)
    portfolio, cases = entity.portfolio, entity.cases.editable_by(user)
    own = portfolio.reports.under(portfolio.schema).filter(key__in=keys_of(portfolio, {entity.key}))
    chosen = get_object_or_404(own, pk=report_id)
    period = f" to {day(chosen.period_end)}" if chosen.period_end else ""

    def save(case: Case) -> HttpResponse:
        name, content = original(chosen)
        attach_evidence(
            user=user, case=case, name=name, content=content, description=f"Annual report{period}"
        )
        return redirect(case.get_absolute_url() + "#evidence")

    form = CaseChoiceForm(*posted(request), cases=cases, initial={"case": cases.first()})
    return form_page(
        request,
        form,
        save,
        about=portfolio,
        title=f"Attach the report of {entity}{period}",
        submit="Attach",
        prepares=True,
    )

"""Planning a sample, drawing it again, and its exports."""

from dataclasses import replace

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from finaudit.accounts.access import acting_user
from finaudit.ledger.lines.query import EVERY_LINE, Side
from finaudit.ledger.listing import tested
from finaudit.ledger.models import Ledger
from finaudit.ledger.query_forms import QueryForm
from finaudit.ledger.sample_forms import SampleForm
from finaudit.ledger.services import exports
from finaudit.ledger.services import samples as services
from finaudit.ledger.views.access import get_ledger, get_sample
from finaudit.portfolios.access import get_portfolio
from finaudit.portfolios.models import Portfolio, Role
from finaudit.web.downloads import asked_format, file_name, pdf_response
from finaudit.web.errors import refusals_on


@require_http_methods(["GET", "POST"])
def sample_entities(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    return _plan(request, get_portfolio(request, portfolio_id, Role.AUDITOR), None)


@require_http_methods(["GET", "POST"])
def sample_lines(request: HttpRequest, ledger_id: int) -> HttpResponse:
    ledger = get_ledger(request, ledger_id, Role.AUDITOR)
    return _plan(request, ledger.entity.portfolio, ledger)


def _plan(request: HttpRequest, portfolio: Portfolio, ledger: Ledger | None) -> HttpResponse:
    user, size = acting_user(request), None
    form = SampleForm(user, portfolio, ledger, request.POST or None)
    query = QueryForm(tested(ledger), request.GET).query() if ledger and request.GET else EVERY_LINE
    if query.given:
        form.initial["side"] = query.side or Side.BOTH
        del form.fields["account"]
    if form.is_valid():
        data = form.cleaned_data
        with refusals_on(form):
            plan = form.plan()
            side, account = Side(data.get("side", Side.BOTH)), data.get("account", "")
            if "size" in request.POST:
                size = services.planned_size(plan, ledger, services.to_sample(query, side, account))
            elif ledger:
                return redirect(
                    services.sample_lines(
                        user=user,
                        ledger=ledger,
                        name=data["name"],
                        plan=plan,
                        side=side,
                        account=account,
                        query=query,
                    )
                )
            else:
                engagement, figure = data["engagement"], data["figure"]
                return redirect(
                    services.sample_entities(
                        user=user, engagement=engagement, name=data["name"], plan=plan, figure=figure
                    )
                )
    context = {"portfolio": portfolio, "ledger": ledger, "form": form, "size": size}
    return render(request, "ledger/plan.html", context | {"narrowed": replace(query, side="").words})


@require_safe
def export(request: HttpRequest, sample_id: int) -> HttpResponseBase:
    user, sample, kind = (
        acting_user(request),
        get_sample(request, sample_id),
        request.GET.get("format", "pdf"),
    )
    if kind == "population":
        name = file_name(f"{sample} population", "txt")
        return FileResponse(
            exports.open_population(user=user, sample=sample), as_attachment=True, filename=name
        )
    if kind == "pdf":
        return pdf_response(exports.export_paper(user=user, sample=sample), sample.name)
    return exports.items(sample).download(user, sample.engagement.portfolio, asked_format(request))


@require_POST
def redraw(request: HttpRequest, sample_id: int) -> HttpResponse:
    return redirect(services.draw_again(user=acting_user(request), sample=get_sample(request, sample_id)))

"""Planning a sample, recording its items, and its working paper."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from finaudit.accounts.access import acting_user
from finaudit.errors import UserError
from finaudit.ledger.exports import sample_sheet
from finaudit.ledger.forms import ItemForm, SampleForm
from finaudit.ledger.models import Ledger
from finaudit.ledger.paper import narrate, working_paper
from finaudit.ledger.services import samples as services
from finaudit.ledger.services.recording import record_work
from finaudit.ledger.views.access import get_ledger, get_sample, open_case
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.models import Portfolio, Role
from finaudit.spreadsheets import CONTENT_TYPES
from finaudit.trail.models import Event
from finaudit.web.downloads import file_name, pdf_response, sheet_response
from finaudit.web.errors import refusals_on
from finaudit.web.paging import numbered_page
from scoring.words import counted

ITEMS_ON_A_PAGE = 100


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
    if form.is_valid():
        data = form.cleaned_data
        with refusals_on(form):
            plan = form.plan()
            side, account = services.Side(data.get("side", services.Side.BOTH)), data.get("account", "")
            if "size" in request.POST:
                size = services.planned_size(plan, ledger, side, account)
            elif ledger:
                return redirect(
                    services.sample_lines(
                        user=user, ledger=ledger, name=data["name"], plan=plan, side=side, account=account
                    )
                )
            else:
                engagement, figure = data["engagement"], data["figure"]
                return redirect(
                    services.sample_entities(
                        user=user, engagement=engagement, name=data["name"], plan=plan, figure=figure
                    )
                )
    context = {"portfolio": portfolio, "ledger": ledger, "form": form, "size": size, "section": "ledger:list"}
    return render(request, "ledger/plan.html", context)


@require_http_methods(["GET", "POST"])
def sample(request: HttpRequest, sample_id: int) -> HttpResponse:
    sample = get_sample(request, sample_id, role_for_method(request, Role.AUDITOR))
    user = acting_user(request)
    items = list(sample.items.select_related("examiner"))
    page = numbered_page(request, items, ITEMS_ON_A_PAGE)
    forms = [ItemForm(sample, item, request.POST or None) for item in page]
    if request.method == "POST" and all(form.is_valid() for form in forms):
        showed = {form.item.number: form.showed() for form in forms if form.edited}
        if "rest" in request.POST:
            unseen = (form for form in forms if not form.edited and form.item.audited is None)
            showed |= {form.item.number: services.Showed(False, form.item.version) for form in unseen}
        try:
            services.record_items(user=user, sample=sample, showed=showed)
        except UserError as refusal:
            messages.error(request, f"Nothing was saved. {refusal}")
        else:
            messages.success(request, f"Recorded {counted(len(showed), 'item')}.")
            return redirect(request.get_full_path())
    portfolio = sample.engagement.portfolio
    context = {
        "portfolio": portfolio,
        "section": "ledger:list",
        "sample": sample,
        "narrative": narrate(sample, items),
        "page": page,
        "forms": forms,
        "editable": portfolio.can_edit and not sample.engagement.sealed_at,
        "redrawn": Event.objects.about(sample).filter(action="sample.redrawn").order_by("number").last(),
        "case": open_case(user, sample.ledger) if sample.ledger else None,
    }
    return render(request, "ledger/sample.html", context)


@require_safe
def export(request: HttpRequest, sample_id: int) -> HttpResponseBase:
    sample, kind = get_sample(request, sample_id), request.GET.get("format", "pdf")
    if kind not in ("pdf", "population", *CONTENT_TYPES):
        raise Http404
    record_work(acting_user(request), sample, "sample.exported", f"Exported {sample}", after={"format": kind})
    if kind == "population":
        name = file_name(f"{sample} population", "txt")
        return FileResponse(sample.population_file.open(), as_attachment=True, filename=name)
    if kind == "pdf":
        return pdf_response(working_paper(sample), sample.name)
    return sheet_response(sample_sheet(sample), kind, sample.name)


@require_POST
def redraw(request: HttpRequest, sample_id: int) -> HttpResponse:
    return redirect(services.draw_again(user=acting_user(request), sample=get_sample(request, sample_id)))


@require_POST
def attach(request: HttpRequest, sample_id: int) -> HttpResponse:
    sample, user = get_sample(request, sample_id, Role.AUDITOR), acting_user(request)
    if not sample.ledger or not (case := open_case(user, sample.ledger)):
        raise UserError("There is no open case on the entity whose ledger was sampled.")
    services.attach_sample(user=user, sample=sample, case=case)
    messages.success(request, f"The working paper is attached to case {case.number}.")
    return redirect(sample)

"""Materiality: the benchmarks with their usual ranges, the form, and the history."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.audits.forms import MaterialityForm
from finaudit.audits.models import Benchmark
from finaudit.audits.services.materiality import part_of, set_materiality
from finaudit.audits.views.access import audit_page, get_audit
from finaudit.portfolios.access import role_for_method
from finaudit.portfolios.models import Role
from finaudit.web.errors import refusals_on

_CARRIED = ("benchmark", "percentage", "performance_percentage", "trivial_percentage")


@require_http_methods(["GET", "POST"])
def materiality(request: HttpRequest, engagement_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id, role_for_method(request, Role.MANAGER))
    now = audit.materiality
    initial = {name: getattr(now, name) for name in _CARRIED if now} | {"replaces": now.pk if now else 0}
    form = MaterialityForm(request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            row = set_materiality(user=acting_user(request), audit=audit, **form.cleaned_data)
            messages.success(request, f"Materiality is {row}. The accounts are ranked against it.")
            return redirect("audits:materiality", audit.pk)
        form.data = {**request.POST.dict(), "replaces": initial["replaces"]}
    amounts = {each: each.amount_in(audit.balances.statement) for each in Benchmark if audit.balances}
    return audit_page(
        request,
        "audits/materiality.html",
        audit,
        form=form,
        benchmarks=[
            (each, amount, [part_of(amount, percentage) for percentage in each.usual if amount > 0])
            for each, amount in amounts.items()
        ],
        benchmark_now=amounts.get(Benchmark(now.benchmark)) if now else None,
        history=audit.materialities.order_by("-pk"),
    )

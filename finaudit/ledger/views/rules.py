"""The rules that test a ledger, and saving the present query as one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.views.decorators.http import require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.ledger.listing import tested
from finaudit.ledger.models import Rule
from finaudit.ledger.query_forms import QueryForm, RuleForm
from finaudit.ledger.services.rules import may_remove, remove_rule, save_rule
from finaudit.ledger.views.access import get_ledger, ledger_context
from finaudit.portfolios.access import role_for_method
from finaudit.portfolios.models import Role
from finaudit.web.errors import refusals_on


@require_http_methods(["GET", "POST"])
def rules(request: HttpRequest, ledger_id: int) -> HttpResponse:
    ledger, user = (
        get_ledger(request, ledger_id, role_for_method(request, Role.AUDITOR)),
        acting_user(request),
    )
    run, own = tested(ledger), Rule.objects.testing(ledger)
    if "remove" in request.POST:
        number = request.POST["remove"]
        rule = get_object_or_404(own, pk=int(number) if number.isdecimal() and len(number) < 19 else 0)
        remove_rule(user=user, ledger=ledger, rule=rule)
        messages.success(request, f"Removed the rule {rule}. Results keep what it found until the next test.")
        return redirect(request.path)
    query, form = QueryForm(run, request.GET).query(), RuleForm(request.POST or None)
    if not ledger.entity.portfolio.can_manage:
        del form.fields["for_firm"]
    if form.is_valid():
        with refusals_on(form):
            rule = save_rule(user=user, ledger=ledger, query=query, **form.cleaned_data)
            messages.success(request, f"Saved the rule {rule}. Test again to rank what it finds.")
            return redirect(request.path)
    tallies = {test.key: test for test in run.summary.tests}
    listed = [
        (rule, urlencode(rule.query_json), tallies.get(rule.key), may_remove(user, rule)) for rule in own
    ]
    waiting = any(tally is None for _, _, tally, _ in listed)
    context = ledger_context(ledger, rules=listed, waiting=waiting, form=form, saving=query.words)
    return render(request, "ledger/rules.html", context)

"""The one step from a marked entry, or a sample, to a misstatement."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from finaudit.accounts.access import acting_user
from finaudit.cases.models import Misstatement
from finaudit.errors import NotPermitted, UserError
from finaudit.ledger.misstatements import misstate_entry, misstate_sample
from finaudit.ledger.views.access import chosen_case, get_ledger, get_sample
from finaudit.portfolios.models import Role


@require_POST
def of_entry(request: HttpRequest, ledger_id: int, row: int) -> HttpResponse:
    ledger = get_ledger(request, ledger_id, Role.AUDITOR)
    back = reverse("ledger:entry", args=[ledger.pk, row])
    return _record(request, partial(misstate_entry, ledger=ledger, entry_row=min(row, 2**31 - 1)), back)


@require_POST
def of_sample(request: HttpRequest, sample_id: int) -> HttpResponse:
    sample = get_sample(request, sample_id, Role.AUDITOR)
    return _record(request, partial(misstate_sample, sample=sample), sample.get_absolute_url())


def _record(request: HttpRequest, misstate: Callable[..., Misstatement], back: str) -> HttpResponse:
    try:
        made = misstate(user=acting_user(request), case=chosen_case(request))
    except NotPermitted:
        raise
    except UserError as refusal:
        messages.error(request, str(refusal))
        return redirect(back)
    check = "Check its lines" if made.lines.exists() else "Make it negative if it understates profit"
    messages.success(request, f"Recorded an uncorrected misstatement of {made.amount:,}. {check}.")
    return redirect(made.case.get_absolute_url() + "#misstatements")

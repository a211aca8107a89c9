"""The forms for a case's risks and misstatements."""

from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from finaudit.accounts.access import acting_user
from finaudit.cases.books import books_of
from finaudit.cases.finding_forms import LINE, MisstatementForm, RisksForm
from finaudit.cases.forms import Versioned
from finaudit.cases.models import Case, Misstatement
from finaudit.cases.services import misstatements
from finaudit.cases.services.risks import assess_risks
from finaudit.cases.views.pages import form_page, get_case, posted, values_of
from finaudit.portfolios.models import Role

SPARE_LINES = 4


def risks(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    initial: dict[str, Any] = {"version": case.risks_version}
    for risk in case.risks.all():
        initial |= {risk.assertion: risk.level, f"{risk.assertion}_reason": risk.reason}
    return form_page(
        request,
        RisksForm(*posted(request), initial=initial),
        partial(assess_risks, user=acting_user(request), case=case),
        about=case,
        title="Risk by assertion",
        anchor="#risks",
        intro="Give a reason for each risk that is not low. A high or significant one needs a procedure.",
        fields="cases/_risk_fields.html",
        prepares=True,
    )


def add_misstatement(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    save = partial(misstatements.add_misstatement, user=acting_user(request), case=case)
    return _misstatement_page(request, case, save, {}, lines=0, title="New misstatement")


def misstatement(request: HttpRequest, case_id: int, misstatement_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    row = case.misstatements.filter(pk=misstatement_id).first()
    if row is None and request.method != "POST":
        raise Http404
    # If a colleague removed it meanwhile, the service says so and the form keeps what was typed.
    row = row or Misstatement(pk=misstatement_id, case=case)
    initial, lines = values_of(row, (*misstatements.FIELDS, "amount", "version")), list(row.lines.all())
    for number, line in enumerate(lines, 1):
        initial |= {f"{part}_{number}": getattr(line, part) for part in LINE}
    return _misstatement_page(
        request,
        case,
        partial(misstatements.update_misstatement, user=acting_user(request), misstatement=row),
        initial,
        lines=len(lines),
        title="Misstatement",
        remove_url=reverse("cases:remove-misstatement", args=[case.pk, row.pk]),
    )


def _misstatement_page(
    request: HttpRequest, case: Case, save: Any, initial: dict[str, Any], lines: int, **page: Any
) -> HttpResponse:
    books, bound = books_of(case), posted(request)
    rows = sum(name.startswith("account_") for name in request.POST) or lines + SPARE_LINES
    if "more" in request.POST:
        bound, initial, rows = (None, None), request.POST.dict(), rows + SPARE_LINES
    form = MisstatementForm(*bound, rows=min(rows, misstatements.MOST_LINES) if books else 0, initial=initial)
    return form_page(
        request,
        form,
        save,
        about=case,
        anchor="#misstatements",
        fields="cases/_misstatement_fields.html",
        accounts=books.offered(case.area) if books else [],
        prepares=True,
        **page,
    )


def remove_misstatement(request: HttpRequest, case_id: int, misstatement_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    row = get_object_or_404(case.misstatements, pk=misstatement_id)
    return form_page(
        request,
        Versioned(*posted(request), initial={"version": row.version}),
        partial(misstatements.remove_misstatement, user=acting_user(request), misstatement=row),
        about=case,
        title="Remove this misstatement?",
        submit="Remove",
        anchor="#misstatements",
        intro=f"{row.description}\nThe timeline and the trail keep what it was.",
        prepares=True,
    )

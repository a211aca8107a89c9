"""Submitting, returning, approving and reopening, and the queue that leads a manager through them."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from finaudit.accounts.access import acting_user
from finaudit.cases import forms
from finaudit.cases.models import Case
from finaudit.cases.services import review
from finaudit.cases.views.pages import form_page, get_case, posted
from finaudit.portfolios.models import Role
from finaudit.web.paging import numbered_page


def queue(request: HttpRequest) -> HttpResponse:
    cases = (
        Case.objects.awaiting(acting_user(request))
        .select_related("engagement__portfolio", "submitted_by", "reviewer")
        .prefetch_related("misstatements")
    )
    return render(request, "cases/queue.html", {"page": numbered_page(request, cases)})


@require_POST
def submit(request: HttpRequest, case_id: int) -> HttpResponse:
    case = review.submit_case(user=acting_user(request), case=get_case(request, case_id, Role.AUDITOR))
    messages.success(request, "Submitted for review. Any change from now on voids the submission.")
    return redirect(case)


def approve(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.MANAGER)

    def save(**values: Any) -> HttpResponse:
        return _on_to_the_next(
            request, review.approve_case(user=acting_user(request), case=case, **values), "Approved"
        )

    form = forms.ApproveForm(case, *posted(request))
    return form_page(request, form, save, about=case, title="Approve and close", submit="Approve")


def send_back(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.MANAGER)

    def save(**values: Any) -> HttpResponse:
        return _on_to_the_next(
            request, review.return_case(user=acting_user(request), case=case, **values), "Returned"
        )

    form = forms.ReturnForm(*posted(request), initial={"submission": case.submission})
    return form_page(request, form, save, about=case, title="Return with review notes", submit="Return")


def _on_to_the_next(request: HttpRequest, decided: Case, verb: str) -> HttpResponse:
    following = Case.objects.awaiting(acting_user(request)).first()
    then = "This is the next one that waits for you." if following else "Nothing else waits for your review."
    messages.success(request, f"{verb} case {decided.number} ({decided.title}). {then}")
    return redirect(following or decided)


def clear_note(request: HttpRequest, case_id: int, note_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    note = get_object_or_404(case.review_notes, pk=note_id)
    save = partial(review.clear_review_note, user=acting_user(request), note=note)
    form = forms.ResponseForm(*posted(request))
    return form_page(
        request,
        form,
        save,
        about=case,
        title="Clear a review note",
        submit="Clear",
        intro=note.text,
        prepares=True,
    )


def reopen(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.MANAGER)
    return form_page(
        request,
        forms.ReasonForm(*posted(request)),
        partial(review.reopen_case, user=acting_user(request), case=case),
        about=case,
        title="Reopen this case",
        submit="Reopen",
        intro="This withdraws the approval and any outcome. The case must then be reviewed again.",
    )

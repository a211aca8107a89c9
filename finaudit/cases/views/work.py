"""The forms for working on a case."""

from functools import partial
from typing import Any

from django.core.files import File
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from finaudit.accounts.access import acting_user
from finaudit.cases import forms
from finaudit.cases.books import books_of
from finaudit.cases.models import Case, Procedure
from finaudit.cases.services import evidence as files
from finaudit.cases.services import work
from finaudit.cases.services.exports import open_evidence
from finaudit.cases.views.pages import form_page, get_case, posted, values_of
from finaudit.peers.evidence import review_workbook
from finaudit.portfolios.access import get_entity
from finaudit.portfolios.models import Role


@require_POST
def start(request: HttpRequest, case_id: int) -> HttpResponse:
    return redirect(work.start_case(user=acting_user(request), case=get_case(request, case_id, Role.AUDITOR)))


def plan(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    initial = values_of(
        case, work.PLAN, version=case.plan_version, tags=[tag.name for tag in case.tags.all()]
    )
    form = forms.PlanForm(*posted(request), case=case, initial=initial)
    save = partial(work.plan_case, user=acting_user(request), case=case)
    return form_page(request, form, save, about=case, title="Plan")


def note(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    save = partial(work.add_note, user=acting_user(request), case=case)
    return form_page(
        request, forms.NoteForm(*posted(request)), save, about=case, title="Note", anchor="#timeline"
    )


def conclude(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    initial = values_of(case, work.CONCLUSION, version=case.conclusion_version)
    lone_amount = bool(case.amount) or not (books_of(case) or case.misstatements.exists())
    form = forms.ConclusionForm(*posted(request), initial=initial, lone_amount=lone_amount)
    save = partial(work.conclude_case, user=acting_user(request), case=case)
    return form_page(
        request, form, save, about=case, title="Conclusion", template="cases/conclusion.html", prepares=True
    )


def add_procedure(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    form = forms.NewProcedureForm(*posted(request))
    save = partial(work.add_procedure, user=acting_user(request), case=case)
    return form_page(
        request, form, save, about=case, title="New procedure", anchor="#procedures", prepares=True
    )


def procedure(request: HttpRequest, case_id: int, procedure_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    step = case.procedures.filter(pk=procedure_id).first()
    if step is None and request.method != "POST":
        raise Http404
    # If a colleague removed it meanwhile, the service says so and the form keeps what was typed.
    step = step or Procedure(pk=procedure_id, case=case)
    initial = values_of(step, (*work.PROCEDURE, "version"))
    if request.method == "GET" and "done" in request.GET:
        initial["status"] = Procedure.Status.DONE
    form = forms.ProcedureForm(*posted(request), initial=initial)
    if initial["status"] == Procedure.Status.DONE:
        form.fields["result"].widget.attrs["autofocus"] = True
    save = partial(work.update_procedure, user=acting_user(request), procedure=step)
    return form_page(
        request,
        form,
        save,
        about=case,
        title="Procedure",
        anchor="#procedures",
        remove_url=reverse("cases:remove-procedure", args=[case.pk, step.pk]),
        prepares=True,
    )


def remove_procedure(request: HttpRequest, case_id: int, procedure_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    step = get_object_or_404(case.procedures, pk=procedure_id)
    return form_page(
        request,
        forms.Versioned(*posted(request), initial={"version": step.version}),
        partial(work.remove_procedure, user=acting_user(request), procedure=step),
        about=case,
        title="Remove this procedure?",
        submit="Remove",
        anchor="#procedures",
        intro=f"{step.text}\n{step.result}".strip(),
        prepares=True,
    )


def attach(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)

    def save(file: File, **about: Any) -> None:
        name = file.name or ""
        files.attach_evidence(user=acting_user(request), case=case, name=name, content=file, **about)

    form = forms.EvidenceForm(
        *posted(request), case=case, initial={"procedure": request.GET.get("procedure")}
    )
    return form_page(
        request, form, save, about=case, title="Evidence", submit="Attach", anchor="#evidence", prepares=True
    )


def attach_review(request: HttpRequest, entity_id: int) -> HttpResponse:
    """Attach the analytical review that the Peers tab shows for the same query string."""
    entity = get_entity(request, entity_id, Role.AUDITOR)
    cases = entity.cases.editable_by(acting_user(request))

    def save(case: Case) -> HttpResponse:
        name, content, description = review_workbook(entity, request.GET)
        files.attach_evidence(
            user=acting_user(request), case=case, name=name, content=content, description=description
        )
        return redirect(case.get_absolute_url() + "#evidence")

    first = cases.first()
    return form_page(
        request,
        forms.CaseChoiceForm(*posted(request), cases=cases, initial={"case": first}),
        save,
        about=entity.portfolio,
        title=f"Attach the analytical review of {entity}",
        submit="Attach",
        template="cases/form.html" if first else "cases/no_case.html",
        entity=entity,
        back=entity.get_absolute_url(),
    )


def link(request: HttpRequest, case_id: int, evidence_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    evidence = get_object_or_404(case.evidence, pk=evidence_id)
    form = forms.LinkForm(*posted(request), case=case, initial={"procedure": evidence.procedure_id})
    save = partial(files.link_evidence, user=acting_user(request), evidence=evidence)
    title = f"Link {evidence.name}"
    return form_page(request, form, save, about=case, title=title, anchor="#evidence", prepares=True)


def withdraw(request: HttpRequest, case_id: int, evidence_id: int) -> HttpResponse:
    case = get_case(request, case_id, Role.AUDITOR)
    evidence = get_object_or_404(case.evidence, pk=evidence_id)
    return form_page(
        request,
        forms.ReasonForm(*posted(request)),
        partial(files.withdraw_evidence, user=acting_user(request), evidence=evidence),
        about=case,
        title=f"Withdraw {evidence.name}",
        submit="Withdraw",
        anchor="#evidence",
        intro="The case will no longer rely on this file. It stays on record, marked with your reason.",
        prepares=True,
    )


@require_safe
def download(request: HttpRequest, case_id: int, evidence_id: int) -> FileResponse:
    """Always as a download of no particular type, so that a browser never runs what a client sent."""
    evidence = get_object_or_404(get_case(request, case_id).evidence, pk=evidence_id)
    file = open_evidence(user=acting_user(request), evidence=evidence)
    response = FileResponse(
        file, as_attachment=True, filename=evidence.name, content_type="application/octet-stream"
    )
    response["Cache-Control"] = "private, no-store"
    return response

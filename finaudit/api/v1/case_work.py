from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from rest_framework import serializers as s

from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import IdField, choice, gives, takes, text, whole
from finaudit.api.v1.cases import Reason
from finaudit.api.v1.jobs import ANY_FILE, attachment
from finaudit.cases.models import Activity, Case, Evidence, Procedure, ReviewNote
from finaudit.cases.services import evidence, exports, review, work
from finaudit.peers.evidence import review_workbook
from finaudit.peers.models import PeerBasis

Line = gives("Activity", Activity, "id case kind user user_name text created_at")
NewNote = takes("NewNote", text=s.CharField())
Step = gives(
    "Procedure",
    Procedure,
    "id case text assertion suggested_by status result performed_by performed_at version",
)
NewStep = takes("NewProcedure", Procedure, " ".join(work.PROCEDURE))
StepChanges = takes(
    "ProcedureChanges",
    Procedure,
    "assertion status result",
    version=whole(),
    text=s.CharField(required=False),
)
Attached = gives(
    "Evidence", Evidence, "id case procedure name description size sha256 added_by added_at withdrawn_because"
)
NewEvidence = takes(
    "NewEvidence", file=s.FileField(), description=text(), procedure=IdField("procedure", required=False)
)
Link = takes("EvidenceLink", procedure=IdField("procedure", allow_null=True))
Review = takes(
    "AnalyticalReview",
    period=s.DateField(required=False, help_text="Its last day. By default the latest."),
    basis=choice(PeerBasis),
    threshold=s.FloatField(required=False, help_text="The difference from peers to follow up, in per cent."),
)
Raised = gives("ReviewNote", ReviewNote, "id case text raised_by raised_at response cleared_by cleared_at")
Clearing = takes("Clearing", response=s.CharField())


@listing("cases/{case}/timeline/", Line, "created_at", kind=choice(Activity.Kind.values))
def list_timeline(call: Call, case: Case) -> QuerySet[Any]:
    """All that was done to the case, with its notes and sign-offs."""
    return case.activities.filter(**call.query)


@listing("cases/{case}/notes/", Line, "created_at")
def list_notes(call: Call, case: Case) -> QuerySet[Any]:
    return case.activities.filter(kind=Activity.Kind.NOTED)


@operation("POST cases/{case}/notes/", Line, NewNote, status=201)
def add_note(call: Call, case: Case) -> Activity:
    return work.add_note(user=call.user, case=case, **call.data)


@listing("cases/{case}/procedures/", Step)
def list_procedures(call: Call, case: Case) -> QuerySet[Any]:
    return case.procedures.all()


@operation("POST cases/{case}/procedures/", Step, NewStep, status=201)
def add_procedure(call: Call, case: Case) -> Procedure:
    return work.add_procedure(user=call.user, case=case, **call.data)


@operation("PATCH procedures/{procedure}/", Step, StepChanges)
def update_procedure(call: Call, procedure: Procedure) -> Procedure:
    return work.update_procedure(user=call.user, procedure=procedure, **call.data)


@operation("DELETE procedures/{procedure}/", query={"version": whole()})
def remove_procedure(call: Call, procedure: Procedure) -> None:
    work.remove_procedure(user=call.user, procedure=procedure, **call.query)


@listing("cases/{case}/evidence/", Attached)
def list_evidence(call: Call, case: Case) -> QuerySet[Any]:
    return case.evidence.all()


@operation("POST cases/{case}/evidence/", Attached, NewEvidence, status=201)
def attach_evidence(call: Call, case: Case) -> Evidence:
    file = call.data.pop("file")
    return evidence.attach_evidence(user=call.user, case=case, name=file.name, content=file, **call.data)


@operation("POST cases/{case}/analytical-review/", Attached, Review, status=201)
def attach_analytical_review(call: Call, case: Case) -> Evidence:
    """Add the entity's figures against its peers' to the evidence, as a workbook."""
    name, file, about = review_workbook(case.entity, call.data)
    return evidence.attach_evidence(user=call.user, case=case, name=name, content=file, description=about)


@operation("GET evidence/{evidence}/download/", ANY_FILE)
def download_evidence(call: Call, item: Evidence) -> FileResponse:
    return attachment(exports.open_evidence(user=call.user, evidence=item), item.name)


@operation("POST evidence/{evidence}/link/", Attached, Link)
def link_evidence(call: Call, item: Evidence) -> Evidence:
    """Say which of the case's procedures the file supports."""
    return evidence.link_evidence(user=call.user, evidence=item, **call.data)


@operation("POST evidence/{evidence}/withdraw/", Attached, Reason)
def withdraw_evidence(call: Call, item: Evidence) -> Evidence:
    return evidence.withdraw_evidence(user=call.user, evidence=item, **call.data)


@listing("cases/{case}/review-notes/", Raised, "raised_at cleared_at")
def list_review_notes(call: Call, case: Case) -> QuerySet[Any]:
    return case.review_notes.all()


@operation("POST review-notes/{review_note}/clear/", Raised, Clearing)
def clear_review_note(call: Call, note: ReviewNote) -> ReviewNote:
    return review.clear_review_note(user=call.user, note=note, **call.data)

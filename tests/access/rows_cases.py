from finaudit.cases.services import engagements, review, work
from finaudit.cases.services.dismissals import dismiss_entities
from finaudit.cases.services.evidence import attach_evidence
from finaudit.cases.services.misstatements import add_misstatement
from finaudit.cases.services.opening import open_case
from finaudit.risk.models import Score
from tests.access.table import ADMINISTRATOR, AUDITOR, CONFIDENTIAL, MANAGER, SIGNED_IN, VIEWER, Row
from tests.cases import steps


def build(world):
    auditor, manager, portfolio = world.auditor, world.manager, world.portfolio
    engagement = steps.configure(portfolio.engagements.get(), manager, name=CONFIDENTIAL)
    entity = portfolio.entities.get(pk=world.ids["entity_id"])
    other, third = [score.entity for score in Score.objects.listed_in(portfolio).exclude(entity=entity)[:2]]

    case = open_case(user=auditor, engagement=engagement, entity=entity, tags=[CONFIDENTIAL])
    evidence = attach_evidence(user=auditor, case=case, name=f"{CONFIDENTIAL}.txt", content=b"evidence")
    work.add_note(user=auditor, case=case, text=f"@{manager} {CONFIDENTIAL}")
    misstatement = add_misstatement(user=auditor, case=case, description=CONFIDENTIAL, amount="5")
    steps.submit(case, auditor, rationale=CONFIDENTIAL)
    review.return_case(user=manager, case=case, submission=1, notes=[CONFIDENTIAL])
    submitted = steps.submit(open_case(user=auditor, engagement=engagement, entity=other), auditor)
    (dismissal,) = dismiss_entities(user=auditor, portfolio=portfolio, entities=[third], reason="Known")
    sealed = engagements.create_engagement(
        user=manager, portfolio=portfolio, name=f"{CONFIDENTIAL} last year"
    )
    engagements.seal_engagement(user=manager, engagement=sealed)
    world.ids |= {
        "case_id": case.pk,
        "submitted_id": submitted.pk,
        "sealed_id": sealed.pk,
        "procedure_id": case.procedures.first().pk,
        "evidence_id": evidence.pk,
        "misstatement_id": misstatement.pk,
        "review_note_id": case.review_notes.get().pk,
        "dismissal_id": dismissal.pk,
    }


def selection(world):
    return {"entity": world.ids["entity_id"]}


SUBMITTED, SEALED = {"case_id": "submitted_id"}, {"engagement_id": "sealed_id"}
ROWS = [
    *(
        Row(f"cases:{name}", get=VIEWER)
        for name in ("list", "dashboard", "dismissed", "engagements", "entity")
    ),
    *(Row(f"cases:{name}", get=VIEWER) for name in ("case", "since", "working-paper", "evidence")),
    *(Row(f"cases:{name}", get=VIEWER) for name in ("engagement", "report")),
    Row("cases:export", get=VIEWER, data={"format": "csv"}),
    Row("cases:mine", get=SIGNED_IN),
    Row("cases:review-queue", get=SIGNED_IN),
    Row("cases:notifications", get=SIGNED_IN, post=SIGNED_IN),
    Row("cases:open", get=AUDITOR, post=AUDITOR, data=selection),
    Row("cases:dismiss", get=AUDITOR, post=AUDITOR, data=selection),
    Row("cases:restore", post=AUDITOR),
    Row("cases:start", post=AUDITOR),
    Row("cases:submit", post=AUDITOR),
    *(
        Row(f"cases:{name}", get=AUDITOR, post=AUDITOR)
        for name in ("plan", "conclude", "attach", "attach-review")
    ),
    *(
        Row(f"cases:{name}", get=AUDITOR, post=AUDITOR)
        for name in ("risks", "link-evidence", "add-misstatement", "misstatement", "remove-misstatement")
    ),
    Row("cases:procedure-lists", get=ADMINISTRATOR, post=ADMINISTRATOR),
    Row("cases:note", get=AUDITOR, post=AUDITOR, data={"text": "Note"}),
    Row("cases:add-procedure", get=AUDITOR, post=AUDITOR, data={"text": "Procedure"}),
    Row("cases:procedure", get=AUDITOR, post=AUDITOR),
    Row("cases:remove-procedure", get=AUDITOR, post=AUDITOR, data={"version": 2}),
    Row("cases:withdraw", get=AUDITOR, post=AUDITOR, data={"reason": "Wrong file"}),
    Row(
        "cases:clear-note",
        get=AUDITOR,
        post=AUDITOR,
        args={"note_id": "review_note_id"},
        data={"response": "Done"},
    ),
    Row("cases:approve", get=MANAGER, post=MANAGER, args=SUBMITTED, data={"submission": 1}),
    Row("cases:return", get=MANAGER, post=MANAGER, args=SUBMITTED, data={"submission": 1, "notes": "More"}),
    Row("cases:reopen", get=MANAGER, post=MANAGER, data={"reason": "New facts"}),
    Row("cases:new-engagement", get=MANAGER, post=MANAGER, data={"name": "Next", "standard": "isa"}),
    Row("cases:edit-engagement", get=MANAGER, post=MANAGER),
    Row("cases:appoint-manager", get=AUDITOR, post=AUDITOR),
    Row("cases:self-review", post=MANAGER),
    Row("cases:seal", get=MANAGER, post=MANAGER, data={"understood": "on"}),
    Row("cases:addendum", get=AUDITOR, post=AUDITOR, args=SEALED, data={"reason": "Late", "text": "Reply"}),
    Row("cases:archive", post=AUDITOR, args=SEALED),
]

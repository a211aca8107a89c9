"""Review: submit, return with notes, clear them, approve, and reopen."""

from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.guard import lock_case
from finaudit.cases.models import Activity, Case, Procedure, ReviewNote, Risk, State
from finaudit.cases.names import names_in
from finaudit.cases.services.changes import checked
from finaudit.cases.services.dismissals import lift_for
from finaudit.cases.services.notifications import notify
from finaudit.cases.services.preparing import log_work
from finaudit.cases.services.recording import log, unsign
from finaudit.cases.services.staffing import mend_plan, self_review_allowed, waits_for
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.portfolios.data.corrections import record_case_outcome
from finaudit.portfolios.models import CaseOutcome, Role
from scoring.results.words import counted

Kind = Activity.Kind
MOST_REVIEW_NOTES = 50


def missing_for_review(case: Case) -> list[str]:
    """What must still be done before the case can be submitted."""
    statuses = list(case.procedures.values_list("status", flat=True))
    to_do = statuses.count(Procedure.Status.TO_DO)
    notes = case.review_notes.filter(cleared_at=None).count()
    blank = case.procedures.without_a_result().count()
    risks = list(case.risks.all())
    answered = case.procedures.exclude(status=Procedure.Status.NOT_APPLICABLE).values("assertion")
    unanswered = case.risks.filter(level__in=Risk.NEEDING_A_PROCEDURE).exclude(assertion__in=answered)
    assertions = [risk.get_assertion_display().lower() for risk in unanswered] if risks else []
    steps = {
        "assess the risk for at least one assertion": case.area and not risks,
        f"add a procedure for {' and for '.join(assertions)}": assertions,
        f"clear {counted(notes, 'review note')}": notes,
        f"finish {counted(to_do, 'procedure')}": to_do,
        f"record the result of {counted(blank, 'procedure')}": blank,
        "perform at least one procedure": not to_do and Procedure.Status.DONE not in statuses,
        "choose a conclusion": not case.conclusion,
        "write the rationale": not case.rationale,
    }
    return [step for step, missing in steps.items() if missing]


def why_not_reviewer(user: User, case: Case) -> str:
    """Why this manager may not approve the case, or nothing if they may."""
    if user.is_service_account:
        return "A service account cannot approve a case. A person must."
    if case.preparers.contains(user) and not self_review_allowed(case.engagement.portfolio_id):
        return "You prepared this case, so another manager must approve it."
    return ""


@transaction.atomic
def submit_case(*, user: User, case: Case) -> Case:
    """Submitting is the preparer's signature, so whoever submits counts as a preparer."""
    case = lock_case(user=user, case=case)
    if case.state == State.IN_REVIEW:
        raise Conflict("This case is already in review.")
    if missing := missing_for_review(case):
        raise Conflict(f"Before you submit this case: {', '.join(missing)}.")
    case.names = {str(user.pk): user.signature}
    case.submission += 1
    case.submitted_by, case.submitted_at = user, timezone.now()
    log(case, user, Kind.SUBMITTED, state=State.IN_REVIEW, after={"submission": case.submission})
    mend_plan(case, user)
    notify(waits_for(case), user, "submitted a case for your review", case.engagement, case)
    return case


@transaction.atomic
def return_case(*, user: User, case: Case, submission: int, notes: Iterable[str]) -> Case:
    """Send the case back. Each note must be cleared before it can be submitted again."""
    case = _lock_submission(user, case, submission, "returned")
    texts = [checked(ReviewNote, "text", note) for note in notes if note.strip()]
    if not 0 < len(texts) <= MOST_REVIEW_NOTES:
        raise UserError(f"Say what needs more work, in 1 to {MOST_REVIEW_NOTES} review notes.")
    ReviewNote.objects.bulk_create(ReviewNote(case=case, text=text, raised_by=user) for text in texts)
    unsign(case)
    log(case, user, Kind.RETURNED, "\n".join(texts), state=State.RETURNED, after={"review_notes": texts})
    notify(_workers_on(case), user, "returned a case with review notes", case.engagement, case)
    return case


@transaction.atomic
def clear_review_note(*, user: User, note: ReviewNote, response: str) -> ReviewNote:
    case = lock_case(user=user, case=note.case)
    note = case.review_notes.get(pk=note.pk)
    if note.cleared_at:
        raise Conflict(f"{note.cleared_by} has already cleared this review note.")
    note.response = checked(ReviewNote, "response", response, required=True)
    note.cleared_by, note.cleared_at = user, timezone.now()
    note.save()
    log_work(
        case,
        user,
        Kind.NOTE_CLEARED,
        note.response,
        after={"review_note": note.text, "response": note.response},
    )
    return note


@transaction.atomic
def approve_case(
    *, user: User, case: Case, submission: int, comment: str = "", outcome: bool | None = None
) -> Case:
    """Close the case. `outcome` is what became of the entity, which may differ from the conclusion."""
    case = _lock_submission(user, case, submission, "approved")
    if refusal := why_not_reviewer(user, case):
        raise NotPermitted(refusal)
    if missing := missing_for_review(case):
        raise Conflict(f"Return this case, since its preparer must still {', '.join(missing)}.")
    comment = checked(Activity, "text", comment)
    case.approved_by, case.approved_at = user, timezone.now()
    case.self_review, case.outcome = case.preparers.contains(user), outcome
    if outcome is not None and not case.engagement.team_only:
        _share_outcome(user, case)
    after = {
        "submission": submission,
        "outcome": outcome,
        "self_review": case.self_review,
        "comment": comment,
    }
    log(case, user, Kind.APPROVED, comment, state=State.CLOSED, after=after)
    notify(_workers_on(case), user, "approved a case", case.engagement, case)
    return case


@transaction.atomic
def reopen_case(*, user: User, case: Case, reason: str) -> Case:
    """Withdraw an approval before the seal. The case then needs a new submission and a new approval."""
    case = lock_case(user=user, case=case, role=Role.MANAGER, closed_too=True)
    if case.state != State.CLOSED:
        raise Conflict("Only a closed case can be reopened.")
    if other := case.engagement.cases.unfinished().filter(entity_id=case.entity_id, area=case.area).first():
        what = "area" if case.area else "entity"
        raise Conflict(f"This {what} already has an open case in the engagement: case {other.number}.")
    reason = checked(Activity, "text", reason, required=True)
    before = {"approved_by": names_in(case).of(case.approved_by), "outcome": case.outcome}
    unsign(case)
    case.approved_by = case.approved_at = case.outcome = None
    case.self_review = False
    # It may have been approved when fewer deeds made a preparer.
    case.preparers.add(*case.activities.filter(kind__in=Activity.PREPARING).values_list("user", flat=True))
    if before["outcome"] is not None:
        _share_outcome(user, case)
    log(case, user, Kind.REOPENED, reason, state=State.IN_PROGRESS, before=before, after={"reason": reason})
    mend_plan(case, user)
    lift_for(case, user)
    notify(_workers_on(case), user, "reopened a case", case.engagement, case)
    return case


def _lock_submission(user: User, case: Case, submission: int, verb: str) -> Case:
    case = lock_case(user=user, case=case, role=Role.MANAGER)
    if case.state != State.IN_REVIEW:
        state = case.get_state_display().lower()
        raise Conflict(f"Only a case in review can be {verb}, and this one is {state}.")
    if submission != case.submission:
        raise Conflict("This case was changed and submitted again after you opened it. Read it again first.")
    return case


def _share_outcome(user: User, case: Case) -> None:
    """Give the portfolio the latest outcome that any standing approval records for this observation.

    Every member sees the portfolio's data and its model, so a closed team's outcome stays in its case.
    """
    observation = {"entity": case.entity, "period_end": case.period_end}
    outcome = None if case.engagement.team_only else case.outcome
    if outcome is None:
        others = Case.objects.filter(**observation, engagement__team_only=False, outcome__isnull=False)
        outcome = others.exclude(pk=case.pk).by_last(Kind.APPROVED).values_list("outcome", flat=True).last()
    if (
        outcome
        != CaseOutcome.objects.filter(**observation).values_list("outcome", flat=True).order_by("pk").last()
    ):
        record_case_outcome(user=user, entity=case.entity, period_end=case.period_end, outcome=outcome)


def _workers_on(case: Case) -> list[User | None]:
    return [case.assignee, *case.preparers.all()]

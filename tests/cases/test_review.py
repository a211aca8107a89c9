import pytest
from django.db import IntegrityError

from finaudit.cases.models import Case, State
from finaudit.cases.services import engagements, evidence, review, work
from finaudit.cases.signals import case_changed
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.portfolios.models import CaseOutcome, Role
from finaudit.trail.models import Event
from tests.cases import steps


def test_a_case_goes_through_return_and_approval(case, auditor, manager):
    heard = []

    def listen(case, **_):
        if case.state not in heard[-1:]:
            heard.append(case.state)

    case_changed.connect(listen)
    case = steps.submit(work.start_case(user=auditor, case=case), auditor)
    review.return_case(user=manager, case=case, submission=1, notes=["Vouch more.", "", "Ask why."])
    first, second = case.review_notes.all()
    review.clear_review_note(user=auditor, note=first, response="Ten more vouched.")
    with pytest.raises(Conflict, match="clear 1 review note"):
        review.submit_case(user=auditor, case=case)
    review.clear_review_note(user=auditor, note=second, response="Asked.")
    review.submit_case(user=auditor, case=case)
    case = steps.approve(case, manager, comment="Read in full.")

    assert heard == ["in_progress", "in_review", "returned", "in_review", "closed"]
    assert (case.submitted_by, case.approved_by, case.self_review) == (auditor, manager, False)
    last = Event.objects.about(case).last()
    assert (last.user, last.before["state"], last.after["state"]) == (manager, "in_review", "closed")


def test_an_unfinished_case_cannot_be_submitted(case, auditor):
    with pytest.raises(Conflict, match="finish 2 procedures, choose a conclusion, write the rationale"):
        review.submit_case(user=auditor, case=case)


def test_illegal_transitions_name_the_state(case, auditor, manager):
    with pytest.raises(Conflict, match="in review can be approved, and this one is open"):
        steps.approve(case, manager)
    with pytest.raises(Conflict, match="in review can be returned"):
        review.return_case(user=manager, case=case, submission=0, notes=["No."])
    with pytest.raises(Conflict, match="Only a closed case"):
        review.reopen_case(user=manager, case=case, reason="Why not")
    steps.submit(case, auditor)
    with pytest.raises(Conflict, match="already in review"):
        review.submit_case(user=auditor, case=case)
    with pytest.raises(UserError, match="Say what needs more work"):
        review.return_case(user=manager, case=case, submission=1, notes=[" "])
    with pytest.raises(NotPermitted, match="manager role"):
        steps.approve(case, auditor)


EDITS = {
    "adds a procedure": lambda user, case: work.add_procedure(
        user=user, case=case, text="More", status="done", result="Agreed."
    ),
    "edits a procedure": lambda user, case: work.update_procedure(
        user=user, procedure=case.procedures.first(), version=2, result="Other"
    ),
    "removes a procedure": lambda user, case: work.remove_procedure(
        user=user, procedure=case.procedures.first(), version=2
    ),
    "edits the conclusion": lambda user, case: work.conclude_case(
        user=user, case=case, version=2, rationale="Mine"
    ),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_preparer_cannot_approve_own_case_even_as_manager_and_administrator(
    edit, submitted, auditor, manager, partner
):
    manager.is_administrator = True
    edit(manager, submitted)
    review.submit_case(user=auditor, case=submitted)
    with pytest.raises(NotPermitted, match="You prepared this case"):
        steps.approve(submitted, manager)
    assert not Case.objects.awaiting(manager)
    assert steps.approve(Case.objects.awaiting(partner).get(), partner).state == State.CLOSED


def test_whoever_submits_cannot_approve(case, auditor, manager):
    review.submit_case(user=manager, case=steps.prepare(case, auditor))
    with pytest.raises(NotPermitted):
        steps.approve(case, manager)
    with pytest.raises(IntegrityError):
        Case.objects.update(state=State.CLOSED, approved_by=manager)


def test_a_service_account_cannot_approve(submitted, portfolio, make_user):
    robot = make_user("robot", is_service_account=True)
    portfolio.memberships.create(user=robot, role=Role.MANAGER)
    with pytest.raises(NotPermitted, match="service account"):
        steps.approve(submitted, robot)


def attach(user, case):
    return evidence.attach_evidence(user=user, case=case, name="late.txt", content=b"late")


@pytest.mark.parametrize("edit", [*EDITS.values(), attach], ids=[*EDITS, "attaches evidence"])
def test_a_change_voids_the_submission(edit, submitted, auditor, manager):
    edit(auditor, submitted)
    submitted.refresh_from_db()
    assert (submitted.state, submitted.submitted_by) == (State.IN_PROGRESS, None)
    review.submit_case(user=auditor, case=submitted)
    with pytest.raises(Conflict, match="submitted again after you opened it"):
        review.approve_case(user=manager, case=submitted, submission=1)


def test_talk_planning_and_saving_unchanged_neither_void_nor_prepare(submitted, manager):
    work.add_note(user=manager, case=submitted, text="Reading this now.")
    work.plan_case(user=manager, case=submitted, version=submitted.plan_version, priority=4)
    work.conclude_case(user=manager, case=submitted, version=2, rationale=submitted.rationale + "\r\n")
    assert steps.approve(submitted, manager).state == State.CLOSED


def test_self_review_holds_only_while_one_person_works_alone(case, portfolio, auditor, manager):
    steps.submit(case, manager)
    with pytest.raises(Conflict, match="one person works alone"):
        engagements.set_self_review(user=manager, portfolio=portfolio, allowed=True)
    colleague = portfolio.memberships.filter(user=auditor)
    colleague.update(role=Role.VIEWER)
    with pytest.raises(NotPermitted):
        steps.approve(case, manager)
    engagements.set_self_review(user=manager, portfolio=portfolio, allowed=True)
    colleague.update(role=Role.AUDITOR)
    with pytest.raises(NotPermitted):
        steps.approve(case, manager)
    colleague.update(role=Role.VIEWER)
    assert steps.approve(Case.objects.awaiting(manager).get(), manager).self_review


def test_a_closed_case_changes_only_by_reopening(closed, auditor, manager):
    with pytest.raises(Conflict, match="is closed"):
        attach(auditor, closed)
    case = review.reopen_case(user=manager, case=closed, reason="New facts")
    assert (case.state, case.approved_by, case.submitted_by) == (State.IN_PROGRESS, None, None)


def test_an_entity_has_one_open_case_in_an_engagement(submitted, new_case, manager):
    with pytest.raises(Conflict, match="already has an open case in First engagement: case 1"):
        new_case()
    steps.approve(submitted, manager)
    assert new_case().number == 2
    with pytest.raises(Conflict, match="case 2"):
        review.reopen_case(user=manager, case=submitted, reason="Again")


def test_a_cleared_company_can_still_fail(case, auditor, manager):
    case = steps.approve(steps.submit(case, auditor, conclusion="cleared"), manager, outcome=True)
    assert (case.conclusion, case.outcome) == ("cleared", True)
    assert CaseOutcome.objects.get(entity=case.entity).outcome == 1


def test_reopening_withdraws_only_its_own_outcome(new_case, auditor, manager):
    cases = [
        steps.approve(steps.submit(new_case(), auditor), manager, outcome=known) for known in (False, True)
    ]
    review.reopen_case(user=manager, case=cases[1], reason="Wrong company")
    steps.approve(review.submit_case(user=auditor, case=cases[1]), manager)
    review.reopen_case(user=manager, case=cases[0], reason="Not known after all")
    assert [row.outcome for row in CaseOutcome.objects.order_by("pk")] == [0, 1, 0, None]

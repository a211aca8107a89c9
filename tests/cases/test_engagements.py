from datetime import date
from decimal import Decimal

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from finaudit.cases.misstatements import sum_misstatements
from finaudit.cases.models import Activity, Case, Engagement, Evidence, Notification, Procedure
from finaudit.cases.services import engagements, evidence, exports, review, work
from finaudit.cases.services.opening import open_case
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.jobs.models import Job
from finaudit.portfolios.models import CaseOutcome
from finaudit.trail.models import Event
from finaudit.trail.verification import faults
from tests.cases import steps


@pytest.mark.parametrize(("standard", "deadline"), [("isa", date(2026, 5, 30)), ("pcaob", date(2026, 4, 14))])
def test_the_deadline_for_sealing_follows_from_the_report_date(standard, deadline):
    assert Engagement(report_date=date(2026, 3, 31), standard=standard).seal_deadline == deadline


def test_uncorrected_misstatements_are_summed_against_materiality(engagement, new_case, auditor, manager):
    engagement = steps.configure(engagement, manager, materiality="100.30")
    steps.approve(steps.submit(new_case("A"), auditor, amount="70.10"), manager)
    steps.prepare(new_case("B"), auditor, amount="-30.20")
    steps.prepare(new_case("C"), auditor, amount="500", corrected=True)
    totals = sum_misstatements(engagement)
    assert [totals.gross, totals.net, totals.unapproved, totals.corrected] == [
        Decimal(amount) for amount in ("100.30", "39.90", "30.20", "500")
    ]
    assert totals.is_material


def test_only_a_manager_seals_and_only_finished_work(submitted, engagement, auditor, manager):
    with pytest.raises(Conflict, match="1 case is not closed"):
        engagements.seal_engagement(user=manager, engagement=engagement)
    steps.approve(submitted, manager)
    with pytest.raises(NotPermitted):
        engagements.seal_engagement(user=auditor, engagement=engagement)


def test_nothing_in_a_sealed_engagement_can_change(case, engagement, auditor, manager, settings):
    file = evidence.attach_evidence(user=auditor, case=case, name="a.txt", content=b"a")
    steps.approve(steps.submit(case, auditor), manager)
    engagements.seal_engagement(user=manager, engagement=engagement)
    on_case, on_step = {"case": case}, {"procedure": case.procedures.first(), "version": 2}
    for service, arguments in [
        (open_case, {"engagement": engagement, "entity": case.entity}),
        (engagements.update_engagement, {"engagement": engagement, "version": 1, "name": "New"}),
        (engagements.seal_engagement, {"engagement": engagement}),
        (review.reopen_case, on_case | {"reason": "Late"}),
        (work.add_note, on_case | {"text": "Late"}),
        (work.plan_case, on_case | {"version": 2, "priority": 1}),
        (work.conclude_case, on_case | {"version": 2, "rationale": "Late"}),
        (work.add_procedure, on_case | {"text": "Late"}),
        (work.update_procedure, on_step | {"result": "Late"}),
        (work.remove_procedure, on_step),
        (evidence.attach_evidence, on_case | {"name": "b.txt", "content": b"b"}),
        (evidence.withdraw_evidence, {"evidence": file, "reason": "Late"}),
    ]:
        with pytest.raises(Conflict, match="is sealed"):
            service(user=manager, **arguments)
    assert len(list((settings.MEDIA_ROOT / "evidence").iterdir())) == 1
    assert list(faults()) == []


def test_an_addendum_records_who_when_and_why(sealed, closed, auditor):
    late = ContentFile(b"reply", "reply.txt")
    engagements.add_addendum(
        user=auditor, engagement=sealed, reason="Late reply", text="Agrees.", case=closed, file=late
    )
    paper = steps.text_of(exports.export_working_paper(user=auditor, case=Case.objects.get()))
    assert all(words in paper for words in ("Late reply", "Case 1: Agrees.", "Added after the seal."))
    assert list(faults()) == []
    sealed.addenda.update(text="Disagrees.")
    assert "addendum" in next(faults())


def test_next_years_case_shows_last_years_conclusion(sealed, new_case, portfolio, manager, client_for):
    case = new_case(
        engagement=engagements.create_engagement(user=manager, portfolio=portfolio, name="FY2026")
    )
    assert "Invoices were dated early." in client_for(manager).get(case.get_absolute_url()).text


TAMPERING = {
    "conclusion": (lambda: Case.objects.update(conclusion="cleared"), "case was altered"),
    "approval": (lambda: Case.objects.update(state="open", approved_by=None), "case was altered"),
    "procedure": (lambda: Procedure.objects.first().delete(), "case was altered"),
    "sign-off": (lambda: Activity.objects.filter(kind="approved").update(text="x"), "case was altered"),
    "materiality": (lambda: Engagement.objects.update(materiality=5), "altered after its seal"),
    "seal": (lambda: Engagement.objects.update(sealed_at=None, sealed_by=None), "altered after its seal"),
    "file": (lambda: Evidence.objects.get().file.open("wb").close(), "no longer matches its SHA-256"),
    "lost file": (lambda: Evidence.objects.get().file.delete(save=False), "is missing"),
    "hash": (lambda: Evidence.objects.update(sha256="0" * 64), "no longer has the name, size and SHA-256"),
    "row": (lambda: Evidence.objects.all().delete(), "was deleted"),
}


@pytest.mark.parametrize(("tamper", "finding"), TAMPERING.values(), ids=TAMPERING)
def test_tampering_is_caught(tamper, finding, case, engagement, auditor, manager):
    evidence.attach_evidence(user=auditor, case=case, name="a.txt", content=b"a")
    steps.approve(steps.submit(case, auditor, amount="12.5"), manager)
    engagements.seal_engagement(user=manager, engagement=engagement)
    assert list(faults()) == []
    tamper()
    assert finding in next(faults())


def test_a_closed_team_keeps_its_work_to_itself(case, engagement, auditor, manager, partner, viewer):
    work.add_note(user=auditor, case=case, text="Before closing, @partner")
    assert Notification.objects.visible_to(partner).count() == 1
    engagement = steps.configure(engagement, manager, team_only=True, team=[auditor], rule="high")
    work.add_note(user=auditor, case=case, text="@partner @viewer @manager look")
    case = steps.submit(case, auditor)

    assert Notification.objects.filter(recipient__in=[partner, viewer]).count() == 1
    assert not Notification.objects.visible_to(partner)
    assert not Case.objects.visible_to(partner)
    assert not Job.objects.visible_to(partner)
    assert not Event.objects.visible_to(partner).exclude(engagement_id=None)
    assert Job.objects.visible_to(auditor)
    with pytest.raises(NotPermitted, match="closed to its own team"):
        steps.approve(case, partner)
    with pytest.raises(NotPermitted):
        exports.export_working_paper(user=partner, case=case)
    with pytest.raises(UserError, match="access to this engagement"):
        work.plan_case(user=manager, case=case, version=case.plan_version, reviewer=partner)
    steps.approve(case, manager, outcome=True)
    assert not CaseOutcome.objects.exists()


def test_a_team_that_lost_its_manager_chooses_a_new_one(
    portfolio, engagement, auditor, manager, partner, client_for
):
    steps.configure(engagement, manager, team_only=True, team=[auditor])
    url = reverse("cases:appoint-manager", args=[portfolio.pk])
    choice = {"engagement": engagement.pk, "manager": partner.pk}
    assert client_for(auditor).post(url, choice).status_code == 400
    portfolio.memberships.filter(user=manager).delete()

    assert client_for(partner).post(url, choice).status_code == 400
    assert url in client_for(auditor).get(engagement.get_absolute_url()).text
    client_for(auditor).post(url, choice)
    assert Engagement.objects.visible_to(partner).contains(engagement)


def test_removing_a_sealed_team_lets_in_only_an_administrator(portfolio, engagement, manager, partner):
    steps.configure(engagement, manager, team_only=True)
    engagements.seal_engagement(user=manager, engagement=engagement)
    portfolio.memberships.filter(user=manager).delete()
    with pytest.raises(NotPermitted):
        engagements.appoint_manager(user=partner, engagement=engagement, manager=partner)

    partner.is_administrator = True
    engagements.appoint_manager(user=partner, engagement=engagement, manager=partner)
    assert Engagement.objects.visible_to(partner).contains(engagement)
    assert not list(faults())


def test_a_team_is_made_of_members(engagement, manager, outsider):
    with pytest.raises(UserError, match="not Outsider"):
        steps.configure(engagement, manager, team_only=True, team=[outsider])


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("1,250,000.50", Decimal("1250000.50")),
        ("1 000", 1000),
        ("1,5", None),
        ("0", None),
        ("(3)", None),
        ("NaN", None),
    ],
)
def test_materiality_is_read_as_typed_or_refused(typed, stored, engagement, manager, client_for):
    values = {"name": "FY", "standard": "isa", "version": 1, "materiality": typed}
    response = client_for(manager).post(reverse("cases:edit-engagement", args=[engagement.pk]), values)
    engagement.refresh_from_db()
    assert (response.status_code, engagement.materiality) == (302 if stored else 400, stored)


def test_a_report_date_without_room_for_its_deadline_is_refused(engagement, manager):
    with pytest.raises(UserError, match="year of the report date"):
        steps.configure(engagement, manager, report_date="9999-12-31")

import pytest
from django.urls import reverse

from finaudit.cases.exports.papers import working_paper
from finaudit.cases.models import AREAS, Evidence, Risk
from finaudit.cases.services import evidence, opening, review, work
from finaudit.cases.services.procedure_lists import set_procedure_list
from finaudit.cases.services.risks import assess_risks
from finaudit.cases.suggestions import suggest_procedures
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.trail.verification import faults
from tests.cases import steps


def test_an_entity_has_one_open_case_in_each_area(new_case, engagement, auditor, manager):
    revenue = new_case(area="revenue")
    new_case(area="cash")
    assert len(opening.open_cases(user=auditor, engagement=engagement, entities=[revenue.entity]).cases) == 1
    with pytest.raises(opening.AlreadyOpen, match="Acme Ltd · Revenue"):
        new_case(area="revenue")
    with pytest.raises(UserError, match="Area"):
        new_case(area="sundries")
    steps.approve(steps.submit(revenue, auditor), manager)
    review.reopen_case(user=manager, case=revenue, reason="The others do not stand in its way")
    steps.approve(steps.submit(revenue, auditor), manager)
    new_case(area="revenue")
    with pytest.raises(Conflict, match="This area already"):
        review.reopen_case(user=manager, case=revenue, reason="Again")


def test_procedures_suit_the_area_and_the_reasons():
    assert all(suggest_procedures([], area) for area in AREAS)
    *_, last = suggest_procedures([{"text": "Loan to a director", "code": "new related"}], "receivables")
    assert "related party" in last.text and last.suggested_by == "Loan to a director"


def test_going_concern_starts_from_the_signs_of_distress(rank, portfolio, engagement, auditor, new_case):
    assert (
        new_case(area="going_concern").basis.area["reasons"][0]["text"]
        == "Financial distress was not assessed."
    )
    rank()
    worst = portfolio.rankings.get().scores.filter(is_latest=True).exclude(distress=None).latest("distress")
    case = opening.open_case(user=auditor, engagement=engagement, entity=worst.entity, area="going_concern")
    verdict, *signs = case.basis.area["reasons"]
    assert verdict["text"].startswith("Financial distress was high") and signs and case.score is None


def test_a_high_risk_needs_a_reason_and_a_procedure(new_case, auditor, client_for):
    case = steps.prepare(new_case(area="cash"), auditor)
    assert review.missing_for_review(case) == ["assess the risk for at least one assertion"]
    client, url = client_for(auditor), reverse("cases:risks", args=[case.pk])
    typed = {"version": 1, "rights": "high", "existence": "low", "existence_reason": "One bank"}
    refused = client.post(url, typed).text
    assert "Say why the risk for rights and obligations is high" in refused and "One bank" in refused
    assert client.post(url, typed | {"rights_reason": "Pledged"}).status_code == 302
    assert client.post(url, typed).status_code == 409
    assert review.missing_for_review(case) == ["add a procedure for rights and obligations"]
    work.add_procedure(user=auditor, case=case, text="Ask", assertion="rights", status="done", result="Free")
    review.submit_case(user=auditor, case=case)
    assert assess_risks(user=auditor, case=case, version=2, risks=[]).state == "in_progress"


def test_a_firms_list_replaces_the_built_in_one(new_case, administrator, manager, client_for):
    with pytest.raises(NotPermitted):
        set_procedure_list(user=manager, area="cash", version=0, steps=[])
    client, url = client_for(administrator), reverse("cases:procedure-lists", query={"area": "cash"})
    client.post(url, {"version": 0, "steps": "cut-off: Read the statements\n\nNote: count the till"})
    assert list(new_case(area="cash").procedures.values_list("assertion", "text")) == [
        ("cut_off", "Read the statements"),
        ("", "Note: count the till"),
    ]
    clash = client.post(url, {"version": 0, "steps": "Mine"}).text
    assert "Mine" in clash and "Cut-off: Read the statements" in clash
    client.post(url, {"version": 1, "steps": ""})
    assert "lead schedule" in new_case("Other", area="cash").procedures.first().text


def test_evidence_links_to_its_procedure_and_the_signature_covers_it(new_case, auditor, manager, client_for):
    case, other = new_case(area="revenue"), new_case("Other")
    first, second, *_ = case.procedures.all()
    file = evidence.attach_evidence(user=auditor, case=case, name="a.txt", content=b"a", procedure=first)
    with pytest.raises(UserError, match="no such procedure"):
        evidence.link_evidence(user=auditor, evidence=file, procedure=other.procedures.first())
    client = client_for(auditor)
    client.post(reverse("cases:link-evidence", args=[case.pk, file.pk]), {"procedure": second.pk})
    work.remove_procedure(user=auditor, procedure=first, version=1)
    case = steps.approve(steps.submit(case, auditor), manager)
    assert "supports P1" in client.get(case.get_absolute_url()).text
    paper = steps.text_of(working_paper(case))
    assert all(text in paper for text in ("Evidence: E1", "Supports P1", "ISA 240 presumes", "· Revenue"))
    assert not list(faults())
    Evidence.objects.update(procedure=None)
    assert list(faults())
    Evidence.objects.update(procedure=second)
    Risk.objects.update(level="low")
    assert list(faults())

import random
from decimal import Decimal

import pytest
from django.urls import reverse

from finaudit.cases.exports.papers import engagement_report, working_paper
from finaudit.cases.misstatements import adjustments, sum_misstatements
from finaudit.cases.models import Misstatement, MisstatementLine
from finaudit.cases.services import misstatements as recording
from finaudit.cases.services.misstatements import Line, add_misstatement, record_finding
from finaudit.cases.services.opening import open_case
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.trail.verification import faults
from tests.api.calling import Caller
from tests.audits.books import audit_of
from tests.cases import steps


@pytest.fixture
def audit(manager, portfolio):
    return audit_of(manager, portfolio)


@pytest.fixture
def case(audit, auditor):
    return open_case(user=auditor, engagement=audit.engagement, entity=audit.entity, area="revenue")


def entry(debit, credit, amount):
    return [Line(debit, Decimal(amount)), Line(credit, -Decimal(amount))]


def add(case, user, lines, **more):
    return add_misstatement(user=user, case=case, description="No goods left", lines=lines, **more)


def test_a_case_holds_several_and_they_add_up_exactly(case, auditor, manager):
    add(case, auditor, entry("sales", "1100", "100.10"))
    add(case, auditor, entry("1500 plant", "6200 · Repairs", "30.20"), kind="judgemental")
    add(case, auditor, entry("1000", "1100", "5"))
    fixed = add(case, auditor, entry("4000", "1100", "7"), corrected=True)
    totals = sum_misstatements(case.engagement)
    assert [str(each) for each in (totals.gross, totals.net, totals.corrected)] == ["135.30", "69.90", "7.00"]
    assert adjustments(case.engagement_id) == {line.account_id: line.amount for line in fixed.lines.all()}
    case = steps.approve(steps.submit(case, auditor), manager)
    assert "4000 Sales 100.10" in steps.text_of(working_paper(case))
    assert "No goods left" in steps.text_of(engagement_report(case.engagement))
    recording.mark_booked(user=auditor, misstatement=fixed, booked=True)
    assert (adjustments(case.engagement_id), list(faults())) == ({}, [])
    MisstatementLine.objects.update(area="cash")
    assert list(faults())


def test_random_corrections_always_balance(case, auditor):
    chance = random.Random(3)
    for _ in range(15):
        *named, last = chance.sample(["1000", "1100", "1500", "2000", "4000", "6200"], 4)
        lines = [Line(name, Decimal(chance.randint(-(10**13), 10**13)).scaleb(-2)) for name in named]
        add(case, auditor, [*lines, Line(last, -sum(line.amount for line in lines))], corrected=True)
    assert sum(adjustments(case.engagement_id).values()) == 0


@pytest.mark.parametrize(
    ("typed", "sentence"),
    [
        ({"credit_2": "1,000"}, "debits are 1,200.50 and credits 1,000.00, a difference of 200.50"),
        ({"account_2": "9999"}, "no account “9999”"),
        ({"account_2": "Sales"}, "cancel each other out"),
        ({"debit_2": "3"}, "Line 2 needs an account, and either a debit or a credit"),
        ({"account_2": "", "credit_2": ""}, "needs a debit and a credit"),
        ({"debit_1": "1.005"}, "2 decimal places"),
    ],
)
def test_bad_lines_get_a_sentence_and_lose_nothing(case, auditor, client_for, typed, sentence):
    good = {"account_1": "4000", "debit_1": "1,200.50", "account_2": "1100", "credit_2": "1200.5"}
    good |= {"description": "Typed with care", "kind": "factual"}
    client, url = client_for(auditor), reverse("cases:add-misstatement", args=[case.pk])
    refused = client.post(url, good | typed)
    assert refused.status_code == 400 and sentence in refused.text and "Typed with care" in refused.text
    more = client.post(url, good | {"more": ""}).text
    assert "account_6" in more and "1,200.50" in more and not Misstatement.objects.exists()
    assert client.post(url, good).status_code == 302


def test_a_change_voids_the_submission_and_an_approval_ends_changes(case, auditor, manager):
    row = add(case, auditor, entry("4000", "1100", "9"))
    with pytest.raises(UserError, match="cleared case"):
        steps.prepare(case, auditor, conclusion="cleared")
    steps.submit(case, auditor)
    assert (
        recording.update_misstatement(user=auditor, misstatement=row, version=1, corrected=True).version == 2
    )
    case.refresh_from_db()
    assert case.state == "in_progress"
    with pytest.raises(Conflict, match="Someone else"):
        recording.remove_misstatement(user=auditor, misstatement=row, version=1)
    steps.approve(steps.submit(case, auditor), manager)
    with pytest.raises(Conflict, match="closed"):
        recording.remove_misstatement(user=auditor, misstatement=row, version=2)


def test_a_lone_amount_is_for_an_entity_without_accounts(case, portfolio, auditor):
    with pytest.raises(UserError, match="has accounts"):
        add_misstatement(user=auditor, case=case, description="Guess", amount="5")
    other = open_case(user=auditor, engagement=case.engagement, entity=portfolio.entities.create(key="B"))
    with pytest.raises(UserError, match="lone amount"):
        add(other, auditor, entry("4000", "1100", "9"))
    add_misstatement(user=auditor, case=other, description="Guess", amount="-5")
    assert steps.prepare(other, auditor, amount="2").misstated == 7
    assert sum_misstatements(case.engagement).net == -3


def test_a_finding_joins_the_case_of_its_area_once(case, audit, auditor, manager):
    def record(source, lines):
        about = {"engagement": audit.engagement, "entity": audit.entity, "description": "Found"}
        return record_finding(user=auditor, source=source, lines=lines, **about)

    assert record("a", entry("4000", "1100", "9")).case == case
    assert record("b", entry("6200", "1500", "9")).case.area == "ppe"
    with pytest.raises(Conflict, match="already a misstatement of case 1"):
        record("a", entry("4000", "1100", "9"))
    with pytest.raises(UserError, match="do not balance"):
        record("c", [Line("1000", Decimal(1)), Line("2000", Decimal(-2))])
    assert audit.engagement.cases.count() == 2
    steps.configure(audit.engagement, manager, team_only=True)
    with pytest.raises(NotPermitted):
        record("d", entry("4000", "1100", "9"))


def test_a_finding_that_was_typed_in_already_is_not_counted_twice(case, audit, auditor):
    about = {"engagement": audit.engagement, "entity": audit.entity, "description": "Found"}
    add(case, auditor, entry("sales", "1100", "950"))
    with pytest.raises(Conflict, match="Case 1 already has a misstatement with these lines"):
        record_finding(user=auditor, source="a", lines=entry("4000", "1100", "950.00"), **about)
    record_finding(user=auditor, source="b", lines=entry("1100", "4000", "950"), **about)
    record_finding(user=auditor, source="c", lines=entry("1100", "4000", "950"), **about)
    assert sum_misstatements(audit.engagement).gross == 3 * 950


def test_the_api_records_sums_and_hides_them(audit, portfolio, auditor, manager):
    api = Caller(auditor)
    case = api.post(f"portfolios/{portfolio.pk}/cases/", {"entity": audit.entity_id, "area": "cash"}, 201)
    risks = [{"assertion": "existence", "level": "high", "reason": "New bank"}]
    assert api.call("put", f"cases/{case['id']}/risks/", {"version": 1, "risks": risks}) == {
        "version": 2,
        "risks": risks,
    }
    lines = [{"account": "6200", "amount": "10.10"}, {"account": "Bank", "amount": "-10.10"}]
    made = api.post(f"cases/{case['id']}/misstatements/", {"description": "Fee", "lines": lines}, 201)
    assert (made["overstates"], made["lines"][1]["account"]) == ("10.10", "1000 Bank")
    assert api.get("engagements/")["results"][0]["uncorrected"] == "10.10"
    api.call("patch", f"misstatements/{made['id']}/", {"version": 1, "corrected": True})
    assert api.call("put", f"misstatements/{made['id']}/booked/", {"booked": True})["booked"]
    assert api.get(f"engagements/{audit.pk}/misstatements/")["corrected"] == "10.10"
    assert not api.get("procedure-lists/")["results"][0]["own"]
    steps.configure(audit.engagement, manager, team_only=True)
    assert api.get("engagements/")["results"] == []

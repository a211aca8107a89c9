from decimal import Decimal

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone

from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.cases.fingerprints import seal_fingerprints
from finaudit.cases.misstatements import sum_misstatements
from finaudit.cases.models import Engagement, Evidence
from finaudit.cases.services.opening import open_case
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.ledger.models import Sample, Verdict
from finaudit.parties import findings, services
from finaudit.parties.exports import archive_files
from finaudit.parties.models import Party, PartyList
from finaudit.portfolios.models import Import
from finaudit.trail.models import Event
from tests.api.calling import Caller
from tests.erasure.steps import erase
from tests.parties.conftest import AGED, STAFF, VENDORS, file
from tests.portfolios.pages import Pages


def mark(user, listed, version=0):
    findings.mark_parties(user=user, listed=listed, seen={1: version}, verdict=Verdict.EXCEPTION, note="Odd")


def test_a_list_comes_through_the_import_pages_and_no_page_shows_a_bank_number(
    portfolio, engagement, auditor, client_for
):
    client = client_for(auditor)
    pages, staff = Pages(client, portfolio, "parties"), file(STAFF, "staff.csv")
    shown = pages.upload(VENDORS, "v.csv", entity_key="Acme", engagement=engagement.pk, second_file=staff)
    assert "••••1234" in shown
    pages.press("confirm")
    listed = PartyList.objects.visible_to(auditor).get()
    assert [party.key for party in listed.parties.matching()] == ["V3", "V1", "V2", "V4"]
    for url in ("", "parties/1/", "parties/2/", "?format=csv"):
        shown += client.get(listed.get_absolute_url() + url).getvalue().decode()
    assert "Same bank account (••••9876) as Ann Lee, who is on the staff." in shown
    assert "55501234" not in shown
    assert "77709876" not in shown
    assert [party.key for party in listed.parties.matching("ELM", "Shared bank account", "none")] == ["V2"]


def test_an_aged_list_is_held_against_the_trial_balance_and_later_cash(books, examined, viewer, client_for):
    listed = examined(AGED)
    assert (listed.ageing["total"], listed.ageing["settled"]) == ("1000.00", "300.00")
    assert listed.ageing["wrong_side"] == {"parties": 1, "amount": "50.00"}
    assert listed.ageing["over_limit"] == {"parties": 1, "amount": "300.00"}
    page = client_for(viewer).get(reverse("parties:ageing", args=[listed.pk])).text
    assert "is 100.00 short of 1100 Trade debtors" in page


@pytest.mark.parametrize(
    ("given", "said"),
    [({"control": "9999"}, "no account"), ({"period_end": "2025-06-30"}, "no trial balance at 30 Jun 2025")],
)
def test_a_list_is_not_agreed_to_another_account_or_date(books, examined, given, said):
    control = examined(AGED, settings=given).ageing["control"]
    assert control["state"] == "not run"
    assert said in control["finding"]


def test_an_exception_is_a_loose_end_until_it_is_a_misstatement(examined, auditor, viewer, engagement):
    listed = examined(AGED)
    with pytest.raises(NotPermitted):
        mark(viewer, listed)
    mark(auditor, listed)
    with pytest.raises(Conflict):
        mark(auditor, listed)
    case = open_case(user=auditor, engagement=engagement, entity=listed.entity)
    evidence = findings.attach_parties(user=auditor, listed=listed, ranks=[1], case=case)
    assert b"Exception,Odd" in evidence.file.read()
    assert len(sum_misstatements(engagement).loose_ends) == 1
    misstated = {"user": auditor, "listed": listed, "description": "Bad debt", "amount": Decimal(200)}
    assert findings.make_misstatement(rank=1, **misstated).case == case
    totals = sum_misstatements(engagement)
    assert (totals.gross, totals.loose_ends) == (200, [])
    with pytest.raises(Conflict, match="already"):
        findings.make_misstatement(rank=1, **misstated)
    with pytest.raises(UserError, match="no difference"):
        findings.make_misstatement(rank=None, **misstated)


def test_a_sample_takes_the_balances_on_the_usual_side(examined, auditor, run_jobs, client_for):
    listed = examined(AGED)
    services.sample_balances(
        user=auditor, listed=listed, name="Confirm", plan=Plan(SamplingMethod.MONETARY_UNIT, 1)
    )
    run_jobs()
    sample = listed.samples.get()
    assert sorted(sample.items.values_list("label", "book")) == [("Box", 25000), ("Fir", 80000)]
    page = client_for(auditor).get(sample.get_absolute_url()).text
    assert listed.parties.get(name="Fir").get_absolute_url() in page
    with pytest.raises(Conflict, match="part of the file"):
        services.discard_list(user=auditor, listed=listed)


def test_the_same_file_replaces_its_list_unless_work_rests_on_that(examined, auditor):
    examined(VENDORS)
    mark(auditor, second := examined(VENDORS))
    third = examined(VENDORS)
    assert list(PartyList.objects.all()) == [third, second]
    services.discard_list(user=auditor, listed=third)
    assert Party.objects.count() == 4
    assert default_storage.exists(second.file.name)


def test_a_discarded_list_leaves_no_file(examined, auditor, django_capture_on_commit_callbacks):
    listed = examined(VENDORS, staff=file(STAFF, "staff.csv"))
    with django_capture_on_commit_callbacks(execute=True):
        services.discard_list(user=auditor, listed=listed)
    assert not default_storage.exists(listed.file.name)
    assert not default_storage.exists(listed.staff_file.name)


def test_the_seal_covers_a_list_and_stops_its_changes(examined, auditor, manager, engagement):
    mark(auditor, listed := examined(VENDORS))
    Engagement.objects.update(sealed_at=timezone.now(), sealed_by=manager)
    for change in (
        lambda: mark(auditor, listed, 1),
        lambda: services.examine_again(user=auditor, listed=listed),
    ):
        with pytest.raises(Conflict, match="is sealed"):
            change()
    files = {path.rsplit("/", 1)[1]: b"".join(chunks) for path, chunks in archive_files(engagement)}
    assert files["source-list.csv"] == VENDORS.encode()
    assert b"Exception,Odd" in files["ranking.csv"]
    sealed = seal_fingerprints(engagement)
    listed.parties.update(verdict=Verdict.EXPLAINED)
    assert seal_fingerprints(engagement) != sealed


def test_a_closed_team_hides_the_list_and_its_events(examined, viewer, engagement, client_for):
    listed = examined(VENDORS, "secret.csv")
    Engagement.objects.update(team_only=True)
    client = client_for(viewer)
    assert client.get(listed.get_absolute_url()).status_code == 404
    assert "secret" not in client.get(reverse("parties:entity", args=[listed.entity_id])).text
    assert {event.engagement_id for event in Event.objects.about(listed)} == {engagement.pk}


def test_the_api_examines_marks_and_misstates(books, auditor, engagement, run_jobs):
    api = Caller(auditor)
    rows = [{"Customer": "Fir", "Balance": "1200.00"}, {"Customer": "Bay", "Balance": "-50"}]
    api.post(f"engagements/{engagement.pk}/party-lists/", {"entity_key": "Acme", "rows": rows}, status=202)
    run_jobs()
    url = f"party-lists/{PartyList.objects.get().pk}/"
    assert api.get(url)["ageing"]["control"]["short"] == "-50.00"
    api.post(f"{url}marks/", {"parties": [{"rank": 1}], "verdict": "explained", "note": "Refund"}, status=204)
    (party,) = api.get(f"{url}parties/", mark="explained")["results"]
    assert (party["name"], party["balance"], party["reasons"][0][0]) == ("Bay", "-50.00", "Wrong side")
    made = api.post(f"{url}misstatements/", {"description": "Unreconciled", "amount": "50"}, status=201)
    assert made["amount"] == "50.00"


@pytest.mark.parametrize("what", ["import", "entity"])
def test_erasure_takes_the_list_with_its_sample_and_evidence(examined, auditor, manager, run_jobs, what):
    listed = examined(AGED)
    case = open_case(user=auditor, engagement=listed.engagement, entity=listed.entity)
    findings.attach_parties(user=auditor, listed=listed, ranks=[1], case=case)
    services.sample_balances(user=auditor, listed=listed, name="Confirm", plan=Plan(SamplingMethod.RANDOM, 1))
    run_jobs()
    erase(manager, listed.entity if what == "entity" else Import.objects.get(pk=listed.import_id))
    run_jobs()
    assert [model for model in (PartyList, Party, Sample, Evidence) if model.objects.exists()] == []

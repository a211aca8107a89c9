import os
import struct
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, connection, transaction
from django.urls import reverse
from django.utils import timezone

from finaudit.audits.services.balances import take_balances
from finaudit.cases.services import engagements, opening
from finaudit.erasure import erasing
from finaudit.erasure.names import ErasedNames
from finaudit.erasure.plans import HIDDEN, kept_until
from finaudit.erasure.services import request_erasure
from finaudit.erasure.sweeping import sweep
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.jobs.models import Job
from finaudit.portfolios.data.corrections import correct_value
from finaudit.portfolios.data.history import changes_of
from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.services import add_note, create_portfolio
from finaudit.trail.erasing import ERASED
from finaudit.trail.models import Event
from finaudit.trail.services import head, record
from finaudit.trail.verification import faults
from tests.api.calling import Caller
from tests.audits.books import audit_of, moved, trial_of
from tests.cases import steps
from tests.erasure.steps import erase, places_with, stored_files
from tests.portfolios.loading import values_of
from tests.support.databases import without_triggers
from tests.support.jobs import run_instead_of_waiting


def approved_case(entity, auditor, manager, engagement=None, **conclusion):
    engagement = engagement or entity.portfolio.engagements.get()
    case = opening.open_case(user=auditor, engagement=engagement, entity=entity)
    return steps.approve(steps.submit(case, auditor, **conclusion), manager)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("ACME LTD's books, acme ltd_2024.xlsx", "[erased]'s books, [erased]_2024.xlsx"),
        ("Acme Ltd Holdings and Acme Ltda", "Acme Ltd Holdings and Acme Ltda"),
        ("LOW is in the low band", "[erased] is in the low band"),
        ("17 of 320193, not 320193.50 or 1320193", "17 of [erased], not 320193.50 or 1320193"),
        ({"band": "medium", "peers": ["Medium", 17]}, {"band": "medium", "peers": ["[erased]", 17]}),
    ],
)
def test_only_the_names_that_go_are_struck_out(text, left):
    assert (
        ErasedNames(["Acme Ltd", "LOW", "17", "320193", "Medium"], ["Acme Ltd Holdings"]).strike(text) == left
    )


def test_a_manager_erases_an_entity_on_its_page(client_entity, portfolio, auditor, manager, client_for):
    add_note(user=auditor, entity=client_entity, text="Owes 987654")
    approved_case(client_entity, auditor, manager)
    noted, client = head(), client_for(manager)
    url = reverse("erasure:entity", args=[portfolio.pk, client_entity.pk])
    page = client.get(url).text
    assert "1 case" in page and "1 note" in page and "Backups keep" in page
    for reason, typed, refusal in [("Why", "Acme", "type the"), ("Zyxwell Ltd left", "Zyxwell Ltd", "leave")]:
        response = client.post(url, {"reason": reason, "confirmation": typed})
        assert refusal in response.context["form"].non_field_errors()[0]
    client.post(url, {"reason": "Wrong portfolio", "confirmation": " zyxwell  ltd"})
    run_instead_of_waiting(Job.objects.last())

    assert places_with("Zyxwell") == places_with("987654") == []
    assert places_with(struct.pack("<d", 987654).decode("latin-1")) == []
    assert {key for key, _, _ in values_of(portfolio)} == {"K1", "K3"}
    assert (portfolio.entity_count, portfolio.observation_count) == (2, 2)
    event = portfolio.events.last()
    assert (event.action, event.user, event.after["reason"]) == ("entity.erased", manager, "Wrong portfolio")
    assert (event.after["entities"], event.after["observations"], event.after["files"]) == (1, 1, 1)
    assert list(faults([noted])) == []


def test_a_client_goes_with_its_audit(portfolio, manager):
    audit = audit_of(manager, portfolio)
    take_balances(user=manager, audit=audit, trial=trial_of(manager, portfolio, moved(a1100="-5", a4000="5")))
    erase(manager, audit.entity)
    connection.check_constraints()
    assert places_with("Client Ltd") == places_with("Trade debtors") == places_with("200000") == []
    assert list(faults()) == []


def test_only_a_manager_erases(client_entity, auditor):
    with pytest.raises(NotPermitted):
        erase(auditor, client_entity)


@pytest.mark.django_db(transaction=True)
def test_erasing_an_import_restores_what_was_there(client_entity, portfolio, load, auditor, manager):
    before = values_of(portfolio)
    wrong = {"K2": ("Zyxwell Ltd", 555444), "K9": ("Quorble Inc", 777666)}
    upload = load(wrong, name="Misfiled.csv")
    load(wrong, name="Misfiled again.csv")
    correction = {"period_end": client_entity.observations.first().period_end, "column": "Total assets"}
    stranger = portfolio.entities.get(key="K9")
    correct_value(user=auditor, entity=stranger, value="777000", seen="777,666", reason="Typo", **correction)
    erase(manager, upload)
    assert values_of(portfolio) == before
    for marker in ("Quorble", "Misfiled", "555444", "777,666", struct.pack("<d", 555444).decode("latin-1")):
        assert places_with(marker) == []
    client_entity.refresh_from_db()
    assert changes_of(client_entity) == []
    assert portfolio.imports.get().file
    assert list(faults()) == []


def test_an_import_on_which_a_later_one_may_rest_is_refused(client_entity, portfolio, load, manager):
    load({"K1": ("Acme Ltd", 110), "K3": ("Borel SA", 310)}, year=2025)
    with pytest.raises(Conflict, match="Undo those first"):
        erase(manager, portfolio.imports.earliest("pk"))


def test_an_erased_portfolio_leaves_its_event_and_the_others(
    client_entity, portfolio, manager, administrator
):
    other, api = create_portfolio(user=manager, name="Other"), Caller(manager)
    asked = {"reason": "The client left", "confirmation": portfolio.name}
    assert "3 entities" in api.get(f"portfolios/{portfolio.pk}/erasure/")["losses"]
    job = api.post(f"portfolios/{portfolio.pk}/erasure/", asked, status=202)
    run_instead_of_waiting(Job.objects.get(pk=job["id"]))
    assert list(Portfolio.objects.all()) == [other]
    assert places_with("Zyxwell") == places_with(portfolio.name) == stored_files() == []
    event = Event.objects.visible_to(administrator).last()
    assert (event.action, event.user, event.after["entities"]) == ("portfolio.erased", manager, 3)
    assert not other.events.exclude(erased_in=None).exists()
    assert list(faults()) == []


def test_a_repeated_api_call_neither_shows_nor_restores_what_was_erased(client_entity, portfolio, manager):
    api, again = Caller(manager), {"Idempotency_Key": "one"}
    notes = f"entities/{portfolio.entities.get(key='K1').pk}/notes/"
    api.post(notes, {"text": "Sells to Zyxwell Ltd"}, status=201, **again)
    erase(manager, client_entity)
    api.post(notes, {"text": "Sells to Zyxwell Ltd"}, status=409, **again)
    assert places_with("Zyxwell") == []


def test_sealed_work_is_kept_for_seven_years(
    client_entity, portfolio, auditor, manager, client_for, monkeypatch
):
    own = approved_case(client_entity, auditor, manager)
    other = approved_case(portfolio.entities.get(key="K1"), auditor, manager, rationale="Owes Zyxwell Ltd.")
    apart = approved_case(portfolio.entities.get(key="K3"), auditor, manager)
    sealed, now = engagements.seal_engagement(user=manager, engagement=own.engagement), timezone.now()
    assert kept_until(sealed).year == now.year + 7
    page = client_for(manager).get(reverse("erasure:entity", args=[portfolio.pk, client_entity.pk])).text
    assert str(own) in page and str(other) in page and str(apart) not in page
    for target in (client_entity, portfolio, portfolio.imports.get()):
        with pytest.raises(Conflict, match="is sealed"):
            erase(manager, target)

    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(days=7 * 366))
    erase(manager, client_entity)
    assert places_with("Zyxwell") == [] and list(faults()) == []
    assert set(sealed.cases.all()) == {other, apart}
    sealed.cases.filter(pk=other.pk).update(rationale="Owes nothing.")
    assert any("altered" in fault for fault in faults())


def test_a_closed_team_stands_in_the_way_unnamed(client_entity, portfolio, auditor, manager, make_user):
    partner = make_user("partner")
    portfolio.memberships.create(user=partner, role=3)
    closed = engagements.create_engagement(
        user=partner, portfolio=portfolio, name="Hushhush", team_only=True, team=[partner, auditor]
    )
    approved_case(client_entity, auditor, partner, closed)
    engagements.seal_engagement(user=partner, engagement=closed)
    for route in (f"entities/{client_entity.pk}", f"portfolios/{portfolio.pk}"):
        assert Caller(manager).get(f"{route}/erasure/") == {"obstacles": [HIDDEN], "losses": []}


def test_an_edit_cannot_pose_as_an_erasure(client_entity, portfolio, manager):
    note = record(user=manager, action="note.added", portfolio=portfolio, after={"text": "Awkward"})
    erase(manager, client_entity)
    erasure, blank = portfolio.events.last(), {"action": ERASED, "after_json": "{}"}
    with pytest.raises(IntegrityError), transaction.atomic():
        Event.objects.filter(pk=note.pk).update(**blank)
    Event.objects.filter(pk=note.pk).update(**blank, erased_in=erasure.number, erasure_proof=erasure.hash)
    assert next(faults()).startswith(f"Event {note.number} was altered")


def test_an_erased_event_cannot_be_edited_or_laundered(client_entity, portfolio, manager):
    both = record(user=manager, action="note.added", portfolio=portfolio, summary="Zyxwell Ltd, Acme Ltd")
    erase(manager, client_entity)
    assert Event.objects.get(pk=both.pk).summary == "[erased], Acme Ltd"
    with without_triggers():
        Event.objects.filter(pk=both.pk).update(summary="Acme Ltd")
    assert next(faults()).startswith(f"Event {both.number} was altered")
    acme = portfolio.entities.get(key="K1")
    job = request_erasure(user=manager, target=acme, reason="Why", confirmation="Acme Ltd")
    run_instead_of_waiting(job)
    assert "would hide" in Job.objects.get(pk=job.pk).error
    assert portfolio.entities.contains(acme)


def test_nothing_is_erased_while_another_job_could_write_it_again(
    client_entity, portfolio, manager, monkeypatch
):
    monkeypatch.setattr(erasing, "PATIENCE_SECONDS", 0)
    portfolio.jobs.create(kind="risk.train", state="running")
    job = request_erasure(user=manager, target=client_entity, reason="Why", confirmation="Zyxwell Ltd")
    run_instead_of_waiting(job)
    assert "nothing was erased" in Job.objects.get(pk=job.pk).error
    assert places_with("Zyxwell")


def test_an_erasure_that_another_job_overtakes_waits_for_it(client_entity, portfolio, manager, monkeypatch):
    job = request_erasure(user=manager, target=client_entity, reason="Why", confirmation="Zyxwell Ltd")
    other, states = portfolio.jobs.create(kind="risk.refresh"), iter(["running", "succeeded", "succeeded"])
    monkeypatch.setattr(
        "finaudit.jobs.attempt.Attempt.progress",
        lambda *_: Job.objects.filter(pk=other.pk).update(state=next(states)),
    )
    run_instead_of_waiting(job)
    assert not places_with("Zyxwell")


def test_a_reason_is_needed(client_entity, manager):
    with pytest.raises(UserError, match="reason"):
        request_erasure(user=manager, target=client_entity, reason=" ", confirmation="Zyxwell Ltd")


def test_the_reason_for_erasing_a_portfolio_names_neither_it_nor_an_entity(client_entity, portfolio, manager):
    for name in (portfolio.name, "Zyxwell"):
        with pytest.raises(UserError, match="leave out the names"):
            request_erasure(
                user=manager, target=portfolio, reason=f"{name} left", confirmation=portfolio.name
            )


def test_old_files_that_nothing_names_are_swept(client_entity, portfolio):
    def left():
        return {path.name for path in stored_files()} - named

    named = {path.name for path in stored_files()}
    for key in ("runs/9/orphan", "photos/not-ours", "installation/another"):
        default_storage.save(key, ContentFile(b"x"))
    for path in stored_files():
        os.utime(path, (0, 0))
    default_storage.save("evidence/being-written", ContentFile(b"x"))
    sweep()
    assert "orphan" in left()  # another database may name it
    default_storage.delete("installation/another")
    sweep()
    assert left() == {"not-ours", "being-written"}
    assert default_storage.exists(portfolio.imports.get().file.name)

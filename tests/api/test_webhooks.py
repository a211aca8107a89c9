import socket
import threading
from ipaddress import ip_network

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from finaudit.api.models import Delivery, Topic, Webhook
from finaudit.api.webhooks import destinations, sending
from finaudit.api.webhooks.services import announce
from finaudit.cases.services.opening import open_case
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.risk.models import Score
from tests.api.calling import Caller
from tests.api.certificates import self_signed
from tests.cases.steps import configure
from tests.risk.companies import companies, ranked
from tests.support.clock import an_hour_fast


@pytest.fixture
def hook(api, portfolio, receiver):
    return api.post(f"portfolios/{portfolio.pk}/webhooks/", {"url": receiver.url}, 201)


def heard(receiver, hook, topic):
    messages = [Verifier(hook["secret"]).verify(*message) for message in receiver.received]
    return [message["data"] for message in messages if message["type"] == topic]


def send_one(portfolio):
    announce(portfolio.pk, Topic.RUN_FINISHED, {})
    sending.send_due(lambda: None)
    return Delivery.objects.latest("pk")


def test_each_event_arrives_signed(api, hook, receiver, portfolio, auditor, run_jobs):
    table = companies(60, 2).drop(columns="Failed")
    first = ranked(portfolio, auditor, table[table.Year == table.Year.min()])
    before = dict(Score.objects.latest_of(portfolio).values_list("entity__key", "band"))
    second = ranked(portfolio, auditor, table)
    after = dict(Score.objects.latest_of(portfolio).values_list("entity__key", "band"))
    case = api.post(f"portfolios/{portfolio.pk}/cases/", {"entity": portfolio.entities.first().pk}, 201)
    run_jobs()
    assert [data["model_run"] for data in heard(receiver, hook, "run.finished")] == [
        first.run_id,
        second.run_id,
    ]
    changes = {
        change["key"]: change["band"] for change in heard(receiver, hook, "band.changed")[-1]["changes"]
    }
    assert changes == {key: band for key, band in after.items() if band != before.get(key, "low")}
    assert [(data["case"], data["action"]) for data in heard(receiver, hook, "case.changed")] == [
        (case["id"], "opened")
    ]
    assert hook["secret"][6:] not in str(vars(Webhook.objects.get())) + str(
        api.get(f"webhooks/{hook['id']}/")
    )


def test_a_closed_engagement_is_kept_from_an_owner_outside_its_team(
    hook, receiver, portfolio, manager, run_jobs
):
    first, second = (portfolio.entities.create(key=key, name=key) for key in "AB")
    engagement = portfolio.engagements.get()
    open_case(user=manager, engagement=engagement, entity=first)  # queued while the owner could still see it
    engagement = configure(engagement, manager, team_only=True, team=[manager])
    open_case(user=manager, engagement=engagement, entity=second)
    run_jobs()
    (delivery,) = Delivery.objects.all()
    Caller(manager).post(f"deliveries/{delivery.pk}/replay/", status=201)
    run_jobs()
    assert receiver.received == []


def test_failures_back_off_and_a_replay_keeps_the_id(api, hook, receiver, portfolio, run_jobs):
    receiver.statuses = [500] * 9
    delivery, waits = send_one(portfolio), []
    while delivery.next_attempt_at:
        waits.append((delivery.next_attempt_at - delivery.updated_at).total_seconds())
        Delivery.objects.update(next_attempt_at=timezone.now())
        sending.send_due(lambda: None)
        delivery.refresh_from_db()
    assert waits == [5, 60, 300, 1800, 7200, 18_000, 36_000, 86_400]
    api.post(f"deliveries/{delivery.pk}/replay/", status=201)
    run_jobs()
    log = api.all(f"webhooks/{hook['id']}/deliveries/")
    assert [(line["state"], len(line["attempts"])) for line in log] == [("failed", 9), ("delivered", 1)]
    assert len({headers["webhook-id"] for _, headers in receiver.received}) == 1


def test_messages_keep_their_order_when_the_clock_is_set_back(hook, receiver, portfolio, run_jobs):
    with an_hour_fast():
        announce(portfolio.pk, Topic.RUN_FINISHED, {"number": 1})
    announce(portfolio.pk, Topic.RUN_FINISHED, {"number": 2})
    run_jobs()
    assert [data["number"] for data in heard(receiver, hook, "run.finished")] == [1, 2]


def test_a_receiver_that_is_gone_switches_its_webhook_off_and_the_trail_says_so(hook, receiver, portfolio):
    receiver.statuses = [410]
    assert (send_one(portfolio).state, Webhook.objects.get().active) == ("failed", False)
    event = portfolio.events.get(action="webhook.stopped")
    assert (event.user, event.after["active"]) == (None, False)


@pytest.mark.parametrize(
    ("host", "trusted", "error"),
    [
        ("receiver.test", True, ""),
        ("receiver.test", False, "The receiver's certificate was refused: self-signed certificate."),
        ("another.test", True, "The receiver's certificate was refused: Hostname mismatch"),
    ],
)
def test_https_delivers_only_to_a_trusted_certificate_of_that_name(
    api, receiver, portfolio, tmp_path, monkeypatch, host, trusted, error
):
    receiver.tls = self_signed(host, tmp_path / "receiver.pem")
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "receiver.pem"))
    hook = api.post(
        f"portfolios/{portfolio.pk}/webhooks/", {"url": receiver.url.replace("http", "https")}, 201
    )
    delivery = send_one(portfolio)
    assert delivery.attempts[0]["error"].startswith(error)
    expected = ("pending", []) if error else ("delivered", [{"portfolio": portfolio.pk}])
    assert (delivery.state, heard(receiver, hook, "run.finished")) == expected


def test_the_page_shows_the_log_of_one_visible_webhook(
    hook, receiver, portfolio, auditor, manager, client_for
):
    other = Caller(manager).post(f"portfolios/{portfolio.pk}/webhooks/", {"url": receiver.url}, 201)
    send_one(portfolio)

    def logged(user, webhook):
        page = client_for(user).get(reverse("api:webhooks", args=[portfolio.pk]), {"webhook": webhook["id"]})
        return [delivery.webhook_id for delivery in page.context["page"]]

    assert logged(manager, other) == [other["id"]]
    assert logged(manager, hook) == logged(auditor, other) == [hook["id"]]


def test_a_redirect_is_not_followed(hook, receiver, portfolio):
    receiver.statuses = [307]
    assert (send_one(portfolio).state, len(receiver.received)) == ("pending", 1)


def test_loopback_is_refused_unless_allowed(api, portfolio, receiver, settings):
    settings.WEBHOOK_NETWORKS = []
    problem = api.post(f"portfolios/{portfolio.pk}/webhooks/", {"url": receiver.url}, 422)
    assert "FINAUDIT_WEBHOOK_ALLOW" in problem["detail"]


def test_a_name_that_later_leads_to_loopback_is_refused(api, portfolio, receiver, names, settings):
    settings.WEBHOOK_NETWORKS, loopback = [], names.pop("receiver.test")
    api.post(f"portfolios/{portfolio.pk}/webhooks/", {"url": receiver.url}, 201)
    names["receiver.test"] = loopback
    assert (send_one(portfolio).state, receiver.received) == ("failed", [])


def test_the_name_is_resolved_once_for_each_attempt(hook, receiver, portfolio, monkeypatch):
    answers = [["127.0.0.1"]]
    monkeypatch.setattr(destinations, "resolve", lambda host, port: answers.pop())
    assert send_one(portfolio).state == "delivered"
    assert receiver.received[0][1]["Host"] == f"receiver.test:{receiver.server_port}"


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "::1", "::ffff:127.0.0.1", "2002:7f00:1::", "64:ff9b::7f00:1"]
)
def test_no_spelling_of_loopback_is_permitted(address, settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.2")]
    assert not destinations.is_permitted(address)


def test_an_answer_that_never_ends_is_cut_off(receiver, monkeypatch):
    monkeypatch.setattr(destinations, "SECONDS_ALLOWED", 0.3)

    def drip():
        with server.accept()[0] as peer, pytest.raises(OSError):
            while not threading.Event().wait(0.02):
                peer.send(b"H")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=drip, daemon=True).start()
        with pytest.raises((OSError, sending.HTTPException)):
            destinations.Destination.of(f"http://receiver.test:{server.getsockname()[1]}/").post(b"", {})


@pytest.mark.parametrize("end", ["revoked_at", "expires_at"])
def test_a_webhook_ends_with_its_token_until_another_takes_it(hook, receiver, portfolio, auditor, end):
    announce(portfolio.pk, Topic.RUN_FINISHED, {})
    auditor.tokens.update(**{end: timezone.now()})
    assert (send_one(portfolio).state, Delivery.objects.count(), receiver.received) == ("failed", 1, [])
    successor, path = Caller(auditor), f"webhooks/{hook['id']}/"
    assert not successor.get(path)["active"]
    assert successor.call("patch", path, {"active": True})["active"]
    assert send_one(portfolio).state == "delivered"


def test_an_unknown_event_is_refused_with_the_known_ones(api, portfolio, receiver):
    asked = {"url": receiver.url, "events": ["case.opened"]}
    detail = api.post(f"portfolios/{portfolio.pk}/webhooks/", asked, 422)["detail"]
    assert all(topic in detail for topic in Topic.values)


def test_its_owner_switches_a_webhook_on_again_on_the_page(hook, portfolio, auditor, manager, client_for):
    webhooks = portfolio.webhooks.all()
    webhooks.update(active=False)
    url = f"/webhooks/{hook['id']}/switch/"
    assert client_for(manager).post(url, {"on": ""}).status_code == 403
    assert "Switch off" in client_for(auditor).post(url, {"on": ""}, follow=True).text
    assert send_one(portfolio).state == "delivered"


def test_a_finished_import_is_announced(hook, receiver, portfolio, auditor, run_jobs):
    upload = upload_file(
        user=auditor, portfolio=portfolio, file=ContentFile(b"Company,Cash\nA,1\nB,2", "a.csv")
    )
    confirm_import(user=auditor, upload=upload, reviewed=None)
    run_jobs()
    assert [data["state"] for data in heard(receiver, hook, "import.finished")] == ["applied"]

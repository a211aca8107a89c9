"""Every form is safe to send twice."""

import threading
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_network

import pytest
from django.db import connection
from django.urls import reverse

from finaudit.api.models import Token
from finaudit.cases.models import Activity
from finaudit.cases.services.engagements import seal_engagement
from finaudit.cases.services.opening import open_case
from tests.support.forms import form_in


@pytest.fixture
def case(portfolio, auditor):
    entity = portfolio.entities.create(key="acme")
    return open_case(user=auditor, engagement=portfolio.engagements.get(), entity=entity)


def notes():
    return Activity.objects.filter(kind="noted").count()


def test_a_note_counts_once_but_may_be_written_again(case, auditor, client_for):
    client, url = client_for(auditor), reverse("cases:note", args=[case.pk])
    for expected in (1, 2):
        form = form_in(client.get(case.get_absolute_url()), "text") | {"text": "Called them."}
        first, second = client.post(url, form), client.post(url, form)
        assert (second.url, notes()) == (first.url, expected)
    client.post(url, form | {"text": "They rang back."})
    assert notes() == 3


def test_an_addendum_counts_once(portfolio, manager, client_for):
    engagement = seal_engagement(user=manager, engagement=portfolio.engagements.get())
    client, url = client_for(manager), reverse("cases:addendum", args=[engagement.pk])
    form = form_in(client.get(url), "reason") | {"reason": "Late", "text": "A letter"}
    assert [client.post(url, form).status_code for _ in range(2)] == [302, 302]
    assert engagement.addenda.count() == 1


def test_a_reload_makes_no_second_token_and_shows_no_secret(auditor, client_for):
    client, url = client_for(auditor), reverse("api:tokens")
    form = form_in(client.get(url), "name") | {"name": "Feed", "days": 7}
    secret = client.post(url, form).context["secret"]
    again = client.post(url, form, follow=True).text
    assert (Token.objects.count(), secret in again, "It counted once" in again) == (1, False, True)


def test_a_reload_makes_no_second_webhook(portfolio, manager, client_for, settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    client, url = client_for(manager), reverse("api:webhooks", args=[portfolio.pk])
    form = form_in(client.get(url), "url") | {"url": "http://127.0.0.1/never-called"}
    assert [client.post(url, form).status_code for _ in range(2)] == [200, 302]
    assert portfolio.webhooks.count() == 1


def test_a_refused_form_comes_back_with_its_text_each_time(case, auditor, client_for):
    client = client_for(auditor)
    for url, field in [
        (reverse("cases:add-procedure", args=[case.pk]), "text"),
        (reverse("api:tokens"), "name"),
    ]:
        form = form_in(client.get(url), field) | {field: "Half done", "assertion": "unknown"}
        assert ["Half done" in client.post(url, form).text for _ in range(2)] == [True, True]


@pytest.mark.django_db(transaction=True)
def test_two_sendings_at_the_same_moment_count_once(case, auditor, client_for):
    clients, start = [client_for(auditor) for _ in range(3)], threading.Barrier(3)
    form = form_in(clients[0].get(case.get_absolute_url()), "text") | {"text": "Called them."}

    def send(client):
        start.wait()
        try:
            return client.post(reverse("cases:note", args=[case.pk]), form).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert (list(pool.map(send, clients)), notes()) == ([302] * 3, 1)

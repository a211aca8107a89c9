import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from finaudit.erasure.services import request_erasure
from finaudit.people.making_people import make_people
from finaudit.people.models import PayAndMail
from finaudit.portfolios.imports.undoing import request_undo
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.risk.models import Score
from tests.people.test_importing import everything_stored

STAFF = [f"{name}@firm.example" for name in ["ann", "bo", "cy", "di", "ed", "flo", "gus", "hal"]]
ROWS = [(a, b) for n, a in enumerate(STAFF) for b in STAFF[:n]] + [
    (STAFF[0], "sales-floor@firm.example"),
    ("noreply@firm.example", STAFF[1]),
    ("pat@vendor.example", STAFF[2]),
]
MAIL = "from,to,time\n" + "".join(f"{a},{b},2024-03-04 09:{n:02}\n" for n, (a, b) in enumerate(ROWS))


@pytest.fixture
def made(people, auditor, send, settle):
    send(MAIL)
    upload = make_people(user=auditor, portfolio=people, domains=["firm.example"])
    settle()
    upload.refresh_from_db()
    return upload


@pytest.fixture
def load(people, auditor, settle):
    def run(text):
        upload = upload_file(user=auditor, portfolio=people, file=ContentFile(text.encode(), "pay.csv"))
        confirm_import(user=auditor, upload=upload, reviewed=None)
        settle()
        upload.refresh_from_db()
        return upload

    return run


def keys(portfolio):
    return sorted(portfolio.entities.published(portfolio.version).values_list("key", flat=True))


def test_the_own_domains_senders_become_ranked_people(people, auditor, send, settle, client_for):
    send(MAIL)
    client, network = client_for(auditor), reverse("people:network", args=[people.pk])
    page = client.get(network).text
    assert 'value="firm.example" checked' in page and 'value="vendor.example" checked' not in page
    client.post(reverse("people:make-people", args=[people.pk]), {"domain": "firm.example"})
    settle()
    assert keys(people) == STAFF
    assert len(Score.objects.listed_in(people)) == len(STAFF)
    assert "Who writes to whom" in client.get(network).text
    ann = people.entities.get(key=STAFF[0])
    for view in ("risk:entity", "portfolios:entity-figures", "people:entity", "peers:entity"):
        assert client.get(reverse(view, args=[ann.pk])).status_code == 200
    for view in ("risk:ranking", "risk:data", "peers:overview", "portfolios:columns", "risk:signs"):
        assert client.get(reverse(view, args=[people.pk])).status_code == 200
    settle()


@pytest.mark.parametrize(("year", "cell"), [("", ""), (",Year", ",2024")])
def test_a_pay_file_joins_them_and_can_be_undone(people, auditor, made, load, settle, year, cell):
    rows = [f"E{n},{address.title()},{50_000 + 137 * n * n}{cell}" for n, address in enumerate(STAFF[:6])]
    pay = load("\n".join([f"Employee ID,Email,Salary{year}", *rows, f"E9,ivy@firm.example,41000{cell}"]))
    assert keys(people) == ["E9", *STAFF]
    assert people.observation_count == people.observations.published().count() == 9
    ann = PayAndMail.objects.visible_to(auditor).get(entity__key=STAFF[0])
    assert ann.mail["received"]["value"] == "7"
    assert 50_000 in np.frombuffer(ann.entity.observations.published().get().figures)

    bonuses = load(f"Employee ID,Bonus{year}\nE0,900{cell}\nE1,350{cell}")
    assert people.entity_count == 9
    for upload in (bonuses, pay):
        request_undo(user=auditor, upload=upload)
        settle()
    assert keys(people) == STAFF
    assert [each.period_end for each in people.observations.published()] == [None] * len(STAFF)
    request_undo(user=auditor, upload=made)
    settle()
    assert keys(people) == []


def test_erasing_the_import_leaves_no_address_of_theirs(people, manager, made, settle, settings):
    request_erasure(user=manager, target=made, reason="Not needed", confirmation=str(made))
    settle()
    assert keys(people) == []
    assert STAFF[3].encode() not in everything_stored(settings)

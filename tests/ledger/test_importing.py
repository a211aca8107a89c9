import re

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from finaudit.api.models import Topic
from finaudit.cases.models import Engagement
from finaudit.cases.services.engagements import update_engagement
from finaudit.cases.services.opening import open_case
from finaudit.ledger.lines.answers import Found
from finaudit.ledger.models import Ledger
from finaudit.trail.verification import faults
from tests.api.calling import Caller
from tests.ledger.conftest import import_ledger, journal_file
from tests.portfolios.loading import load_frame
from tests.portfolios.pages import Pages

TWO_WAYS = "Entry,Date,Account,Amount\n1,03/04/2025,Bank,5.50\n1,03/04/2025,Sales,-5.50\n"


@pytest.fixture
def send(client_for, auditor, portfolio):
    pages = Pages(client_for(auditor), portfolio, "ledger")

    def upload(content, key="New Ltd", **more):
        engagement = portfolio.engagements.get().pk
        return pages.upload(content, "journal.csv", entity_key=key, engagement=engagement, **more)

    upload.pages = pages
    return upload


def test_a_ledger_is_a_first_file_and_names_its_company(send, portfolio, auditor, run_jobs, monkeypatch):
    assert "New Ltd, which is new to this portfolio" in send(journal_file(30).read())
    assert not portfolio.entities.exists()
    with monkeypatch.context() as patch:
        patch.delattr("finaudit.ledger.reading.read_journal")  # The preview's reading is used.
        assert "See the results" in send.pages.press("confirm", approval_limits="5,000")
    ledger = Ledger.objects.get()
    assert (ledger.entity.key, ledger.settings) == ("New Ltd", {"approval_limits": "5,000"})
    assert [job.error for job in run_jobs() if job.error] == []
    case = open_case(user=auditor, engagement=ledger.engagement, entity=ledger.entity)
    client, seen = send.pages.client, set()
    for start in (ledger.entity, portfolio, case):  # With every tab of theirs.
        page = client.get(start.get_absolute_url(), follow=True).text
        for url in set(re.findall(r'href="(/(?:entities|portfolios)/\d+/[\w/-]*)"', page)) - seen:
            assert client.get(url, follow=True).status_code == 200, url
            seen.add(url)
    assert reverse("portfolios:entity-figures", args=[ledger.entity_id]) in seen
    load_frame(portfolio, auditor, pd.DataFrame({"company": ["New Ltd"], "year": 2025, "loans": 5}))
    portfolio.refresh_from_db()
    assert (portfolio.entity_count, ledger.entity.observations.count(), list(faults())) == (1, 1, [])


def test_a_previewed_ledger_has_the_results_of_one_that_was_read_at_once(send, entity, auditor, no_training):
    direct = import_ledger(auditor, entity, journal_file(100))
    send(journal_file(100).read(), "C01")
    send.pages.press("confirm")
    staged = Ledger.objects.exclude(pk=direct.pk).get()
    assert staged.run.summary == direct.run.summary
    assert list(Found(direct.run)) == list(Found(staged.run))


def test_an_error_names_the_file_that_caused_it_and_that_file_can_be_dropped(send):
    balances = SimpleUploadedFile("balances.csv", b"Colour,Shape\nred,round\n")
    assert "balances.csv: " in send(journal_file(30).read(), second_file=balances)
    assert "Confirm and import" in send.pages.press("confirm", without_second="on")
    assert "journal.csv: " in send("Colour,Shape\nred,round\n")


def test_a_closed_team_hides_the_import_of_its_ledger(
    send, portfolio, auditor, manager, viewer, client_for, monkeypatch
):
    announced = []
    monkeypatch.setattr("finaudit.api.receivers.announce", lambda *said: announced.append(said))
    engagement = portfolio.engagements.get()
    update_engagement(
        user=manager,
        engagement=engagement,
        version=engagement.version,
        team_only=True,
        team=[auditor, manager],
    )
    send(journal_file(30).read())
    send.pages.press("confirm")
    upload, client, api = portfolio.imports.get(), client_for(viewer), Caller(viewer, can_write=False)
    assert client.get(upload.get_absolute_url()).status_code == 404
    assert "journal.csv" not in client.get(reverse("portfolios:imports", args=[portfolio.pk])).text
    assert api.all(f"portfolios/{portfolio.pk}/imports/") == []
    assert "journal.csv" not in str(
        [api.all(f"portfolios/{portfolio.pk}/{what}/") for what in ("jobs", "events")]
    )
    assert [(topic, within) for _, topic, _, within in announced] == [(Topic.IMPORT_FINISHED, engagement.pk)]


def test_by_api_a_question_is_refused_and_answered(auditor, portfolio, run_jobs):
    api, file = Caller(auditor), SimpleUploadedFile("j.csv", TWO_WAYS.encode())
    path = f"engagements/{Engagement.objects.get().pk}/ledgers/upload/"
    ledger = api.post(path, {"entity_key": "New Ltd", "file": file}, 201, form=True)
    assert api.get(f"imports/{ledger['import_id']}/")["questions"][0]["setting"] == "date_order"
    tests = f"ledgers/{ledger['id']}/tests/"
    assert '"dmy"' in api.post(tests, status=422, Idempotency_Key="a")["detail"]
    job = api.post(tests, {"answers": {"date_order": "dmy"}}, 202, Idempotency_Key="a")
    run_jobs()
    assert api.get(f"jobs/{job['id']}/")["result"]["ledger"] == ledger["id"]
    assert api.all(f"ledgers/{ledger['id']}/lines/")[0]["date"] == "2025-04-03"


def test_discarding_a_draft_keeps_the_ledgers_file(
    ledger, auditor, client_for, django_capture_on_commit_callbacks
):
    pages = Pages(client_for(auditor), ledger.entity.portfolio)
    ledger.imports.delete()
    pages.client.post(reverse("ledger:setup", args=[ledger.pk]), {"columns": ""})
    with django_capture_on_commit_callbacks(execute=True):
        pages.press("discard")
    assert default_storage.exists(ledger.file.name)


def test_the_preview_of_two_thousand_columns_is_small(send):
    names = ["Amount", *(f"A further column {n}" for n in range(1999))]
    assert len(send(",".join(names) + "\n5.5" + ",x" * 1999 + "\n7.5" + ",y" * 1999).encode()) < 500_000

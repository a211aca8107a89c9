import io
import os
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.urls import reverse

from finaudit.errors import Conflict, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.runner import claim, run
from finaudit.jobs.services import cancel, enqueue
from finaudit.people import services, stored_messages
from finaudit.people.models import PayAndMail
from finaudit.portfolios.data.snapshots import load_snapshot, take_snapshot
from finaudit.portfolios.imports.undoing import request_undo
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.portfolios.signals import import_finished
from finaudit.risk.models import Ranking, Score
from finaudit.storage import RecordsFile
from finaudit.trail.models import Event
from scoring.people.mail import Mail
from tests.portfolios.loading import previewed
from tests.portfolios.pages import Pages

MBOX = """From ann@example.com Mon Mar  4 09:00:00 2024
Message-ID: <1@example.com>
From: Ann <ann@example.com>
To: bo@example.com
Subject: Xyzzy plans
Date: Mon, 4 Mar 2024 09:00:00 +0100

The Xyzzy account.
"""


def stored_files(settings):
    return [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


def everything_stored(settings):
    parts = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            parts.append(repr(cursor.fetchall()).encode())
    for path in stored_files(settings):
        parts.append(path.read_bytes())
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                parts += map(archive.read, archive.namelist())
    return b"".join(parts)


def test_only_metadata_is_kept_and_none_of_it_enters_the_trail(send, settings, caplog):
    caplog.set_level("DEBUG")
    batch = send(MBOX, "ann.mbox")
    stored = everything_stored(settings)
    assert (batch.state, batch.messages.added) == ("applied", 1)
    assert b"bo@example.com" in stored
    assert b"Xyzzy" not in stored
    assert "bo@example.com" not in repr(list(Event.objects.values())) + caplog.text
    assert Event.objects.filter(action="messages.imported").count() == 1


def test_the_same_messages_again_change_nothing(send, people):
    send(MBOX)
    version = people.version
    again = send("message id,from,to\n1@example.com,ANN@example.com,bo@example.com\n")
    assert (again.state, again.messages.added, people.version) == ("unchanged", 0, version)
    blind = send("message id,from,bcc\n1@example.com,ann@example.com,cy@example.com\n")
    assert (blind.state, blind.messages.added, people.version) == ("applied", 0, version + 1)


def test_a_refused_file_is_deleted_and_not_quoted(send, people, settings):
    batch = send("Xyzzy,ann@example.com\nplans,bo@example.com\n")
    assert (batch.state, people.version, stored_files(settings)) == ("failed", 0, [])
    assert '"from" or "sender"' in batch.error
    assert b"Xyzzy" not in everything_stored(settings)


@pytest.mark.django_db(transaction=True)
def test_a_fault_logs_nothing_of_the_file_and_deletes_it(people, auditor, settings, monkeypatch, caplog):
    def fail(path, *_):
        raise ValueError(path.read_text())

    monkeypatch.setattr("finaudit.people.waiting_mail.open_mailbox", fail)
    services.import_messages(user=auditor, portfolio=people, file=ContentFile(MBOX.encode(), "ann.mbox"))
    run(claim())
    assert "ValueError" in caplog.text
    assert "Xyzzy" not in caplog.text
    assert (people.imports.get().state, stored_files(settings)) == ("failed", [])


def test_a_failure_while_publishing_leaves_nothing(people, send, settings, monkeypatch):
    def fail(**_):
        raise UserError("The trail is full.")

    monkeypatch.setattr("finaudit.people.importing.record", fail)
    assert (send(MBOX).state, people.version, people.writer, stored_files(settings)) == ("failed", 0, "", [])


def test_a_cancelled_import_is_deleted(people, auditor, settings):
    batch = services.import_messages(user=auditor, portfolio=people, file=ContentFile(MBOX.encode(), "m"))
    cancel(user=auditor, job=Job.objects.get(pk=batch.job_id))
    assert stored_files(settings) == []


def test_a_mailbox_that_no_import_waits_for_is_swept_up(db, run_jobs, settings):
    old, new = (default_storage.save(f"scratch/{name}", ContentFile(b"x")) for name in "ab")
    os.utime(default_storage.path(old), (0, 0))
    enqueue("portfolios.forget_drafts")
    run_jobs()
    assert stored_files(settings) == [Path(default_storage.path(new))]


@pytest.mark.parametrize("text", [MBOX, "sender,recipient,subject\nann@example.com,bo@example.com,Xyzzy\n"])
def test_mail_dropped_on_the_import_of_tables_is_not_kept(people, auditor, settings, text, client_for):
    upload = previewed(user=auditor, portfolio=people, file=ContentFile(text.encode(), "mail"))
    assert "holds email" in upload.error
    assert '?kind=mail">Import it as Mail' in client_for(auditor).get(upload.get_absolute_url()).text
    assert stored_files(settings) == []


@pytest.mark.parametrize("text", [MBOX, "sender,recipient,subject\nann@example.com,bo@example.com,Xyzzy\n"])
def test_a_portfolio_of_companies_keeps_no_mail_either(portfolio, auditor, settings, text):
    assert (
        "holds email"
        in previewed(user=auditor, portfolio=portfolio, file=ContentFile(text.encode(), "mail")).error
    )
    assert stored_files(settings) == []


def test_payments_between_addresses_are_no_mail(portfolio, auditor):
    file = ContentFile(b"id,from,to,amount\np1,ann@example.com,bo@example.com,5\n", "payments.csv")
    assert previewed(user=auditor, portfolio=portfolio, file=file).is_proven


def test_only_a_portfolio_of_people_takes_messages(portfolio, auditor):
    with pytest.raises(Conflict):
        services.import_messages(user=auditor, portfolio=portfolio, file=ContentFile(MBOX.encode(), "m"))


def test_records_join_the_snapshot_and_earlier_snapshots_stay(inquiry, auditor, settle):
    before = take_snapshot(inquiry)
    records = [{"from": "employee.001@example.com", "to": ["a@example.org"], "time": "2024-03-04T09:00:00Z"}]
    services.import_messages(user=auditor, portfolio=inquiry, file=RecordsFile(records))
    settle()
    after = Ranking.objects.current_of(inquiry).run.snapshot
    assert [len(load_snapshot(s).dataset.family(Mail).messages) for s in (before, after)] == [1500, 1501]
    assert before.sha256 != after.sha256


def test_an_assigned_address_counts_for_its_person_until_withdrawn(inquiry, auditor, staff, settle):
    (private,) = staff.messages["from"][staff.messages["from"].str.endswith("home.example")].unique()
    person = inquiry.entities.get(key=staff.pay.Employee[staff.ring.argmax()])

    def sent():
        settle()
        return int(person.mail_profiles.get(directory__is_current=True).mail["sent"]["value"])

    at_work = sent()
    services.assign_addresses(user=auditor, portfolio=inquiry, owners={private.upper(): person})
    assert sent() == at_work + (staff.messages["from"] == private).sum()
    services.assign_addresses(user=auditor, portfolio=inquiry, owners={private: None})
    assert sent() == at_work
    assert private not in repr(list(Event.objects.values()))


def test_yearly_pay_after_the_messages_and_its_undo(people, auditor, staff, send, settle, client_for):
    send(staff.messages.to_csv(index=False))
    years = pd.concat([staff.pay.assign(Year=year) for year in (2024, 2025)]).to_csv(index=False)
    upload = upload_file(user=auditor, portfolio=people, file=ContentFile(years.encode(), "pay.csv"))
    confirm_import(user=auditor, upload=upload)
    settle()
    assert any(reason["code"].startswith("mail:") for reason in Score.objects.listed_in(people)[0].reasons)
    assert set(PayAndMail.objects.visible_to(auditor).values_list("period", flat=True)) == {"2025"}
    upload.refresh_from_db()
    request_undo(user=auditor, upload=upload)
    settle()
    assert "Make people" in client_for(auditor).get(reverse("people:network", args=[people.pk])).text
    assert people.schema.messages


@pytest.mark.parametrize("name", ["RE Xyzzy plans v1.2.eml", "Xyzzy plans.MSG"])
def test_a_file_named_after_its_subject_leaves_no_trace_of_it(send, settings, name):
    assert send(MBOX, name).state == "applied"
    assert b"Xyzzy" not in everything_stored(settings)


def test_an_archive_of_messages_is_turned_away_from_imports_without_quoting_it(people, auditor, settings):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in ("Xyzzy plans.eml", "RE Xyzzy plans.eml"):
            archive.writestr(name, MBOX)
    assert (
        "mail.zip holds email"
        in previewed(user=auditor, portfolio=people, file=ContentFile(content.getvalue(), "mail.zip")).error
    )
    assert stored_files(settings) == []


def test_the_wrong_time_zone_is_corrected_by_undoing_and_a_purge_still_reaches_it(
    people, auditor, manager, send, settle, settings, client_for
):
    text, client = "from,to,time\nann@example.com,bo@example.com,2024-03-04T23:00:00Z\n", client_for(auditor)
    wrong = send(text)
    client.post(reverse("portfolios:import-undo", args=[people.pk, wrong.pk]), follow=True)
    settle()
    assert stored_messages.load(people, people.version) is None
    assert client.get(reverse("people:network", args=[people.pk])).status_code == 200
    with pytest.raises(Conflict):
        services.undo_message_import(user=auditor, upload=wrong)

    file = ContentFile(text.encode(), "mail.csv")
    services.import_messages(user=auditor, portfolio=people, file=file, zone="Asia/Tokyo")
    settle()
    times = [str(stored_messages.load(people, v).local_times[0]) for v in (wrong.version, people.version)]
    assert times == ["2024-03-04T23:00:00", "2024-03-05T08:00:00"]

    services.request_purge(user=manager, portfolio=people)
    settle()
    assert b"bo@example.com" not in everything_stored(settings)


@pytest.fixture
def pages(client_for, auditor, people):
    return Pages(client_for(auditor), people, "mail")


def test_a_mailbox_that_waits_in_its_preview_holds_no_subject_and_its_end_is_announced(pages, settings):
    finished = []

    def hear(upload, **_):
        finished.append(upload.state)

    import_finished.connect(hear)
    assert "New to this portfolio</dt><dd>1" in pages.upload(MBOX, "ann.mbox", zone="UTC")
    assert b"Xyzzy" not in everything_stored(settings)
    assert "1 new message" in pages.press("confirm")
    assert (finished, len(stored_files(settings))) == (["applied"], 1)


def test_columns_can_be_chosen_and_dates_answered_but_no_subject_is_on_offer(pages, people, settings):
    row = "ann@example.com,Xyzzy for bo@example.com,bo@example.com,03/04/2024 09:00"
    text = f"Originator,Topic,Reached,When\n{row}\n"
    assert "no column headed" in pages.upload(text, zone="UTC")
    assert people.imports.get().preview["names"] == ["Originator", "Reached", "When"]
    with default_storage.open(people.imports.get().scratch) as file:
        assert "Xyzzy" not in pd.read_parquet(file).to_string()
    chosen = {"column-sender": "Originator", "column-to": "Reached", "column-time": "When"}
    assert "answer-date_order" in pages.press("confirm", **chosen)
    assert "3 Apr 2024" in pages.press("confirm", **{"answer-date_order": "dmy"})
    assert "1 new message" in pages.press("confirm")


def test_a_purge_takes_the_mail_that_waits_too(pages, people, manager, send, settle, settings):
    send(MBOX)
    pages.upload(MBOX.replace("1@", "2@"), zone="UTC")
    services.request_purge(user=manager, portfolio=people)
    settle()
    assert [upload.state for upload in people.imports.all()] == ["purged"]
    assert b"bo@example.com" not in everything_stored(settings)
    assert default_storage.listdir("scratch")[1] == []


@pytest.mark.parametrize("kind", ["mail", "figures"])
def test_an_outlook_file_is_told_what_to_export_and_is_not_kept(pages, settings, kind):
    pages.kind = kind
    assert "Export the mail as an mbox" in pages.upload(b"!BDN" + bytes(600), "ann.pst", zone="UTC")
    assert stored_files(settings) == []

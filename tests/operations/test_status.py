from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.utils import timezone

from finaudit.jobs.models import Job, Worker
from finaudit.operations import hosts
from finaudit.operations.models import Installation
from finaudit.portfolios.imports.uploads import upload_file
from finaudit.portfolios.models import Role

SECRET = "Hushhush"


def alive(*queues, seconds_ago=0):
    for queue in queues:
        seen_at = timezone.now() - timedelta(seconds=seconds_ago)
        Worker(name=f"host-{queue}:1", queue=queue, seen_at=seen_at).save()


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


def test_probes_answer_by_ip_address_without_a_session_or_tls(db, client, settings):
    settings.SECURE_SSL_REDIRECT = True

    def answers():
        probes = ("live", "ready", "workers")
        return [client.get(f"/health/{name}", headers={"host": "192.0.2.1"}).status_code for name in probes]

    hosts.note()
    alive("short", "long")
    assert answers() == [200, 200, 503]
    alive("")
    assert answers() == [200, 200, 200]
    default_storage.delete(Installation.objects.get().marker.name)
    assert client.get("/health/ready").json() == {"ok": False, "database": True, "files": False}
    with connection.execute_wrapper(raising(OperationalError())):
        assert answers() == [200, 503, 503]


def test_pages_say_when_no_worker_is_alive(administrator, auditor, client_for):
    def warned():
        pages = client_for(administrator).get("/status/"), client_for(auditor).get("/")
        return ["No worker is alive" in page.text for page in pages]

    alive("short")
    alive("long", seconds_ago=60)
    assert warned() == [True, True]
    alive("long")
    assert warned() == [False, False]


def test_the_status_names_nothing_of_a_portfolio(administrator, portfolio, client_for):
    failed = {"state": "failed", "finished_at": timezone.now(), "error": SECRET}
    Job.objects.create(kind="risk.train", label=SECRET, portfolio=portfolio, **failed)
    page = client_for(administrator).get("/status/").text
    assert ("<td>Training</td>" in page, SECRET in page, portfolio.name in page) == (True, False, False)


def test_the_disk_is_shown_by_kind_and_portfolio_and_only_members_see_a_name(
    administrator, portfolio, auditor, client_for, run_jobs
):
    upload = upload_file(
        user=auditor, portfolio=portfolio, file=ContentFile(b"x" * 3 * 2**20, SECRET), preview=False
    )
    client = client_for(administrator)
    assert "not been measured" in client.get("/status/").text
    client.post("/status/measure/")
    [job] = run_jobs()
    kind, in_database, in_files = max(job.result["kinds"], key=lambda row: row[2])
    assert (kind, in_database > 0, in_files) == ("Imported files and batches", True, upload.size)
    [(number, size)] = job.result["portfolios"]
    assert (number, size > upload.size) == (portfolio.pk, True)

    page = client.get("/status/").text
    assert (f"Portfolio {number}<" in page, portfolio.name in page, SECRET in page) == (True, False, False)
    portfolio.memberships.create(user=administrator, role=Role.VIEWER)
    assert portfolio.name in client.get("/status/").text


def test_workers_that_nothing_can_wake_raise_the_alert(db, client, monkeypatch, caplog):
    alive("short", "long", "")
    monkeypatch.setattr("kombu.Connection.connect", raising(ConnectionRefusedError()))
    answer = client.get("/health/workers")
    assert answer.status_code == 503
    assert answer.json() == {"ok": False, "workers": True, "scheduler": True, "broker": False}
    assert caplog.messages == ["No answer from: broker."]

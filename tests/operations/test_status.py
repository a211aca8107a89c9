import errno
import json
import logging
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.utils import timezone

from finaudit.jobs.models import Job, Worker
from finaudit.operations import hosts
from finaudit.operations.logs import JsonFormatter
from finaudit.operations.models import Installation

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


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (OSError(errno.ENOSPC, SECRET), 503, "The disk is full."),
        (OperationalError(SECRET), 503, "The database is unavailable."),
        (ValueError(SECRET), 500, ""),
    ],
)
def test_a_failed_request_is_logged_without_its_address_or_values(
    auditor, client_for, monkeypatch, caplog, error, status, words
):
    client = client_for(auditor)
    client.raise_request_exception = False
    monkeypatch.setattr("finaudit.accounts.models.Policy.requires_totp", raising(error))
    page = client.get(f"/accounts/link/{SECRET}/?q={SECRET}", headers={"authorization": f"Bearer {SECRET}"})
    assert (page.status_code, words in page.text) == (status, True)

    assert SECRET in caplog.text
    lines = [JsonFormatter().format(record) for record in caplog.records]
    assert SECRET not in "".join(lines)
    fault, request = map(json.loads, lines)
    assert fault["errors"][0]["type"] == type(error).__name__
    assert fault["errors"][0]["stack"][-1].endswith(" fail")
    assert [request[name] for name in ("view", "status", "user")] == ["accounts:link", status, auditor.pk]


def test_a_library_cannot_log_a_value(caplog):
    logging.getLogger("library").warning("Cannot reach %s.", SECRET)
    logging.getLogger("library").warning(f"Cannot reach {SECRET}.")
    messages = [json.loads(JsonFormatter().format(record))["message"] for record in caplog.records]
    assert messages == ["Cannot reach %s.", ""]


def test_uncaught_errors_and_warnings_are_logged_without_their_text(installation):
    done = installation.python(
        "-c",
        "from finaudit.serving.startup import set_up_django; set_up_django(); import threading, warnings;"
        f"warnings.warn('{SECRET}'); thread = threading.Thread(target=float, args=['{SECRET}']);"
        "thread.start(); thread.join(); import logging;"
        f"type('Gone', (), {{'__del__': lambda self: int('{SECRET}')}})();"
        f"logging.getLogger('finaudit.test').error('Not a number: %d', '{SECRET}'); int('{SECRET}')",
    )
    levels = [json.loads(line)["level"] for line in done.stderr.splitlines()]
    assert levels == ["warning", "error", "warning", "critical"]
    assert SECRET not in done.stderr


def test_a_file_that_cannot_be_finished_leaves_no_part(db, settings):
    class Failing(ContentFile):
        def chunks(self):
            yield b"half"
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        default_storage.save("evidence/one", Failing(b""))
    assert list((settings.MEDIA_ROOT / "evidence").iterdir()) == []

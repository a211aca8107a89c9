import errno
import json
import logging

import pytest
from django.db import OperationalError

from finaudit.operations.logs import JsonFormatter
from tests.api.calling import Caller
from tests.operations.test_status import SECRET, raising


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


def test_an_api_call_in_an_outage_answers_503_and_is_logged_with_its_user(auditor, monkeypatch, caplog):
    monkeypatch.setattr("finaudit.api.scope.find", raising(OSError(errno.ENOSPC, SECRET)))
    answer = Caller(auditor).send("get", "portfolios/1/")
    assert (answer.status_code, answer["Retry-After"]) == (503, "10")
    assert answer.json()["detail"] == "The disk is full. Try again soon."
    assert [record.user for record in caplog.records if record.name == "finaudit.requests"] == [auditor.pk]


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

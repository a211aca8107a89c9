"""Password links, sent over SMTP."""

import json
import re

import pytest

from finaudit.jobs.models import Job
from finaudit.jobs.runner import claim, run
from finaudit.operations.logs import JsonFormatter
from tests.support.mail import MAIL_PASSWORD, MAIL_USER, mail_server, write_certificate


@pytest.fixture
def received(settings, tmp_path, monkeypatch):
    write_certificate(certificate := tmp_path / "certificate.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = MAIL_USER, MAIL_PASSWORD
    with mail_server(certificate) as (port, received):
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
        yield received


@pytest.fixture
def ask_for_link(transactional_db, client, auditor):
    def ask():
        client.post("/accounts/password/reset/", {"email": auditor.email})
        run(claim())
        return Job.objects.get().state

    return ask


def test_a_link_arrives_over_starttls_with_a_password(received, ask_for_link, client):
    assert ask_for_link() == "succeeded"
    [mail] = received
    assert mail["To"] == "auditor@example.com"
    assert client.get(re.search(r"http\S+", mail.get_content())[0]).status_code == 200


@pytest.mark.parametrize("code", ["SMTP 535", "CERTIFICATE_VERIFY_FAILED"])
def test_a_refusal_is_logged_by_its_code(received, ask_for_link, settings, monkeypatch, caplog, code):
    if code == "SMTP 535":
        settings.EMAIL_HOST_PASSWORD = "wrong"
    else:
        monkeypatch.delenv("SSL_CERT_FILE")
    assert (ask_for_link(), received) == ("failed", [])
    [line] = [JsonFormatter().format(record) for record in caplog.records if record.exc_info]
    assert json.loads(line)["errors"][0]["code"] == code

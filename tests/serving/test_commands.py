import signal
import socket
import sqlite3
import stat
from contextlib import closing

import psutil
import pytest
from playwright.sync_api import expect

from finaudit.cli import main
from tests.support import PASSWORD
from tests.support.browser import sign_in
from tests.support.servers import wait_until


def choose_password(page, link, **fields):
    page.goto(link)
    for name, value in (fields | {"password": PASSWORD, "password_again": PASSWORD}).items():
        page.fill(f"[name={name}]", value)
    page.get_by_role("button", name="Save and sign in").click()
    expect(page.locator(".account")).to_have_text(fields["name"])


def test_a_first_start_leads_from_the_printed_link_to_a_team(installation, new_page):
    up = installation.up()
    assert stat.S_IMODE(installation.home.stat().st_mode) == 0o700
    assert {c.laddr.ip for c in up.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}

    page = new_page(installation.url)
    choose_password(page, installation.printed(r"(http\S+/link/\S+)"), name="Ann", email="ann@example.com")
    assert "URLconf" not in page.goto("/no-such-page/").text()
    page.goto("/users/")
    page.fill("#id_email", "bo@example.com")
    page.get_by_role("button", name="Make the invitation link").click()
    choose_password(new_page(installation.url), page.locator("#link").inner_text(), name="Bo")

    up.send_signal(signal.SIGINT)
    assert up.wait() == 0
    assert "Traceback" not in installation.output
    assert "/accounts/link/" in installation.run("recover", "ann@example.com").stdout
    assert "real installation" in installation.run("demo", "--port", "0").stderr

    with closing(sqlite3.connect(installation.home / "finaudit.sqlite3")) as database:
        database.executescript("DROP TRIGGER trail_no_delete; DELETE FROM trail_event WHERE number = 2")
    verdict = installation.run("verify")
    assert (verdict.returncode, verdict.stdout.splitlines()[0]) == (1, "Event 2 is missing from the trail.")


@pytest.mark.slow
def test_an_interrupted_demo_finishes_at_the_next_start_and_its_workers_do_not_outlive_it(
    installation, new_page
):
    demo = installation.up("demo")
    first_password, workers = installation.printed(r"Auditor: .* password: (\S+)"), demo.children()
    assert len(workers) == 2
    demo.kill()

    def gone(worker):
        return not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE

    wait_until(lambda: all(map(gone, workers)), "the orphaned workers to stop")

    installation.up("demo")
    password = installation.printed(r"Auditor: .* password: (\S+)")
    assert password != first_password
    assert "Generating" not in installation.output
    page = new_page(installation.url)
    sign_in(page, "auditor@example.com", password)
    expect(page.locator("#demo-to-come")).to_be_visible()
    wait_until(lambda: "Still to come" not in page.request.get("/").text(), "the rest", seconds=600)
    assert installation.shell("print(Portfolio.objects.count(), *Job.objects.filter(state='failed'))") == "4"
    page.goto("/portfolios/1/trail/")
    expect(page.get_by_text("Generated data").first).to_be_visible()


def test_a_port_in_use_gets_one_sentence(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["up", "--port", str(port)]) == 2
    assert capsys.readouterr().err == f"Port {port} is already in use: choose another with --port.\n"


@pytest.mark.parametrize(
    ("setting", "sentence"),
    [
        ({}, "is empty. Give this command the FINAUDIT_HOME and DATABASE_URL"),
        ({"DATABASE_URL": "postgresql://127.0.0.1"}, "must end with the name of the database"),
        ({"REDIS_URL": "redis://:pass#word@127.0.0.1/0"}, "REDIS_URL must look like"),
        ({"DATABASE_URL": "mysql://127.0.0.1/audit"}, "DATABASE_URL must begin with"),
        ({"DATABASE_URL": "postgresql://127.0.0.1:port/audit"}, "DATABASE_URL cannot be read"),
        ({"FINAUDIT_URL": "https://example.com/audit"}, "a host and no path"),
        ({"FINAUDIT_IDLE_MINUTES": "long"}, "must be a whole number"),
        ({"FINAUDIT_TIME_ZONE": "Middle/Earth"}, "FINAUDIT_TIME_ZONE"),
        ({"FINAUDIT_HOME": f"{__file__}/home"}, "Cannot use"),
    ],
)
def test_a_wrong_setting_gets_one_sentence(installation, setting, sentence):
    installation.env |= setting
    done = installation.run("verify")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert sentence in done.stderr


def test_the_web_process_starts_without_the_machine_learning_stack(installation):
    loaded = installation.shell(
        "import sys, finaudit.urls, finaudit.wsgi;"
        "print({'numpy', 'pandas', 'sklearn', 'xgboost', 'typst'} & set(sys.modules))"
    )
    assert loaded == "set()"


def test_behind_https_the_deployment_check_is_clean(installation):
    installation.env["FINAUDIT_URL"] = "https://audit.example.com"
    check = "from django.core.management import call_command; call_command('check', deploy=True)"
    ask = "Client().get('/health', secure=True, HTTP_HOST='localhost')['Strict-Transport-Security']"
    said = installation.shell(f"{check}; from django.test import Client; print({ask})")
    assert "no issues" in said
    assert said.splitlines()[-1] == "max-age=31536000"  # and no claim on subdomains or preloading

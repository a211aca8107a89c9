import time
from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.jobs.workers import report_alive


@pytest.fixture
def export(declare, portfolio, auditor):
    kind = declare(lambda attempt: attempt.attach("Müller ranking.csv", BytesIO(b"a,b\n")))
    return enqueue(kind, user=auditor, portfolio=portfolio, private=True)


def test_a_private_file_is_for_its_author_while_a_member(export, run_jobs, client_for, auditor, manager):
    run_jobs()
    url = f"/jobs/{export.pk}/download/"
    response = client_for(auditor).get(url)
    assert response.getvalue() == b"a,b\n"
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''M%C3%BCller_ranking.csv"
    assert client_for(manager).get(url).status_code == 404
    auditor.memberships.all().delete()
    assert client_for(auditor).get(url).status_code == 404


def test_files_are_removed_after_a_week(export, run_jobs, client_for, auditor, settings):
    run_jobs()
    Job.objects.update(finished_at=timezone.now() - timedelta(days=8))
    enqueue("jobs.tidy")
    run_jobs()
    assert not list(settings.MEDIA_ROOT.rglob("*.csv"))
    assert client_for(auditor).get(f"/jobs/{export.pk}/download/").status_code == 404


def test_a_waiting_job_says_when_no_worker_is_alive(export, client_for, auditor):
    client, url = client_for(auditor), f"/jobs/{export.pk}/progress/"
    assert "No worker is running" in client.get(url).text
    report_alive("short")
    assert "No worker is running" not in client.get(url).text


def test_cancelling_never_leads_to_another_site(export, client_for, auditor):
    response = client_for(auditor).post(f"/jobs/{export.pk}/cancel/", {"next": "//example.com/"})
    assert response.url == f"/jobs/{export.pk}/"


def test_the_page_loads_its_result_once_when_the_job_ends_however_slowly(page_for, export, auditor, run_jobs):
    page, loads = page_for(auditor), []
    page.goto(f"/jobs/{export.pk}/")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()

    def answer_late(route):
        loads.append(route)
        time.sleep(1.3)  # longer than the gap between two polls
        route.continue_()

    page.route(f"**/jobs/{export.pk}/", answer_late)
    run_jobs()
    expect(page.get_by_role("link", name="Download")).to_be_visible(timeout=10_000)
    assert len(loads) == 1

    # A job that ends while the user is on their way elsewhere does not bring them back.
    page.evaluate("location.assign('/'); document.dispatchEvent(new Event('job:ended'))")
    page.wait_for_url(lambda url: "/jobs/" not in url, timeout=10_000)
    assert len(loads) == 1

import csv
from io import BytesIO, StringIO

import pytest
from django.utils import timezone
from openpyxl import load_workbook

from finaudit.accounts.services import rename
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.trail.models import Event
from finaudit.trail.services import record
from tests.cases.steps import configure


@pytest.fixture
def url(portfolio, auditor, manager):
    record(
        user=auditor, portfolio=portfolio, action="note.added", summary="=Noted <b>", after={"on": "Žilina"}
    )
    within = {"portfolio": portfolio, "engagement_id": portfolio.engagements.get().pk}
    record(user=manager, action="case.opened", summary="Opened Acme", **within)
    record(user=manager, action="user.invited", summary="Invited Ann")
    return f"/portfolios/{portfolio.pk}/trail/"


def shown(response):
    return {event.summary for event in response.context["page"]} & {
        "=Noted <b>",
        "Opened Acme",
        "Invited Ann",
    }


def test_filters_narrow_the_list(url, client_for, viewer, manager):
    client, today = client_for(viewer), timezone.localdate()
    assert shown(client.get(url, {"since": today, "until": today})) == {"=Noted <b>", "Opened Acme"}
    assert shown(client.get(url, {"user": manager.pk})) == {"Opened Acme"}
    assert shown(client.get(url, {"action": "note.added"})) == {"=Noted <b>"}
    assert shown(client.get(url, {"q": "Žilina"})) == {"=Noted <b>"}
    assert shown(client.get(url, {"until": "2020-01-01"})) == set()
    assert "<b>" not in client.get(url).text


@pytest.mark.parametrize("query", [{"since": "soon"}, {"until": "9999-12-31"}, {"user": "9" * 30}])
def test_an_impossible_filter_is_refused(url, client_for, viewer, query):
    assert client_for(viewer).get(url, query).status_code == 400


def test_an_administrator_sees_only_what_belongs_to_no_portfolio(url, client_for, administrator):
    assert shown(client_for(administrator).get("/users/trail/")) == {"Invited Ann"}
    assert not Event.objects.visible_to(administrator).exclude(portfolio=None).exists()


def test_a_closed_engagement_leaves_no_trace_outside_its_team(url, client_for, viewer, manager, portfolio):
    configure(portfolio.engagements.get(), manager, team_only=True)
    for page in (url, f"{url}export/"):
        assert b"case.opened" in client_for(manager).get(page).getvalue()
        assert b"case.opened" not in client_for(viewer).get(page).getvalue()


def test_what_belongs_to_no_known_engagement_is_hidden_from_everyone(portfolio, manager):
    within = {"user": manager, "portfolio": portfolio, "engagement_id": 777}
    assert not Event.objects.visible_to(manager).contains(record(action="case.opened", **within))
    assert not Job.objects.visible_to(manager).contains(enqueue("jobs.tidy", **within))


def test_an_event_keeps_the_name_under_which_it_was_done(url, client_for, viewer, auditor):
    rename(user=auditor, name="Somebody else")
    assert "Somebody else" not in client_for(viewer).get(url).text.partition("<tbody>")[2]


def test_an_export_matches_the_filters_and_is_itself_an_event(url, client_for, viewer):
    response = client_for(viewer).get(f"{url}export/", {"action": "note.added", "format": "csv"})
    [row] = csv.DictReader(StringIO(response.getvalue().decode("utf-8-sig")))
    assert (row["Who"], row["Summary"]) == ("Auditor <auditor@example.com>", "'=Noted <b>")
    assert Event.objects.get(action="trail.exported").user == viewer


def test_a_long_workbook_is_made_by_a_job(url, client_for, viewer, run_jobs, monkeypatch):
    monkeypatch.setattr("finaudit.jobs.exporting.DIRECT_XLSX_CELLS", 0)
    client = client_for(viewer)
    job_page = client.get(f"{url}export/", {"action": "case.opened", "format": "xlsx"}).url
    run_jobs()
    book = load_workbook(BytesIO(client.get(f"{job_page}download/").getvalue()))
    assert [cell.value for cell in book.active["E"]] == ["Summary", "Opened Acme"]

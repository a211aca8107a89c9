"""An auditor's work from start to end, with no page."""

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from finaudit.demo.journal import generate_journal
from finaudit.jobs.models import Job
from tests.api.calling import Caller
from tests.portfolios.loading import load_frame


@pytest.fixture
def case(api, portfolio, auditor):
    load_frame(portfolio, auditor, pd.DataFrame({"company": ["A", "B"], "year": 2025, "loans": [1, 2]}))
    Job.objects.all().delete()
    entity = portfolio.entities.get(key="A").pk
    return api.post(f"portfolios/{portfolio.pk}/cases/", {"entity": entity, "tags": ["cut-off"]}, 201)


def test_a_case_goes_from_opening_to_approval(api, case, manager, portfolio):
    path, reviewer = f"cases/{case['id']}/", Caller(manager)
    api.post(f"{path}notes/", {"text": "Asked for invoices"}, 201)
    evidence = api.post(f"{path}evidence/", {"file": SimpleUploadedFile("a.html", b"<b>")}, 201, form=True)
    download = api.send("get", f"evidence/{evidence['id']}/download/")
    assert (download.getvalue(), download["Content-Type"]) == (b"<b>", "application/octet-stream")
    api.post(f"{path}procedures/", {"text": "Vouch"}, 201)
    for step in api.all(f"{path}procedures/"):
        api.call("patch", f"procedures/{step['id']}/", {"version": 1, "status": "done", "result": "Agreed"})
    conclusion = {"version": 1, "conclusion": "cleared", "rationale": "All agreed"}
    api.call("patch", f"{path}conclusion/", conclusion)
    api.call("patch", f"{path}conclusion/", conclusion | {"rationale": "Stale"}, 409)
    api.post(f"{path}submit/")
    reviewer.post(f"{path}return/", {"submission": 1, "notes": ["Which month?"]})
    (note,) = api.all(f"{path}review-notes/")
    api.post(f"review-notes/{note['id']}/clear/", {"response": "March"})
    api.post(f"{path}submit/")
    reviewer.post(f"{path}approve/", {"submission": 1}, 409)
    reviewer.post(f"{path}approve/", {"submission": 2})
    (closed,) = api.all(f"portfolios/{portfolio.pk}/cases/", state="closed", updated_since=case["updated_at"])
    assert (closed["tags"], closed["approved_by"]) == (["cut-off"], manager.pk)
    assert b"cut-off" in api.send("get", f"portfolios/{portfolio.pk}/cases.csv").getvalue()


def test_a_body_cannot_name_what_lies_in_another_portfolio(api, case):
    other = api.post("portfolios/", {"name": "Other"}, 201)["id"]
    problem = api.post(f"portfolios/{other}/cases/", {"entity": case["entity"]}, 422)
    assert problem["errors"][0]["field"] == "entity"


def test_a_ledger_is_tested_marked_and_sampled(api, case, run_jobs):
    journal = generate_journal(60).astype(str)
    body = {"entity": case["entity"], "rows": journal.fillna("").to_dict("records")}
    ledger = api.post(f"engagements/{case['engagement']}/ledgers/", body, 201)
    path = f"ledgers/{ledger['id']}/"
    api.post(f"{path}tests/", status=202)
    run_jobs()
    assert api.get(path)["summary"]["totals"]["lines"] == len(journal)
    row = api.get(f"{path}entries/")["results"][0]["entry_row"]
    api.post(f"{path}marks/", {"entries": [{"entry_row": row}], "verdict": "exception", "note": "Late"}, 204)
    assert [entry["mark"]["note"] for entry in api.all(f"{path}entries/", mark="exception")] == ["Late"]
    api.post(f"{path}attach/", {"case": case["id"], "entry_rows": [row]}, 201)
    assert api.all(f"{path}findings/", page_size=5)[0]["verdicts"] == {"exception": 1}
    sales = {"account": "4*", "amount_from": "1", "date_to": "2026-12-31"}
    months = api.all(f"{path}totals/", group="month", page_size=2, **sales)
    assert sum(month["lines"] for month in months) == len(api.all(f"{path}lines/", page_size=3, **sales)) > 3
    rule = api.post(f"{path}rules/", {"name": "Sales", "query": sales}, 201)
    assert api.all(f"{path}rules/") == [rule]
    job = api.post(f"{path}samples/", {"name": "Debits", "plan": {"method": "random", "seed": 1}}, 202)
    run_jobs()
    sample = "samples/{sample}/".format(**api.get(f"jobs/{job['id']}/")["result"])
    items = [{"number": i["number"], "version": 0, "misstated": False} for i in api.all(f"{sample}items/")]
    api.post(f"{sample}items/", {"items": items}, 204)
    assert api.get(sample)["projection"]["errors"] == 0


def test_messages_are_counted_once(api, auditor, run_jobs):
    base = f"portfolios/{api.post('portfolios/', {'name': 'Staff', 'entity_kind': 'person'}, 201)['id']}/"
    message = {"from": "a@example.com", "to": ["b@example.com"], "time": "2025-01-06T09:00:00Z"}
    api.post(f"{base}messages/", {"rows": [message, message]}, 202)
    run_jobs()
    [batch] = api.all(f"{base}messages/")
    assert batch["added"] == 1
    api.post(f"message-imports/{batch['id']}/undo/", status=204)
    assert [batch["state"] for batch in api.all(f"{base}messages/")] == ["undone"]

import csv
import hashlib
import io
import json
import zipfile

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from finaudit.cases.models import Case
from finaudit.cases.services import engagements, evidence, exports, work
from finaudit.jobs.models import Job
from finaudit.portfolios.models import Entity, Role
from finaudit.trail.models import Event
from finaudit.trail.services import head
from tests.cases import steps

MARKUP = '#panic("x") *bold* $x$ <b> @ref // \\ ]'


def test_a_working_paper_holds_the_work_as_text_and_the_head_of_the_trail(new_case, auditor, manager):
    case = new_case("東京商事 Ωμέγα")
    file = evidence.attach_evidence(user=auditor, case=case, name="счёт.pdf", content=b"abc")
    draft = steps.text_of(
        exports.export_working_paper(user=auditor, case=steps.submit(case, auditor, rationale=MARKUP))
    )
    assert "DRAFT: IN REVIEW" in draft
    paper = steps.text_of(exports.export_working_paper(user=auditor, case=steps.approve(case, manager)))
    for words in ("Ωμέγα", "счёт.pdf", MARKUP, file.sha256, str(head()), "Reviewed and approved by Manager"):
        assert words in paper
    assert "DRAFT" not in paper
    assert "Self-review" not in paper
    assert Event.objects.last().action == "case.exported"


def test_a_long_report_cuts_its_lists_but_not_its_totals(new_case, engagement, auditor, monkeypatch):
    monkeypatch.setattr("finaudit.cases.exports.papers.MOST_LISTED", 1)
    for name, amount in (("Acme", 100), ("Bolt", -700), ("Crux", 20)):
        steps.prepare(new_case(name), auditor, amount=amount)
    report = steps.text_of(exports.export_report(user=auditor, engagement=engagement))
    assert report.count("These are the first 1 of 3.") == 2
    assert [words in report for words in ("820.00", "Bolt", "Crux")] == [True, True, False]


def test_the_case_search_ignores_letter_case_in_any_script(new_case, portfolio, auditor, client_for):
    wanted, _ = new_case("Müller AG"), new_case("Acme")
    page = (
        client_for(auditor).get(reverse("cases:list", args=[portfolio.pk]), {"q": "MÜLLER"}).context["page"]
    )
    assert list(page) == [wanted]


def test_a_self_reviewed_paper_says_so_for_ever(case, portfolio, auditor, manager):
    portfolio.memberships.filter(user=auditor).update(role=Role.VIEWER)
    engagements.set_self_review(user=manager, portfolio=portfolio, allowed=True)
    case = steps.approve(steps.submit(case, manager), manager)
    engagements.set_self_review(user=manager, portfolio=portfolio, allowed=False)
    assert "Self-review" in steps.text_of(exports.export_working_paper(user=manager, case=case))
    assert "Self-review" in steps.text_of(exports.export_report(user=manager, engagement=case.engagement))


def test_lists_match_the_filters_on_screen(new_case, portfolio, auditor, client_for, run_jobs, monkeypatch):
    for name, amount in [("=1+1", "-5.25"), ("Beta", "7")]:
        steps.prepare(new_case(name, tags=["Revenue"]), auditor, amount=amount)
    new_case("Untagged")
    client, url = client_for(auditor), reverse("cases:export", args=[portfolio.pk])
    query = {"tag": "revenue", "sort": "amount"}
    shown = client.get(reverse("cases:list", args=[portfolio.pk]), query).context["page"]
    assert [case.entity_name for case in shown] == ["=1+1", "Beta"]

    rows = csv.DictReader(
        io.StringIO(client.get(url, query | {"format": "csv"}).getvalue().decode("utf-8-sig"))
    )
    assert [(row["Entity"], row["Misstatement"]) for row in rows] == [("'=1+1", "-5.25"), ("Beta", "7.00")]

    monkeypatch.setattr("finaudit.jobs.exporting.DIRECT_XLSX_CELLS", 1)
    client.get(url, query | {"format": "xlsx"})
    (job,) = run_jobs()
    with job.result_file.open("rb") as file:
        sheet = openpyxl.load_workbook(file).active
    assert [(cell.value, cell.data_type) for cell in sheet["D"]][1:] == [("=1+1", "s"), ("Beta", "s")]
    assert job.private


def test_a_csv_of_more_than_a_thousand_cases_streams(portfolio, engagement, auditor, client_for):
    entities = Entity.objects.bulk_create(Entity(portfolio=portfolio, key=f"K{n}") for n in range(1_100))
    Case.objects.bulk_create(
        Case(engagement=engagement, entity=entity, number=n) for n, entity in enumerate(entities, 1)
    )
    url = reverse("cases:export", args=[portfolio.pk])
    response = client_for(auditor).get(url, {"format": "csv", "sort": "number"})
    assert Event.objects.last().after["cases"] == 1_100
    rows = csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig")))
    assert [row["Entity key"] for row in rows] == [entity.key for entity in entities]


@pytest.fixture
def archived(case, engagement, auditor, manager, client_for):
    evidence.attach_evidence(user=auditor, case=case, name="請求書: a?.txt", content=b"abc")
    steps.approve(steps.submit(case, auditor), manager)
    url = reverse("cases:archive", args=[engagement.pk])
    assert client_for(manager).post(url).status_code == 409
    engagements.seal_engagement(user=manager, engagement=engagement)
    client_for(manager).post(url)


def test_the_archive_can_be_checked_without_finaudit(archived, run_jobs):
    (job,) = run_jobs()
    with job.result_file.open("rb") as file, zipfile.ZipFile(file) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = files.pop("MANIFEST.sha256")
    listed = {line[66:]: line[:64] for line in manifest.decode().splitlines()}
    assert listed == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert Event.objects.last().after["manifest_sha256"] == hashlib.sha256(manifest).hexdigest()
    assert files["cases/0001 Acme Ltd/E1 請求書_ a_.txt"] == b"abc"
    assert "manager@example.com" in json.loads(files["cases/0001 Acme Ltd/case.json"])["approved_by"]
    assert "Engagement sealed by Manager" in steps.text_of(files["engagement-report.pdf"])
    event = json.loads(files["trail.jsonl"].splitlines()[-1])
    assert (
        hashlib.sha256(json.dumps(event["content"], separators=(",", ":")).encode()).hexdigest()
        == event["hash"]
    )


def test_altered_evidence_is_neither_archived_nor_served(archived, case, manager, run_jobs, client_for):
    file = case.evidence.get()
    with file.file.open("wb") as stored:
        stored.write(b"abd")
    (job,) = run_jobs()
    assert (job.state, "was altered" in job.error) == (Job.State.FAILED, True)
    assert client_for(manager).get(reverse("cases:evidence", args=[case.pk, file.pk])).status_code == 409


@pytest.mark.parametrize("view", ["list", "dashboard", "export", "mine", "review-queue", "notifications"])
def test_more_cases_take_no_more_queries(view, new_case, portfolio, auditor, manager, client_for):
    url = reverse(f"cases:{view}", args=[portfolio.pk] if view in ("list", "dashboard", "export") else [])
    client, counts = client_for(manager), []
    for names in ("A", "BC"):
        for name in names:
            case = new_case(name, assignee=manager, reviewer=manager, tags=["x"], due_date="2020-01-01")
            work.add_note(user=auditor, case=steps.submit(case, auditor), text="@manager")
        client.get(url)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert Case.objects.awaiting(manager).count() == 3

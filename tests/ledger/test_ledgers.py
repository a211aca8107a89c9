import csv
import html
import io
import re
from decimal import Decimal

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone

from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.cases.models import Case, Engagement
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.ledger.exports import archive_files
from finaudit.ledger.lines.answers import Found
from finaudit.ledger.lines.query import Query
from finaudit.ledger.listing import Filters, FlaggedEntries
from finaudit.ledger.models import Ledger, Run, Sample, Verdict
from finaudit.ledger.services import entries, ledgers, results, samples
from finaudit.ledger.verification import work_faults
from finaudit.readers.journal.fields import JournalMapping
from finaudit.storage import RecordsFile
from finaudit.trail.models import Event
from finaudit.trail.verification import faults
from tests.ledger.conftest import import_ledger, journal_file, untested


def row_of(ledger, reference):
    return next(line.row for line in Found(ledger.run) if line.reference == reference)


def mark(user, ledger, row, version=0, verdict=Verdict.EXCEPTION):
    entries.mark_entries(user=user, ledger=ledger, seen={row: version}, verdict=verdict, note="=No invoice")


def listed(ledger, **filters):
    return FlaggedEntries(ledger, Filters(**filters)).after(0, 1000)


def test_records_are_stored_exactly(entity, auditor, no_training):
    records = [{"entry": 1, "amount": amount, "memo": "a\0b"} for amount in (0.1, Decimal("0.20"), "-0.30")]
    ledger = import_ledger(auditor, entity, RecordsFile(records))
    assert [str(line.value) for line in Found(ledger.run)] == ["0.10", "0.20", "-0.30"]
    assert ledger.run.summary.controls[0].state == "agrees"


def test_the_same_file_again_adds_nothing(ledger, auditor, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        assert untested(auditor, ledger.engagement, ledger.entity, journal_file()) == ledger
    assert len(default_storage.listdir(f"imports/{ledger.entity.portfolio_id}")[1]) == 1


def test_a_new_run_takes_the_engagements_materiality_and_keeps_the_marks(ledger, auditor, run_jobs):
    mark(auditor, ledger, row_of(ledger, "C-101"))
    Engagement.objects.update(materiality=75_000)
    ledgers.run_tests(user=auditor, ledger=ledger, settings={"approval_limits": "5000"})
    run_jobs()
    ledger.refresh_from_db()
    assert ledger.run.summary.materiality == "75,000"
    assert [line.reference for line in listed(ledger, mark="exception")] == ["C-101"]
    assert (Run.objects.count(), len(default_storage.listdir("ledgers")[1])) == (1, 2)
    for columns, error in (({"entry": ""}, "must stay"), ({"date": "Date", "poster": ""}, "")):
        ledgers.run_tests(user=auditor, ledger=ledger, mapping=JournalMapping(columns))
        said = run_jobs()[0].error
        assert error in said if error else not said


def test_a_failed_run_names_the_cause_and_leaves_the_last_good_one(ledger, auditor, run_jobs):
    ledgers.run_tests(user=auditor, ledger=ledger, mapping=JournalMapping({"amount": "Party"}))
    assert "is not a number" in run_jobs()[0].error
    assert Ledger.objects.get().run == ledger.run


def test_filters_combine(ledger, auditor):
    assert {line.reference for line in listed(ledger, find="VENDOR 907")} == {f"C-10{n}" for n in "1234"}
    assert [line.reference for line in listed(ledger, test="duplicate")] == ["R-7731", "R-7731"]
    mark(auditor, ledger, row_of(ledger, "C-101"))
    assert len(listed(ledger, find="vendor 907", test="split", mark="none")) == 3


def test_the_search_finds_part_of_any_line_of_an_entry(ledger):
    first = listed(ledger)[0]
    for line in Found(ledger.run, Query(entry_row=str(first.entry_row))):
        assert first in listed(ledger, find=line.account[2:].upper())
    assert not listed(ledger, find="%") + listed(ledger, find='" OR ven*') + listed(ledger, find="907 vendor")
    assert listed(ledger, find="VÉNDOR 907") == listed(ledger, find="vendor 907", mark="none") != []


def test_the_search_keeps_to_its_ledger_and_follows_a_new_run(ledger, auditor, run_jobs):
    other = import_ledger(auditor, ledger.entity, ContentFile(b"Vendor,Amount\nVendor 907,5000\n", "b.csv"))
    ledgers.run_tests(user=auditor, ledger=ledger)
    run_jobs()
    ledger.refresh_from_db()
    assert [len(listed(each, find="vendor 907")) for each in (ledger, other)] == [4, 1]


def test_a_mark_made_while_the_tests_run_keeps_its_entry(ledger, auditor, run_jobs):
    ledgers.run_tests(user=auditor, ledger=ledger, mapping=JournalMapping({"entry": ""}))
    mark(auditor, ledger, row_of(ledger, "C-101"))
    assert "must stay" in run_jobs()[0].error
    assert Ledger.objects.get().run == ledger.run


def test_two_auditors_do_not_overwrite_each_others_mark(ledger, auditor, manager, viewer):
    row = row_of(ledger, "C-101")
    mark(auditor, ledger, row)
    with pytest.raises(Conflict):
        mark(manager, ledger, row)
    with pytest.raises(NotPermitted):
        mark(viewer, ledger, row, 1)
    with pytest.raises(UserError, match="No entry"):
        mark(auditor, ledger, row + 1)
    mark(manager, ledger, row, 1, Verdict.EXPLAINED)
    assert "exception: =No invoice" in Event.objects.latest("number").before_json


def test_a_case_gets_its_own_copy_of_the_entries(ledger, auditor):
    case = Case.objects.create(engagement=ledger.engagement, entity=ledger.entity, number=1)
    row = row_of(ledger, "C-101")
    mark(auditor, ledger, row)
    evidence = entries.attach_entries(user=auditor, ledger=ledger, entry_rows=[row], case=case)
    with evidence.file.open() as file:
        lines = list(csv.DictReader(io.StringIO(file.read().decode("utf-8-sig"))))
    assert [(line["Amount"], line["Note"]) for line in lines] == [
        ("4950.00", "'=No invoice"),
        ("-4950.00", "'=No invoice"),
    ]
    with pytest.raises(Conflict):
        ledgers.discard_ledger(user=auditor, ledger=ledger)


def test_discarding_removes_the_lines(ledger, auditor, run_jobs, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        ledgers.discard_ledger(user=auditor, ledger=ledger)
    run_jobs()
    assert (default_storage.exists(ledger.file.name), list(faults())) == (False, [])
    assert not default_storage.listdir("ledgers")[1]
    assert not Ledger.objects.visible_to(auditor).exists()


def test_the_seal_stops_every_change_and_the_archive_holds_the_work(ledger, auditor, manager, run_jobs):
    plan, engagement = Plan(SamplingMethod.RANDOM, 1), ledger.engagement
    samples.sample_lines(user=auditor, ledger=ledger, name="Before", plan=plan)
    run_jobs()
    ledgers.run_tests(user=auditor, ledger=ledger)
    samples.sample_lines(user=auditor, ledger=ledger, name="Under way", plan=plan)
    Engagement.objects.update(sealed_at=timezone.now(), sealed_by=manager)
    assert ["is sealed" in job.error for job in run_jobs()[:2]] == [True, True]
    assert Ledger.objects.get().run == ledger.run
    for change in (
        lambda: untested(auditor, engagement, ledger.entity, journal_file(20)),
        lambda: ledgers.draft_tests(user=auditor, ledger=ledger),
        lambda: ledgers.run_tests(user=auditor, ledger=ledger),
        lambda: ledgers.discard_ledger(user=auditor, ledger=ledger),
        lambda: mark(auditor, ledger, 2),
        lambda: samples.sample_entities(user=auditor, engagement=engagement, name="After", plan=plan),
        lambda: results.record_items(
            user=auditor, sample=Sample.objects.get(), showed={1: results.Showed(False, 0)}
        ),
    ):
        with pytest.raises(Conflict, match="is sealed"):
            change()
    files = {path.rsplit("/", 1)[1]: b"".join(chunks) for path, chunks in archive_files(engagement)}
    assert files["source-journal.csv"] == journal_file().read()
    assert b"R-7731" in files["flagged.csv"]
    assert files["working-paper.pdf"].startswith(b"%PDF")


def test_verify_notices_a_changed_file(ledger):
    assert not list(faults())
    with default_storage.open(ledger.file.name, "ab") as file:
        file.write(b"\n")
    assert list(faults()) == [
        f"The file of the {row} “journal.csv” no longer matches its SHA-256: {ledger.file}"
        for row in ("import", "ledger")
    ]


def test_the_seal_warns_of_unfinished_work_and_verify_notices_changes_after_it(
    ledger, auditor, manager, run_jobs, client_for
):
    for version, verdict in enumerate(Verdict):
        mark(auditor, ledger, 2, version, verdict)
    samples.sample_lines(user=auditor, ledger=ledger, name="Sales", plan=Plan(SamplingMethod.RANDOM, 1))
    run_jobs()
    sample = Sample.objects.get()
    results.record_items(user=auditor, sample=sample, showed={1: results.Showed(True, 0, Decimal("0.1"))})
    client, url = client_for(manager), reverse("cases:seal", args=[ledger.engagement_id])
    assert "Sales</a> has items that are not examined" in client.get(url).text
    client.post(url, {"understood": "on"})
    assert not list(work_faults())
    ledger.marks.update(verdict=Verdict.EXPLAINED)
    sample.items.filter(number=1).update(audited=11)
    assert list(work_faults()) == [
        "The marks of the ledger journal.csv were altered after its seal.",
        "The items of the sample Sales were altered after its seal.",
    ]


def test_a_case_that_is_opened_from_a_ledger_joins_its_engagement(ledger, auditor, client_for):
    ledger.engagement.portfolio.engagements.create(name="Later")
    client = client_for(auditor)
    page = client.get(reverse("ledger:entries", args=[ledger.pk])).text
    link = html.unescape(re.search(r'href="([^"]*)">Open a case to attach to', page)[1])
    assert f'<option value="{ledger.engagement_id}" selected>First engagement' in client.get(link).text


def test_the_lines_behind_a_bar_are_those_that_it_counts(ledger, viewer, client_for):
    first, first_two = ledger.run.summary.digits
    for digit in (first.table[8], first_two.table[39]):
        page = (
            client_for(viewer)
            .get(reverse("ledger:lines", args=[ledger.pk]), {"digits": digit.digits})
            .context["page"]
        )
        assert len(page) == digit.count > 0
        assert all(str(line.amount).startswith(str(digit.digits)) for line in page)


@pytest.mark.parametrize("direct_cells", [20_000, 2])
def test_the_export_matches_the_filter_at_once_or_as_a_job(
    ledger, viewer, client_for, run_jobs, monkeypatch, direct_cells
):
    monkeypatch.setattr("finaudit.jobs.exporting.DIRECT_XLSX_CELLS", direct_cells)
    response = client_for(viewer).get(
        reverse("ledger:entries", args=[ledger.pk]), {"test": "duplicate", "format": "xlsx"}
    )
    file = run_jobs()[0].result_file if response.status_code == 302 else io.BytesIO(response.getvalue())
    with file:
        assert pd.read_excel(file, engine="openpyxl")["Amount"].tolist() == [18342.17, -18342.17] * 2
    assert Event.objects.filter(action="ledger.exported").count() == 1


def test_a_mark_on_an_entry_that_no_test_hit_is_listed_and_exported_too(ledger, auditor, client_for):
    row = next(line.row for line in Found(ledger.run) if not line.rank)
    mark(auditor, ledger, row)
    page = client_for(auditor).get(reverse("ledger:entries", args=[ledger.pk]), {"mark": "exception"})
    assert f"Row {row}</a> =No invoice" in page.text
    export = client_for(auditor).get(page.request["PATH_INFO"], {"mark": "exception", "format": "csv"})
    assert pd.read_csv(io.BytesIO(export.getvalue()))["Row"].tolist() == [row, row + 1]


def test_the_upload_form_suggests_the_entities(client_for, auditor, entity):
    page = (
        client_for(auditor)
        .get(reverse("portfolios:imports", args=[entity.portfolio_id]), {"kind": "ledger"})
        .text
    )
    assert f'<option value="{entity.key}">' in page


def test_an_assumed_materiality_names_the_total_that_it_is_a_share_of(entity, auditor, no_training):
    ledger = import_ledger(
        auditor, entity, RecordsFile([{"amount": amount} for amount in (3000, 2000, -1000)])
    )
    assert "taken as 30: 0.5% of 6,000," in " ".join(ledger.run.summary.assumed)


@pytest.mark.parametrize("page", ["imports/?kind=ledger", "samples/new/"])
def test_with_every_engagement_sealed_the_way_on_is_shown(client_for, manager, entity, page):
    client, url = client_for(manager), f"/portfolios/{entity.portfolio_id}/{page}"
    assert "New engagement" not in client.get(url).text
    Engagement.objects.update(sealed_at=timezone.now(), sealed_by=manager)
    assert "New engagement" in client.get(url).text

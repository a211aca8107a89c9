import hashlib

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from finaudit.cases.services.opening import open_case
from finaudit.demo.companies import OUTCOME, generate_companies
from finaudit.demo.report_texts import generate_reports
from finaudit.jobs.models import Job
from finaudit.jobs.runner import run_pending
from finaudit.portfolios.data.entity_merging import change_key
from finaudit.portfolios.data.snapshots import load_snapshot
from finaudit.portfolios.data.tables import entity_table
from finaudit.portfolios.imports.kinds import kind_of
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.reports.models import Standing
from scoring.text.family import Reported
from tests.api.calling import Caller
from tests.portfolios.loading import run_imports
from tests.readers.reports.filed import fact, report, zipped
from tests.reports.importing import DOUBT, imported

pytestmark = pytest.mark.django_db
SALES = "Sales of tea and cocoa rose in the year under review. " * 12
FIGURES = (
    b"Company,Year end,Total assets,Total liabilities,Net income\nA,2023-06-30,9,5,1\nA,2024-06-30,9,6,1\n"
)


def filing(year, text, key="42", **options):
    facts = fact("us:Assets", 100), fact("us:Liabilities", 60), fact("us:NetIncomeLoss", 5, "year")
    return report(*facts, key=key, year=year, text=text, **options)


def tab(client, portfolio, key):
    return client.get(reverse("reports:entity", args=[portfolio.entities.get(key=key).pk])).text


def undo(user, upload):
    kind_of(upload).undo(user, upload)
    run_pending()
    upload.portfolio.refresh_from_db()


def test_inline_xbrl_gives_figures_text_a_quoted_reason_and_evidence(portfolio, auditor, client_for):
    latest, client = filing(2024, f"{SALES} &lt;b&gt; {DOUBT}"), client_for(auditor)
    files = {"a.htm": filing(2023, f"{SALES} The mill in Leeds was closed."), "b.htm": latest}
    upload = imported(auditor, portfolio, zipped(files), kind="figures", name="reports.zip")
    assert upload.summary == "Observations: 2 added. Reports: 2 added"
    entity, page = portfolio.entities.get(), tab(client, portfolio, "42")
    assert DOUBT in page and "The mill in Leeds was closed." in page and "<b>" not in page
    for address in (portfolio.get_absolute_url(), entity.get_absolute_url()):
        assert "The report discloses doubt about going concern" in client.get(address, follow=True).text

    case = open_case(user=auditor, engagement=portfolio.engagements.get(), entity=entity)
    chosen = portfolio.reports.get(document="b.htm")
    client.post(reverse("reports:attach", args=[entity.pk, chosen.pk]), {"case": case.pk})
    assert case.evidence.get().sha256 == hashlib.sha256(latest).hexdigest()

    assert imported(auditor, portfolio, latest).state == "unchanged"
    imported(auditor, portfolio, filing(2024, "Part III is added here.", form="10-K/A"))
    assert DOUBT in tab(client, portfolio, "42")
    assert not Job.objects.filter(state=Job.State.FAILED).exists()


def test_a_text_joins_the_named_year_and_undo_takes_it_away(portfolio, auditor, client_for):
    imported(auditor, portfolio, FIGURES, kind="figures")
    client, url = client_for(auditor), reverse("portfolios:imports", args=[portfolio.pk]) + "?kind=report"
    client.post(
        url, {"file": SimpleUploadedFile("r.txt", DOUBT.encode()), "entity_key": "a", "period": "2024"}
    )
    run_pending()
    upload = portfolio.imports.latest("pk")
    assert "To 30 Jun 2024" in client.get(upload.get_absolute_url()).text
    client.post(reverse("portfolios:import-confirm", args=[portfolio.pk, upload.pk]), {"seen": upload.job_id})
    run_pending()
    portfolio.refresh_from_db()
    assert DOUBT in tab(client, portfolio, "A") and portfolio.observation_count == 2

    other = imported(auditor, portfolio, SALES.encode(), entity_key="A", period="2024-06-29")
    assert DOUBT not in tab(client, portfolio, "A")
    undo(auditor, other)
    assert DOUBT in tab(client, portfolio, "A")
    undo(auditor, upload := portfolio.imports.get(pk=upload.pk))
    assert "No annual report yet" in tab(client, portfolio, "A")
    assert "discloses" not in client.get(portfolio.get_absolute_url(), follow=True).text
    assert (
        len(load_snapshot(portfolio.snapshots.get(version=upload.version)).dataset.family(Reported).corpus)
        == 1
    )


def test_the_api_takes_a_report_with_its_entity_and_period(portfolio, auditor):
    api, file = Caller(auditor), SimpleUploadedFile("r.htm", f"<html><p>{DOUBT}".encode())
    body = {"file": file, "entity": "007", "period": "2024-03-31"}
    draft = api.post(f"portfolios/{portfolio.pk}/imports/", body, 201, form=True)
    api.post(f"imports/{draft['id']}/confirm/", {}, 202)
    run_imports()
    assert [(each.key, str(each.period_end), each.text) for each in portfolio.reports.all()] == [
        ("007", "2024-03-31", DOUBT)
    ]


def test_a_report_follows_its_entity_through_another_spelling_and_a_new_key(
    portfolio, auditor, manager, client_for
):
    imported(auditor, portfolio, FIGURES.replace(b"A,", b"Acme Ltd,"), kind="figures")
    file, about = SimpleUploadedFile("r.txt", DOUBT.encode()), {"entity_key": "ACME", "period": "2024-06-30"}
    upload = upload_file(
        user=auditor, portfolio=portfolio, kind="report", file=file, about=about, preview=False
    )
    confirm_import(
        user=auditor, upload=upload, reviewed=None, choices={"answers": {"same_entities": ["ACME"]}}
    )
    run_imports()
    change_key(user=manager, entity=portfolio.entities.get(), key="B", reason="Its number in the register")
    assert DOUBT in tab(client_for(auditor), portfolio, "B")


def test_a_text_for_a_year_without_figures_adds_no_blank_observation(portfolio, auditor):
    imported(auditor, portfolio, FIGURES, kind="figures")
    imported(auditor, portfolio, DOUBT.encode(), entity_key="A", period="2025")
    assert (portfolio.observation_count, str(portfolio.reports.get().period_end)) == (2, "2025-06-30")
    assert "name its company and period" in imported(auditor, portfolio, SALES.encode()).error


def test_a_portfolio_may_begin_with_a_text_and_count_tone_by_its_own_lists(portfolio, auditor):
    def negative():
        dataset = entity_table(portfolio, [portfolio.entities.get(key="New").pk]).dataset
        return dataset.family(Reported).corpus.measures["negative_tone"][0]

    imported(auditor, portfolio, SALES.encode(), entity_key="New", period="2024")
    lists = imported(auditor, portfolio, b"Word,Tone\nTea,negative\nrose,positive\n", kind="tone")
    assert negative() == pytest.approx(1 / 11)
    undo(auditor, lists)
    portfolio.refresh_from_db()
    assert negative() == 0


def test_a_column_of_text_shows_who_reads_like_another_industry(portfolio, auditor, client_for):
    table = generate_companies(companies=60, years=1).table.drop(columns=OUTCOME)
    imported(auditor, portfolio, table.assign(Text=generate_reports(table)).to_csv(index=False).encode())
    odd = Standing.objects.exclude(reads_like="").get()
    assert odd.entity.key == "C0050" and "Text" not in [column.name for column in portfolio.schema.columns]
    page = client_for(auditor).get(reverse("reports:list", args=[portfolio.pk])).text
    assert f"Reads like {odd.reads_like}" in page
    assert pd.Series(Standing.objects.values_list("distance", flat=True)).max() == odd.distance


def test_the_api_gives_each_reports_measures_and_disclosures(portfolio, auditor):
    files = {"a.htm": filing(2023, SALES), "b.htm": filing(2024, f"{SALES} {DOUBT}")}
    upload = imported(
        auditor, portfolio, zipped(files | {"c.htm": filing(2024, SALES, key="7")}), name="r.zip"
    )
    api, address = Caller(auditor), f"portfolios/{portfolio.pk}/reports/"
    first, second = sorted(api.get(f"{address}?key=42")["results"], key=lambda each: each["period_end"])
    assert (first["measures"]["words"], first["measures"]["rewritten"]) == (11 * 12, None)
    assert second["measures"]["rewritten"] > 0
    assert [each["disclosures"]["going_concern_doubt"] for each in (first, second)] == [None, DOUBT]
    assert len(api.get(address)["results"]) == 3
    undo(auditor, upload)
    assert api.get(address)["results"] == []

import csv
import io
import re
from html import unescape

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from finaudit.cases.services.dismissals import dismiss_entities
from finaudit.cases.services.opening import open_case
from finaudit.portfolios.services import create_portfolio
from finaudit.risk.charts import waterfall
from finaudit.risk.explaining import ScoreBreakdown, Step
from finaudit.risk.models import Score
from finaudit.risk.scales import scale_of
from finaudit.risk.services import retrain
from finaudit.trail.models import Event
from tests.risk.companies import companies, ranked, run_ranking

HOSTILE = '=HYPERLINK("x") <img src=x onerror=alert(1)>'


@pytest.fixture
def table():
    table = companies()
    table.loc[table.Company == "C0001", "Name"] = HOSTILE
    return table


@pytest.fixture
def get(portfolio, auditor, viewer, client_for, table):
    ranked(portfolio, auditor, table)
    client = client_for(viewer)
    return lambda rest="": client.get(f"/portfolios/{portfolio.pk}/ranking/{rest}")


def walk(get, query):
    scores = []
    while query:
        page = get(query).context["page"]
        scores += page.rows
        query = page.next
    return scores


def test_paging_shows_every_row_once_in_each_order(get, table):
    by_risk = walk(get, "?period=all")
    assert len({score.pk for score in by_risk}) == len(by_risk) == len(table)
    assert [s.score for s in by_risk] == sorted((s.score for s in by_risk), reverse=True)
    names = [str(score.entity).casefold() for score in walk(get, "?sort=-entity")]
    assert names == sorted(names, reverse=True)


def test_filters_and_search(get, table):
    assert {score.band for score in walk(get, "?band=medium")} == {"medium"}
    assert len(walk(get, "?period=2023-12-31")) == (table.Year == 2023).sum()
    assert {score.entity.key for score in walk(get, "?q=hyperlink&period=all")} == {"C0001"}
    assert "No entity matches" in get("?q=%25").text
    assert [get(query).status_code for query in ("?band=purple", "?after=x", "?after=[1,2]")] == [400] * 3


def test_a_deep_page_makes_the_queries_of_the_first(get):
    counts = []
    for query in ("?period=all", "?period=all&after=[500]"):
        with CaptureQueriesContext(connection) as queries:
            get(query)
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_names_stay_text_on_pages_and_in_exports(get):
    assert "<img src=x" not in get("?period=all&q=C0001").text
    content = b"".join(get("export/?period=all&q=C0001&format=csv").streaming_content).decode("utf-8-sig")
    assert {row["Name"] for row in csv.DictReader(io.StringIO(content))} == {f"'{HOSTILE}"}
    book = openpyxl.load_workbook(io.BytesIO(get("export/?period=all&q=C0001&format=xlsx").getvalue()))
    assert (book.active["C2"].value, book.active["C2"].data_type) == (HOSTILE, "s")


def test_an_export_matches_the_filters_and_is_in_the_trail(get):
    shown = walk(get, "?band=high")
    content = b"".join(get("export/?band=high").streaming_content).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(content)))
    assert list(rows[0]) == [
        "Company",
        "Year",
        "Name",
        "rank",
        "score",
        "band",
        *(f"reason_{n}" for n in "123"),
        *("outcome", "change", "case", "old_figures"),
        *("distress", "misstatement", "pressure", "traces", "distress_reason", "misstatement_reason"),
    ]
    assert [(row["Company"], float(row["score"])) for row in rows] == [(s.entity.key, s.score) for s in shown]
    assert Event.objects.filter(action="ranking.exported").count() == 1


def test_the_export_has_the_outcome_change_and_case_that_the_page_has(get, portfolio, auditor, table):
    top, second = (score.entity for score in Score.objects.listed_in(portfolio)[:2])
    retrain(user=auditor, portfolio=portfolio)
    run_ranking(portfolio)
    open_case(user=auditor, engagement=portfolio.engagements.get(), entity=top)
    dismiss_entities(user=auditor, portfolio=portfolio, entities=[second], reason="Sold")
    for query, entity, state in (("period=all", top, "open"), ("case=dismissed", second, "dismissed")):
        content = b"".join(get(f"export/?{query}").streaming_content).decode("utf-8-sig")
        rows = list(csv.DictReader(io.StringIO(content)))
        assert [(int(row["rank"]), row["outcome"], float(row["change"]), row["case"]) for row in rows] == [
            (score.rank, score.outcome, score.change, score.case) for score in walk(get, f"?{query}")
        ]
        assert {(row["Company"], row["case"]) for row in rows if row["case"]} == {(entity.key, state)}
    headings = [heading.text for heading in get("?period=2023-12-31").context["headings"]]
    assert headings == [
        "Probability",
        "Band",
        "Distress",
        "Misstatement",
        "Change",
        "Outcome",
        "Why it is here",
        "Case",
    ]


def test_a_long_workbook_is_made_by_a_job(get, monkeypatch, run_jobs, table):
    monkeypatch.setattr("finaudit.jobs.exporting.DIRECT_XLSX_CELLS", 100)
    assert get("export/?period=all&format=xlsx").status_code == 302
    [job] = run_jobs()
    job.refresh_from_db()
    assert openpyxl.load_workbook(job.result_file).active.max_row == len(table) + 1


def test_the_printed_waterfall_adds_up_to_the_printed_score(get, portfolio, viewer, client_for):
    client = client_for(viewer)
    for score in Score.objects.listed_in(portfolio)[::12]:
        response = client.get(score.entity.get_absolute_url())
        *parts, total = (bar.text for bar in response.context["waterfall"])
        points = sum(float(part.replace("−", "-").rstrip("%")) for part in parts)
        assert points == pytest.approx(round(100 * score.score, len(parts[-1].partition(".")[2])))
        assert total == score.ranking.run.scale.text(score.score)


@pytest.mark.parametrize(
    ("meaning", "score", "text"), [("percentile", 0.9625, "96.2"), ("probability", 0.9997, ">99.9%")]
)
def test_the_waterfall_ends_on_the_score_as_every_page_writes_it(meaning, score, text):
    account = ScoreBreakdown(0.5, [Step("Debt", "", score - 0.5 + 1e-12)], [])
    assert waterfall(account, score, scale_of(meaning))[-1].text == text == scale_of(meaning).text(score)


def test_pages_say_that_a_score_is_no_finding(get, portfolio, viewer, client_for):
    top = Score.objects.listed_in(portfolio).first()
    for page in (get().text, client_for(viewer).get(top.entity.get_absolute_url()).text):
        assert "A score is a reason to look, not a finding." in page
        assert not re.search("fraudulent", page, re.IGNORECASE)


def test_home_lists_top_risks_to_members_only(get, portfolio, viewer, outsider, client_for):
    top = str(Score.objects.listed_in(portfolio).first().entity)
    assert top in unescape(client_for(viewer).get("/").text)
    assert portfolio.name not in client_for(outsider).get("/").text


def test_home_reads_the_top_risks_of_all_portfolios_and_counts_in_two_queries(
    get, portfolio, auditor, client_for, table
):
    other = create_portfolio(user=auditor, name="Other clients")
    ranked(other, auditor, table[table.Company > "C0010"])
    with CaptureQueriesContext(connection) as queries:
        cards = client_for(auditor).get("/").context["cards"]
    assert [top for *_, top in cards] == [list(Score.objects.listed_in(p)[:4]) for p in (portfolio, other)]
    assert sum('FROM "risk_score"' in query["sql"] for query in queries) == 2

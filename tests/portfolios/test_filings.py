from datetime import date
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from finaudit.portfolios.data.corrections import correct_value
from finaudit.portfolios.data.snapshots import load_snapshot, take_snapshot
from finaudit.portfolios.filings.stored import stored_history
from finaudit.portfolios.services import create_portfolio
from tests.api.calling import Caller
from tests.portfolios.loading import run_imports, values_of
from tests.portfolios.test_import_pages import Pages
from tests.readers.filings.filed import HALF_2024, YEAR_2023, YEAR_2024, data_set, filing, flows, sheet
from tests.readers.reports.filed import fact, report
from tests.reports.importing import imported

INCOME_2023 = ("1", "2023-12-31", "Net income")


@pytest.fixture
def pages(client_for, auditor, portfolio):
    return Pages(client_for(auditor), portfolio)


def load(pages, *filings):
    return pages.load(data_set(BytesIO(), *filings).getvalue(), "quarter.zip")


def revised(portfolio):
    return sorted(portfolio.revisions.published().values_list("item", "first", "revised", "large"))


def test_imports_in_any_order_give_the_same_figures_revisions_and_trailing_year(pages, portfolio, auditor):
    fragment = filing("2024-03-31", 3, {("2024-03-31", 3): {"NetIncomeLoss": 5}})
    load(pages, YEAR_2023, fragment, HALF_2024, YEAR_2024)
    other = Pages(pages.client, create_portfolio(user=auditor, name="Backwards"))
    for one in (YEAR_2024, fragment, HALF_2024, YEAR_2023):
        load(other, one)
    assert values_of(other.portfolio) == values_of(portfolio)
    assert other.portfolio.observation_count == portfolio.observation_count == 5
    assert values_of(portfolio)[INCOME_2023] == 90
    expected = [("net_income", 90, -10, True), ("revenue", 800, 790, False)]
    assert revised(other.portfolio) == revised(portfolio) == expected
    assert load_snapshot(take_snapshot(other.portfolio)).ratios["return_on_assets"][3] == 120 / 1200


def test_revisions_are_shown_and_go_with_their_import(pages, portfolio, auditor):
    load(pages, YEAR_2023)
    before = values_of(portfolio)
    assert "1 large revision to earlier figures of &quot;COMPANY 1" in load(pages, YEAR_2024)
    listed = reverse("portfolios:revisions", args=[portfolio.pk])
    for url in (listed, reverse("portfolios:entity-figures", args=[portfolio.entities.get().pk])):
        page = pages.client.get(url).text
        assert all(words in page for words in ("Year to 31 Dec 2023", "−100", "may be a reclassification"))
    found = Caller(auditor).get(f"portfolios/{portfolio.pk}/revisions/?large=true")["results"]
    assert [(each["item"], each["first"], each["revised"]) for each in found] == [("net_income", 90, -10)]
    pages.press("undo")
    assert (values_of(portfolio), revised(portfolio)) == (before, [])
    assert "No large revisions" in pages.client.get(listed).text
    load(pages, YEAR_2024)
    assert len(revised(portfolio)) == 2


def test_an_amendment_brings_only_revisions_and_an_earlier_filing_takes_their_place(pages, portfolio):
    statements = {("2023-12-31", 0): sheet(1000), ("2023-12-31", 12): flows(790, 40)}
    load(pages, YEAR_2024)
    load(pages, filing("2023-12-31", 12, statements, form="10-K/A", filed="2024-06-01"))
    assert revised(portfolio) == (amended := [("net_income", 40, -10, True)])
    load(pages, YEAR_2023)
    assert [row[1:3] for row in revised(portfolio)] == [(90, -10), (90, 40), (800, 790)]
    pages.press("undo")
    assert (revised(portfolio), values_of(portfolio)[INCOME_2023]) == (amended, 40)
    load(pages, filing("2023-12-31", 12, statements, form="10-K/A", filed="2025-06-01"))
    assert len(revised(portfolio)) == 2
    assert "nothing changed" in load(pages, YEAR_2024)


def test_a_spreadsheet_and_a_correction_replace_and_outlast_later_filings(pages, portfolio, auditor):
    load(pages, YEAR_2023)
    pages.load("cik,period,Net income\n1,2023-12-31,77\n")
    about = {
        "entity": portfolio.entities.get(),
        "period_end": date(2023, 12, 31),
        "reason": "Signed accounts",
    }
    correct_value(user=auditor, column="Revenue", value="801", seen="800", **about)
    load(pages, YEAR_2024)
    values = values_of(portfolio)
    assert (values[INCOME_2023], values["1", "2023-12-31", "Revenue"]) == (77, 801)


def test_a_comparative_does_not_replace_a_stored_figure_that_came_from_no_filing(pages, portfolio):
    pages.load("cik,period,Net income,Total assets\n1,2023-12-31,90,1000\n")
    load(pages, YEAR_2024)
    assert values_of(portfolio)[INCOME_2023] == 90


def test_a_year_takes_the_place_of_a_quarter_that_ends_with_it(pages, portfolio):
    statements = {("2023-12-31", 0): sheet(1000), ("2023-12-31", 3): flows(200, 20, GrossProfit=70)}
    load(pages, filing("2023-12-31", 3, statements, form="6-K", filed="2024-01-20"))
    load(pages, YEAR_2023)
    values = values_of(portfolio)
    assert values[INCOME_2023] == 90
    assert ("1", "2023-12-31", "Gross profit") not in values


def test_later_revised_becomes_the_outcome_of_every_company_and_stays_current(pages, portfolio):
    def year(number):
        ends = (f"{number}-12-31", f"{number - 1}-12-31")
        statements = {(end, 0): sheet(500) for end in ends} | {(end, 12): flows(300, 9) for end in ends}
        return filing(ends[0], 12, statements, cik=2)

    def outcomes():
        return {place[:2]: value for place, value in values_of(portfolio).items() if place[2] == "outcome"}

    load(pages, YEAR_2023, YEAR_2024)
    load(pages, year(2023))
    assert outcomes() == {}
    pages.client.post(reverse("portfolios:learn-from-revisions", args=[portfolio.pk]), follow=True)
    run_imports()
    pages.press("confirm")
    assert outcomes() == {("1", "2023-12-31"): 1}
    load(pages, year(2024))
    assert outcomes() == {("1", "2023-12-31"): 1, ("2", "2023-12-31"): 0}


def test_a_program_uploads_filings_and_chooses_the_outcome(portfolio, auditor):
    api, file = (
        Caller(auditor),
        SimpleUploadedFile("q.zip", data_set(BytesIO(), YEAR_2023, YEAR_2024).getvalue()),
    )
    draft = api.post(f"portfolios/{portfolio.pk}/imports/", {"file": file}, 201, form=True)["id"]
    api.post(f"imports/{draft}/confirm/", {"outcome": "Later revised"}, 202)
    run_imports()
    rows = [row["values"] for row in api.all(f"portfolios/{portfolio.pk}/observations/")]
    assert [(row["Net income"], row["Later revised"]) for row in rows] == [
        (50, None),
        (90, "yes"),
        (100, None),
    ]


def inline(income, form="10-K"):
    facts = (
        fact("us:Assets", 1000),
        fact("us:Revenues", 800, "year"),
        fact("us:NetIncomeLoss", income, "year"),
    )
    return report(*facts, key="1", year=2023, form=form)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("tagged", "outcome", "revisions"),
    [(inline(90), -1, []), (inline(40, "10-K/A"), 1, [("net_income", 90, 40, True)])],
    ids=["the same report", "its amendment"],
)
def test_inline_xbrl_takes_its_place_among_dated_filings(pages, portfolio, step, tagged, outcome, revisions):
    for data, name in [(tagged, "a.htm"), (data_set(BytesIO(), YEAR_2023).getvalue(), "q.zip")][::step]:
        pages.load(data, name)
    assert stored_history(portfolio, ["1"], "USD").periods["revised"].fillna(-1).iloc[-1] == outcome
    assert (values_of(portfolio)[INCOME_2023], revised(portfolio)) == (90, revisions)


def test_the_review_names_new_filers(pages):
    load(pages, YEAR_2023)
    assert "COMPANY 7 (7)" in load(pages, filing("2023-12-31", 12, {("2023-12-31", 0): sheet(5)}, cik=7))


def test_a_reports_year_ends_where_a_transition_period_moved_it(pages, portfolio, auditor):
    statements = {("2024-06-30", 0): sheet(1100), ("2024-06-30", 6): flows(400, 5)}
    load(pages, YEAR_2023, filing("2024-06-30", 6, statements, form="10-KT"))
    for year in ("2023", "2024", "2025"):
        text = f"Sales of tea and cocoa rose in {year}. ".encode() * 30
        upload = imported(auditor, portfolio, text, entity_key="1", period=year)
        assert upload.state == "applied", upload.error
    ends = portfolio.reports.order_by("pk").values_list("period_end", flat=True)
    assert [*map(str, ends)] == ["2023-12-31", "2024-06-30", "2025-06-30"]

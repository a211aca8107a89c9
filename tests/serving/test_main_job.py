"""From a file to an explained ranking, in Chromium under `finaudit up`."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from finaudit.demo.companies import generate_companies
from tests.serving.test_commands import choose_password


@pytest.fixture
def page(installation, new_page):
    """The first administrator's window, on a new portfolio."""
    installation.up()
    page = new_page(installation.url)
    choose_password(page, installation.printed(r"(http\S+/link/\S+)"), name="Ann", email="ann@example.com")
    page.goto("/")
    page.get_by_role("link", name="New portfolio").click()
    page.get_by_label("Name").fill("Going concern")
    page.get_by_role("button", name="Create the portfolio").click()
    return page


def import_file(page, path):
    page.locator("input[type=file]").set_input_files(path)
    page.get_by_role("button", name="Confirm and import").first.click()
    page.get_by_role("link", name="See the ranking").click(timeout=120_000)


def open_top_entity(page):
    top = page.locator("table.ranking tbody tr").first
    expect(top.locator(".reasons li:not(:has(.beside-high))")).to_have_count(3, timeout=180_000)
    reason, score = top.locator(".reasons li").first.inner_text(), top.locator("b").inner_text()
    top.locator(".entity a").click()
    expect(page.locator(".waterfall")).to_contain_text(reason)
    expect(page.locator(".waterfall tr").last).to_contain_text(score)


def test_generated_companies_go_from_upload_to_explanation_and_export(page, installation, tmp_path):
    generate_companies(200, 5).table.to_excel(tmp_path / "clients.xlsx", index=False, engine="xlsxwriter")
    import_file(page, tmp_path / "clients.xlsx")
    open_top_entity(page)
    page.locator(".chart[data-drawn]").wait_for()
    page.locator("textarea").fill("Ask for the <b>covenant</b> letter.")
    page.get_by_role("button", name="Add the note").click()
    expect(page.get_by_text("Ask for the <b>covenant</b> letter.")).to_be_visible()

    page.get_by_role("link", name="Going concern").click()
    with page.expect_navigation():
        page.get_by_label("Band", exact=True).select_option("high")
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert len(pd.read_csv(download.value.path())) == page.locator("table.ranking tbody tr").count()
    assert installation.run("verify").returncode == 0


@pytest.mark.slow
def test_real_companies_are_ranked_once_although_the_training_is_killed(shared_data, page, installation):
    import_file(page, shared_data / "tasks" / "us_bankruptcy.csv")
    page.wait_for_function("() => document.querySelector('progress')?.position > 0.05", timeout=120_000)
    page.goto("about:blank")
    installation.stop()
    outcome = (
        "job = Job.objects.get(kind='risk.train'); print(job.state, job.attempts, ModelRun.objects.count())"
    )
    assert installation.shell(outcome) == "running 1 0"

    installation.up()
    page.goto("/portfolios/1/ranking/")
    open_top_entity(page)
    assert installation.shell(outcome) == "succeeded 2 1"

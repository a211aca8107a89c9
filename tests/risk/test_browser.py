import pandas as pd
import pytest
from playwright.sync_api import expect

from finaudit.risk.models import Ranking
from scoring.catalogue import MODELS
from tests.portfolios.loading import load_frame
from tests.risk.companies import run_ranking
from tests.risk.loans import trained


def finish_jobs(page, portfolio):
    """The page stops polling meanwhile."""
    url = page.url
    page.goto("about:blank")
    run_ranking(portfolio)
    page.goto(url)


@pytest.mark.slow
def test_every_model_trains_from_the_form_on_real_companies(
    shared_data, page_for, portfolio, auditor, manager
):
    table = pd.read_csv(shared_data / "tasks" / "polish_bankruptcy.csv", dtype={"company": str})
    outcome = table.columns[-1]
    sample = table.dropna(subset=outcome).groupby(outcome).sample(100, random_state=0)
    load_frame(portfolio, auditor, sample[[*table.columns[:25], outcome]], outcome=outcome)
    active = trained(portfolio, manager, activate=True, folds=2)  # The form starts from its settings.
    page = page_for(auditor)
    for name, kind in MODELS.items():
        page.goto(f"/portfolios/{portfolio.pk}/model/train/")
        page.locator("[name=model]").select_option(name)
        expect(page.locator("#id_model_helptext")).to_contain_text(kind.help)
        page.get_by_role("button", name="Train").click()
        page.goto("about:blank")
        run_ranking(portfolio)
        run = portfolio.runs.latest("number")
        assert (run.occasion, run.settings["model"]) == ("request", name)
        assert run.summary["auc"]["value"] > 0.65
        assert page.request.get(f"{run.get_absolute_url()}drivers/").ok
    assert Ranking.objects.current_of(portfolio).run == active


def test_a_manager_moves_the_cut_off_saves_it_draws_a_boundary_and_compares(
    page_for, portfolio, ranking, manager
):
    trained(portfolio, manager, activate=True, folds=2)
    page = page_for(manager)
    page.goto(f"/portfolios/{portfolio.pk}/model/")
    page.get_by_role("link", name="Cut-off and bands").click()
    page.get_by_label("Cut-off").press("End")
    expect(page.locator("#confusion")).to_contain_text(
        "reviewing 100.0% of rows, and found 100% of known failures"
    )
    page.get_by_label("Cut-off").fill("30")
    expect(page.locator("#confusion")).not_to_contain_text("reviewing 100.0%")
    promised = int(page.locator("#confusion .spread b").inner_text())
    page.get_by_role("button", name="Begin the high band here").click()
    finish_jobs(page, portfolio)
    assert Ranking.objects.current_of(portfolio).counts["high"] == promised

    page.get_by_role("link", name="Inside the model").click()
    page.get_by_role("button", name="Draw").click()
    finish_jobs(page, portfolio)
    expect(page.locator("#boundary .chart[data-drawn]")).to_be_visible()

    page.get_by_role("link", name="Compare models").click()
    page.get_by_role("button", name="Compare all").click()
    finish_jobs(page, portfolio)
    expect(page.locator(".leaderboard tbody tr")).to_have_count(len(MODELS))
    expect(page.locator(".leaderboard")).to_contain_text("Within noise")

    page.goto(f"/portfolios/{portfolio.pk}/data/relations/")
    finish_jobs(page, portfolio)
    expect(page.locator(".chart[data-drawn]")).to_have_count(2)

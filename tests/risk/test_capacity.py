"""The figures that a manager acts on: the size of the high band, and what stands above the list."""

from collections import Counter
from itertools import product

from finaudit.cases.models import Dismissal
from finaudit.cases.services.dismissals import dismiss_entities, restore_entity
from finaudit.cases.services.opening import open_case
from finaudit.portfolios.data.corrections import set_exclusion
from finaudit.portfolios.services import update_portfolio
from finaudit.risk import services
from finaudit.risk.filters import RankingFilter
from finaudit.risk.models import Score
from finaudit.risk.totals import RankingOverview
from tests.risk.companies import companies, ranked, run_ranking
from tests.risk.loans import trained


def shown_bands(portfolio, user):
    return [score.band for score in RankingFilter.of(portfolio, user, {}).scores()]


def dismiss(portfolio, user, places):
    entities = [score.entity for score in Score.objects.listed_in(portfolio)[places]]
    return dismiss_entities(user=user, portfolio=portfolio, entities=entities, reason="Repaid")


def test_a_capacity_is_the_top_of_the_list_under_any_model_and_dismissals(
    portfolio, ranking, manager, client_for
):
    client, page = client_for(manager), f"/portfolios/{portfolio.pk}/model/runs/1/bands/"
    first, _ = dismiss(portfolio, manager, slice(2))
    assert "greater than or equal to 1" in client.post(page, {"capacity": 0}).text
    client.post(page, {"capacity": 13})
    for change in (
        lambda: None,
        lambda: dismiss(portfolio, manager, slice(4, 7)),
        lambda: restore_entity(user=manager, dismissal=first),
        lambda: trained(portfolio, manager, activate=True, model="lda"),
        lambda: trained(portfolio, manager, activate=True, use_outcomes=False),
    ):
        change()
        run_ranking(portfolio)
        assert shown_bands(portfolio, manager)[:14] == ["high"] * 13 + ["medium"]
        overview = RankingOverview.of(RankingFilter.of(portfolio, manager, {}))
        assert ("In testing, that share" in overview.outlook) == ("top" in overview.ranking.run.summary)
    assert "The high band is the top 13" in client.get(f"/portfolios/{portfolio.pk}/ranking/").text

    current = run_ranking(portfolio)
    dismiss(portfolio, manager, slice(90, 91))
    assert run_ranking(portfolio) == current
    services.save_bands(user=manager, run=current.run, high=None, medium=None)
    assert run_ranking(portfolio).capacity is None


def test_counts_are_those_of_the_rows_that_each_filter_shows(portfolio, manager, client_for, monkeypatch):
    ranked(portfolio, manager, companies(60, 3))
    dismiss(portfolio, manager, slice(0, 20, 3))
    for entity in (Dismissal.objects.first().entity, Score.objects.listed_in(portfolio)[1].entity):
        open_case(user=manager, engagement=portfolio.engagements.get(), entity=entity)
    for period, case, q in product(["", "all", "2024-12-31"], ["", "none", "any", "dismissed"], ["", "c001"]):
        query = {"period": period, "case": case, "q": q}
        rows = Counter(RankingFilter.of(portfolio, manager, query).scores().values_list("band", flat=True))
        overview = RankingOverview.of(RankingFilter.of(portfolio, manager, query | {"band": "low"}))
        assert +Counter({band: total.rows for band, total in overview.bands.items()}) == rows
        assert overview.shown.rows == rows["low"]

    client, bands = client_for(manager), shown_bands(portfolio, manager)
    dismissed = Score.objects.listed_in(portfolio).count() - len(bands)
    counts = f"{bands.count('high')} of {len(bands)} in the high band · {dismissed} more dismissed"
    assert counts in client.get("/").text
    monkeypatch.setattr("finaudit.portfolios.search.entities.FEW", 5)
    assert "Narrow the search" in client.get(f"/portfolios/{portfolio.pk}/ranking/?q=c00").text


def test_a_roll_back_keeps_its_concern_and_its_bands_when_the_data_changes(portfolio, manager):
    update_portfolio(user=manager, portfolio=portfolio, concern="distress")
    distress = ranked(portfolio, manager, companies(40, 2).drop(columns="Failed")).run
    services.save_bands(user=manager, run=distress, high=0.8, medium=0.6)
    run_ranking(portfolio)
    update_portfolio(user=manager, portfolio=portfolio, concern="misstatement")
    assert not run_ranking(portfolio).has_saved_bands

    services.activate(user=manager, run=distress)
    run_ranking(portfolio)
    set_exclusion(user=manager, entity=portfolio.entities.first(), excluded=True, reason="Sold")
    current = run_ranking(portfolio)
    assert current.run != distress
    assert (current.run.settings["concern"], portfolio.concern) == ("distress", "distress")
    assert current.cutoffs == {"high": 0.8, "medium": 0.6}


def test_figures_a_year_behind_are_marked_and_one_early_report_marks_nobody(portfolio, manager, client_for):
    table = companies(40, 3).drop(columns="Failed")
    last = table.Year.max()
    table = table[table.Company.isin(table.Company[table.Year == last])]
    behind, early = table.Company.unique()[:2]
    table = table[(table.Company != behind) | (table.Year < last)]
    table.loc[(table.Company == early) & (table.Year == last), "Year"] += 1
    ranked(portfolio, manager, table)
    [old] = [score for score in Score.objects.of(portfolio) if score.old_figures]
    assert old.entity.key == behind
    client, page = client_for(manager), f"/portfolios/{portfolio.pk}/ranking/"
    assert client.get(page).text.count("Old figures") == 1
    assert client.get(f"{page}export/?period=all").getvalue().count(b",True") == 1
    assert "a year or more behind" in client.get(old.entity.get_absolute_url()).text


def test_the_default_high_band_is_a_twentieth_of_the_list(portfolio, manager):
    table = companies(100, 4).drop(columns="Failed")
    counts = ranked(portfolio, manager, table).counts
    assert counts["high"] == round(0.05 * sum(counts[band] for band in ("high", "medium", "low")))

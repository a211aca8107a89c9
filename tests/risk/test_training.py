from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from finaudit.errors import UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import cancel
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, MappedColumn
from finaudit.risk import evidence, services, training
from finaudit.risk.explaining import explain
from finaudit.risk.models import Ranking, Score
from finaudit.risk.stored_scores import load_scores
from finaudit.trail.models import Event
from tests.portfolios.loading import import_frame
from tests.risk.companies import companies, load, ranked, run_ranking


def test_an_import_is_followed_by_a_ranking_of_latest_open_observations(portfolio, auditor):
    table = companies()
    ranking = ranked(portfolio, auditor, table)

    latest = table.sort_values("Year").groupby("Company").tail(1)
    listed = list(Score.objects.listed_in(portfolio).select_related("entity"))
    assert {s.entity.key for s in listed} == set(latest.Company[latest.Failed.isna()])
    assert [s.rank for s in listed] == list(range(1, len(listed) + 1))
    assert [s.score for s in listed] == sorted((s.score for s in listed), reverse=True)
    assert ranking.run.scale.meaning == "probability"
    assert ranking.scores.count() == len(table) == len(load_scores(ranking))
    assert all(s.reasons for s in listed if s.band == "high")
    assert {"run.finished", "ranking.published"} <= set(Event.objects.values_list("action", flat=True))


def test_every_entity_is_listed_when_all_outcomes_are_known(portfolio, auditor):
    table = companies().dropna(subset="Failed")
    assert ranked(portfolio, auditor, table).listed == table.Company.nunique()


def test_outcomes_of_one_class_get_the_ranking_without_outcomes(portfolio, auditor, client_for):
    ranking = ranked(portfolio, auditor, companies(60).assign(Failed=0))
    assert ranking.run.scale.meaning == "percentile"
    page = client_for(auditor).get(f"/portfolios/{portfolio.pk}/ranking/").text
    assert "Every known outcome is “no”" in page


@pytest.mark.parametrize("outcomes", [True, False])
def test_explanations_add_up_to_the_stored_score(portfolio, auditor, outcomes):
    table = companies()
    ranking = ranked(portfolio, auditor, table if outcomes else table.drop(columns="Failed"))
    for score in ranking.scores.order_by("position")[::40]:
        account = explain(ranking, score)
        assert account.base + sum(step.amount for step in account.steps) == pytest.approx(score.score)
        if account.since:
            moved = sum(step.amount for step in account.movements)
            assert account.previous_score + moved == pytest.approx(score.score)
        if score.band != "low":
            assert account.reasons == score.reasons


def test_new_rows_are_scored_by_the_active_run_without_retraining(portfolio, auditor):
    table = companies(years=5)
    first = ranked(portfolio, auditor, table[table.Year < 2025])
    before = {(s.entity_id, s.period_end): s.score for s in first.scores.all()}

    second = ranked(portfolio, auditor, table[table.Year == 2025])

    assert second.run == first.run
    assert second.cutoffs == first.cutoffs
    assert {
        key: s.score for s in second.scores.all() if (key := (s.entity_id, s.period_end)) in before
    } == before
    top = Score.objects.listed_in(portfolio).first()
    assert top.previous_score == before[top.entity_id, top.period_end.replace(year=2024)]


def test_changes_that_queue_up_give_one_training(portfolio, auditor):
    table = companies(years=5)
    for year in (2022, 2023, 2025):
        load(portfolio, auditor, table[table.Year <= year])
    run_ranking(portfolio)
    assert portfolio.runs.count() == 1


def test_the_schedule_retrains_only_a_portfolio_with_newer_data(portfolio, auditor):
    table = companies(years=5)
    ranked(portfolio, auditor, table[table.Year < 2025])
    for added, runs in [(None, 1), (table[table.Year == 2025], 2)]:
        if added is not None:
            ranked(portfolio, auditor, added)
        services.enqueue("risk.schedule")
        run_ranking(portfolio)
        assert portfolio.runs.count() == runs


def test_a_training_that_dies_before_publishing_leaves_the_last_ranking(
    portfolio, auditor, monkeypatch, run_jobs
):
    first = ranked(portfolio, auditor, companies())
    with monkeypatch.context() as patch:
        patch.setattr(training.services, "finish_run", Mock(side_effect=UserError("The disk is full.")))
        services.retrain(user=auditor, portfolio=portfolio)
        assert [job.state for job in run_jobs()] == [Job.State.FAILED]
    assert Ranking.objects.current_of(portfolio) == first
    assert portfolio.runs.visible_to(auditor).count() == 1

    services.retrain(user=auditor, portfolio=portfolio)
    second = run_ranking(portfolio)
    assert list(portfolio.runs.order_by("number").values_list("number", flat=True)) == [1, 2]
    assert np.array_equal(load_scores(first).score, load_scores(second).score)


def test_a_cancelled_training_says_so_and_can_be_started_again(portfolio, auditor, client_for):
    load(portfolio, auditor, companies(60))
    cancel(user=auditor, job=Job.objects.get(kind=services.TRAIN))
    client = client_for(auditor)
    page = client.get(f"/portfolios/{portfolio.pk}/ranking/").text
    assert "Training was cancelled" in page and "The data is in" in page
    client.post(f"/portfolios/{portfolio.pk}/ranking/retrain/")
    assert run_ranking(portfolio).listed


def test_frozen_evidence_holds_the_figures_that_were_scored(portfolio, auditor):
    table = companies()
    ranked(portfolio, auditor, table)
    top = Score.objects.listed_in(portfolio).first()
    frozen = evidence.freeze(top.entity)
    row = table[(table.Company == top.entity.key) & (table.Year == 2025)].iloc[0]
    assert {"label": "Total assets", "text": f"{row['Total assets']:,.15g}"} in frozen["figures"]
    assert (frozen["rank"], frozen["band"], frozen["reasons"]) == (1, "high", top.reasons)


def test_a_column_of_percentages_is_said_so_in_the_reasons(portfolio, auditor):
    frame = pd.DataFrame({"loan": list(map(str, range(40))), "rate": ["4%", "5%", "6%"] * 13 + ["20.3%"]})
    mapping = ColumnMapping((MappedColumn("loan", ColumnRole.KEY), MappedColumn("rate", ColumnRole.FIGURE)))
    import_frame(user=auditor, portfolio=portfolio, frame=frame, name="loans.csv", mapping=mapping)
    assert (
        run_ranking(portfolio).scores.earliest("position").reasons[0]["text"]
        == "rate is 20.3% (portfolio: 5%)"
    )

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.utils import timezone
from sklearn.metrics import roc_auc_score

from finaudit.cases.services.opening import open_case
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.jobs.services import enqueue
from finaudit.portfolios.data.columns import change_columns
from finaudit.portfolios.data.snapshots import take_snapshot
from finaudit.risk import services, stored_runs
from finaudit.risk.governance import pruning
from finaudit.risk.models import Backtest, ModelRun, Score
from finaudit.risk.stored_scores import load_scores
from finaudit.trail.verification import faults
from scoring.settings import Settings
from tests.risk.companies import run_ranking
from tests.risk.loans import loans, ranked_loans, trained


def standings(portfolio):
    return [run.standing for run in portfolio.runs.with_standing().order_by("number")]


def weekly(portfolio):
    enqueue("risk.schedule")
    return run_ranking(portfolio)


def test_a_finished_run_cannot_be_changed(ranking):
    with pytest.raises(IntegrityError, match="never changes"), transaction.atomic():
        ModelRun.objects.update(settings={})


def test_an_auditors_run_waits_for_a_manager_who_can_also_roll_back(portfolio, ranking, auditor, manager):
    run = trained(portfolio, auditor, model="lda")
    assert standings(portfolio) == ["active", "unused"]
    with pytest.raises(NotPermitted):
        services.activate(user=auditor, run=run)
    with pytest.raises(NotPermitted):
        services.train(user=auditor, portfolio=portfolio, settings=Settings(), activate=True)

    services.activate(user=manager, run=run)
    assert run_ranking(portfolio).run == run
    services.activate(user=manager, run=ranking.run)
    back = run_ranking(portfolio)
    assert standings(portfolio) == ["active", "retired"]
    assert load_scores(back).score.tolist() == pytest.approx(load_scores(ranking).score.tolist())
    with pytest.raises(Conflict):
        services.activate(user=manager, run=ranking.run)


def test_chosen_settings_and_saved_bands_outlast_new_rows_and_new_outcomes(portfolio, ranking, manager):
    run = trained(portfolio, manager, activate=True, model="lda")
    services.save_bands(user=manager, run=run, high=0.5, medium=0.1)
    for table in (None, loans(20, known=0, seed=1), loans(known=250)):
        current = run_ranking(portfolio) if table is None else ranked_loans(portfolio, manager, table)
        for score in current.scores.all():
            assert score.band == ("high" if score.score >= 0.5 else "medium" if score.score >= 0.1 else "low")
            assert score.reasons or score.band != "high"
    assert (current.run.number, current.run.settings["model"]) == (3, "lda")

    services.save_bands(user=manager, run=current.run, high=None, medium=None)
    assert run_ranking(portfolio).counts == {"high": 4, "medium": 10, "low": 56}  # 5% and 15% of 70


def test_bands_for_probabilities_do_not_pass_to_percentiles(portfolio, ranking, manager):
    services.save_bands(user=manager, run=ranking.run, high=0.2, medium=0.1)
    trained(portfolio, manager, activate=True, use_outcomes=False)
    current = run_ranking(portfolio)
    assert (current.has_saved_bands, current.cutoffs["high"] > 0.9) == (False, True)


@pytest.mark.parametrize("cutoffs", [(0.1, 0.2), (1.5, 0.2), (0.5, 0), (0.5, None), (float("nan"), 0.1)])
def test_impossible_bands_are_refused(ranking, manager, cutoffs):
    with pytest.raises(UserError, match="band"):
        services.save_bands(user=manager, run=ranking.run, high=cutoffs[0], medium=cutoffs[1])


def test_a_setting_that_the_data_no_longer_allows_is_reset_and_named(portfolio, ranking, manager):
    trained(portfolio, manager, activate=True, model="lda", best_k=3)
    change_columns(user=manager, portfolio=portfolio, columns={"noise": {"included": False}})
    run = run_ranking(portfolio).run
    assert (run.settings["model"], run.settings["best_k"]) == ("lda", None)
    assert "only 2 features" in run.note


@pytest.mark.parametrize(
    ("chosen", "standing"),
    [({"model": "tree", "parameters": {"depth": 1}}, "active"), ({"model": "lda"}, "waiting")],
)
def test_a_scheduled_run_takes_over_only_if_it_is_no_worse(
    portfolio, ranking, manager, client_for, chosen, standing
):
    # The loans follow a straight line in normal figures, which is what discriminant analysis assumes.
    trained(portfolio, manager, activate=True, **chosen)
    assert weekly(portfolio).run.number == 2
    ranked_loans(portfolio, manager, loans(20, known=0, seed=1))
    for _ in range(2):
        weekly(portfolio)
    assert standings(portfolio)[2:] == [standing]
    page = client_for(manager).get(f"/portfolios/{portfolio.pk}/model/").text
    assert "On the same folds" in page
    assert ("retraining waits for a manager" in page) == (standing == "waiting")


def test_the_schedule_does_not_undo_a_roll_back(portfolio, ranking, manager):
    ranked_loans(portfolio, manager, loans(known=250))
    services.activate(user=manager, run=ranking.run)
    run_ranking(portfolio)
    assert weekly(portfolio).run == ranking.run


def test_earlier_scores_are_tested_on_the_outcomes_that_arrive(portfolio, ranking, auditor):
    then = {score.entity.key: score for score in ranking.scores.select_related("entity")}
    table = loans(known=280)
    ranked_loans(portfolio, auditor, table)

    arrived = table[200:280]
    result = Backtest.objects.get(run=ranking.run).result
    assert (result["rows"], result["cases"]) == (80, arrived.bad.sum())
    scores = [then[key].score for key in arrived.loan]
    assert result["auc"]["value"] == pytest.approx(roc_auc_score(arrived.bad, scores))
    assert result["bands"][0]["cases"] == arrived.bad[[then[k].band == "high" for k in arrived.loan]].sum()


@pytest.mark.parametrize("damage", ["missing", "altered"])
def test_an_unreadable_model_is_retrained_from_its_snapshot_while_scores_still_open(
    portfolio, ranking, auditor, client_for, damage
):
    before = ranked_loans(portfolio, auditor, loans(20, known=0, seed=1))
    default_storage.delete(ranking.run.model_file.name)
    if damage == "altered":
        with default_storage.open(ranking.run.model_file.name, "wb") as file:
            file.write(b"other")
    stored_runs._cached_model.cache_clear()
    client, top = client_for(auditor), Score.objects.listed_in(portfolio).first()
    assert top.reasons[0]["text"] in client.get(top.entity.get_absolute_url()).text
    assert client.get(f"{ranking.run.get_absolute_url()}drivers/").status_code == 200

    after = run_ranking(portfolio)
    assert (after.run.occasion, after.run.snapshot) == ("repair", ranking.run.snapshot)
    assert load_scores(after).score.tolist() == pytest.approx(load_scores(before).score.tolist())
    assert 'class="waterfall"' in client.get(top.entity.get_absolute_url()).text


def test_pruning_spares_cases_recent_runs_and_the_scores_of_active_ones(
    portfolio, ranking, manager, monkeypatch
):
    entity = Score.objects.listed_in(portfolio).first().entity_id
    engagement = portfolio.engagements.get()
    open_case(user=manager, engagement=engagement, entity=portfolio.entities.get(pk=entity))
    retired = trained(portfolio, manager, activate=True, model="lda")
    last = ranked_loans(portfolio, manager, loans(60, known=0, seed=1))
    unused = trained(portfolio, manager, model="naive_bayes")
    trained(portfolio, manager, activate=True, model="logistic")
    trained(portfolio, manager, model="tree")
    monkeypatch.setattr(pruning, "LATEST_RUNS", 1)
    weekly(portfolio)
    assert portfolio.runs.count() == 5

    monkeypatch.setattr(pruning, "_horizon", lambda: timezone.now() + timedelta(1))
    weekly(portfolio)
    kept = {run.number: default_storage.exists(run.model_file.name) for run in portfolio.runs.all()}
    assert kept == {1: True, 2: False, 4: True, 5: True}
    gone = (unused.model_file, unused.report_file)
    assert not any(default_storage.exists(file.name) for file in gone)
    assert (retired.rankings.count(), len(load_scores(last))) == (2, 360)
    assert take_snapshot(portfolio) == last.snapshot
    assert list(faults()) == []

    stored_runs._cached_model.cache_clear()
    services.activate(user=manager, run=retired)
    assert load_scores(run_ranking(portfolio)).score.tolist() == pytest.approx(
        load_scores(last).score.tolist()
    )

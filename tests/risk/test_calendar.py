"""What the scheduler does to a portfolio as the weeks pass. Only the clock is changed."""

from django.core.files.storage import default_storage
from sklearn.metrics import roc_auc_score

from finaudit.cases.services.opening import open_case
from finaudit.jobs.runner import run_pending
from finaudit.jobs.scheduler import enqueue_periodic
from finaudit.risk import services
from finaudit.risk.governance.pruning import LATEST_RUNS
from finaudit.risk.models import Backtest, Ranking, Score
from finaudit.trail.verification import faults
from tests.risk.companies import run_ranking
from tests.risk.loans import loans, ranked_loans, trained
from tests.support.clock import later


def kinds_run_on(day):
    with later(days=day):
        enqueue_periodic()
        ran = run_pending()
    assert [(job.kind, job.error) for job in ran if job.state != "succeeded"] == []
    return {job.kind for job in ran}


def test_the_challenger_comes_once_a_week_and_only_after_new_data(portfolio, ranking, manager):
    trained(portfolio, manager, activate=True, model="tree", parameters={"depth": 1})
    assert services.CHALLENGE not in kinds_run_on(0)
    with later(days=2):
        ranked_loans(portfolio, manager, loans(20, known=0, seed=1))

    assert [services.CHALLENGE in kinds_run_on(day) for day in (6, 7.1, 8, 14.2)] == [
        False,
        True,
        False,
        False,
    ]
    run = Ranking.objects.current_of(portfolio).run
    assert (run.number, run.occasion, run.snapshot.rows) == (3, "schedule", 320)


def test_outcomes_that_arrive_months_later_test_the_scores_of_that_day(portfolio, ranking, auditor):
    then = {score.entity.key: score.score for score in ranking.scores.select_related("entity")}
    for day in (0, 60, 120):
        kinds_run_on(day)
    with later(days=150):
        ranked_loans(portfolio, auditor, table := loans(known=280))
    kinds_run_on(300)

    tested, arrived = Backtest.objects.get(run=ranking.run), table[200:280]
    assert (tested.ranked_at, tested.result["rows"]) == (ranking.published_at, 80)
    assert round(tested.result["auc"]["value"], 6) == round(
        roc_auc_score(arrived.bad, arrived.loan.map(then)), 6
    )


def test_old_runs_go_after_ninety_days_but_not_what_a_case_saw(portfolio, ranking, manager):
    entity = Score.objects.listed_in(portfolio).first().entity
    open_case(user=manager, engagement=portfolio.engagements.get(), entity=entity)
    unused = trained(portfolio, manager, model="naive_bayes")
    retired = trained(portfolio, manager, activate=True, model="lda")
    for number in range(LATEST_RUNS):
        trained(portfolio, manager, activate=not number, use_outcomes=False)

    def stored():
        return [default_storage.exists(run.model_file.name) for run in (ranking.run, unused, retired)]

    kinds_run_on(89)
    assert stored() == [True, True, True]
    kinds_run_on(97)
    assert stored() == [True, False, False]
    assert list(faults()) == []
    with later(days=98):
        services.activate(user=manager, run=ranking.run)
        assert run_ranking(portfolio).run == ranking.run

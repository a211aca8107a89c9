from datetime import timedelta

import pytest
from django.utils import timezone

from finaudit.jobs.models import Job
from finaudit.portfolios.gathering import pause_for
from tests.portfolios.loading import load_frame
from tests.risk.loans import loans, ranked_loans
from tests.support.clock import later


@pytest.mark.parametrize(
    ("rows", "runs", "hours"),
    [(300, 9, 0), (300, 10, 1), (10_000, 1, 0), (10_000, 2, 1), (50_000, 0, 2), (1_000_000, 0, 24)],
)
def test_the_pause_grows_with_the_portfolio_and_its_recent_work(portfolio, auditor, rows, runs, hours):
    load_frame(portfolio, auditor, loans(1, known=0), key="loan", period=None)
    portfolio.refresh_from_db()
    portfolio.observation_count = rows
    Job.objects.bulk_create(
        Job(kind="k", portfolio=portfolio, started_at=timezone.now()) for _ in range(runs)
    )
    assert pause_for(portfolio, "k") == timedelta(hours=hours)


def test_a_feed_sets_off_no_work_on_the_whole_portfolio_until_its_time(
    portfolio, auditor, client_for, run_jobs, monkeypatch
):
    monkeypatch.setattr("scoring.outcomes.training._FEW_ROWS", 0)
    monkeypatch.setattr("finaudit.portfolios.gathering.ROWS_AN_HOUR", 1000)
    client = client_for(auditor)
    data, runs = (f"/portfolios/{portfolio.pk}/{page}/" for page in ("data", "model/runs"))
    ranked_loans(portfolio, auditor, loans())
    client.get(data)
    run_jobs()
    whole = {"peers.segment", "risk.backtest", "risk.explore"}
    for known in (201, 202):
        load_frame(portfolio, auditor, loans(known=known), key="loan", period=None, outcome="bad")
        assert "are not in these results yet" in client.get(data).text
        assert not whole & {job.kind for job in run_jobs()}
    assert "are not in the back-tests yet" in client.get(runs).text
    with later(minutes=61):
        done = [job.kind for job in run_jobs() if job.state == "succeeded"]
        assert sorted(done) == ["peers.segment", "risk.backtest", "risk.explore"]
    assert "are not in" not in client.get(data).text + client.get(runs).text

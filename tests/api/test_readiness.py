"""An integrator learns that their data is ranked, or why it will not be."""

from unittest.mock import Mock

import pytest

from finaudit.jobs.runner import claim, run
from finaudit.jobs.services import cancel
from scoring.errors import DataError


@pytest.fixture
def post(api, portfolio):
    def post(numbers, scale=1):
        rows = [{"id": f"C{n}", "sales": scale * (900 + n * 37 % 200), "late": n * 7 % 30} for n in numbers]
        return api.post(f"portfolios/{portfolio.pk}/observations/", {"key": "id", "rows": rows}, 202)["id"]

    return post


@pytest.fixture
def state(api, portfolio):
    return lambda **job: api.get(f"portfolios/{portfolio.pk}/ranking/", **job)["state"]


def test_the_wait_ends_with_the_ranking_whatever_else_is_queued(
    api, portfolio, post, state, run_jobs, monkeypatch
):
    monkeypatch.setattr("finaudit.portfolios.gathering.ROWS_AN_HOUR", 50)
    assert state() == "empty"
    first = post(range(60))
    while not portfolio.rankings.filter(is_current=True).exists():
        assert (state(job=first), state()) == ("pending", "pending")
        run(claim(), in_worker=False)
    assert portfolio.jobs.active().filter(kind="peers.segment").exists()
    assert state() == "ranked"
    run_jobs()

    second = post([60])
    assert (state(job=first), state(job=second), state()) == ("ranked", "pending", "pending")
    run_jobs()
    assert state(job=second) == "ranked"
    assert portfolio.jobs.deferred().exists()
    assert api.get(f"portfolios/{portfolio.pk}/jobs/", active=True)["results"] == []

    same_again = post([60])
    run_jobs()
    assert state(job=same_again) == "ranked"
    in_thousands = post(range(60), scale=1000)
    run_jobs()
    assert state(job=in_thousands) == "review"


def test_the_wait_ends_with_the_cause_if_nothing_will_be_ranked(
    api, portfolio, auditor, post, state, run_jobs, monkeypatch
):
    called_off = post(range(60))
    cancel(user=auditor, job=portfolio.jobs.get(pk=called_off))
    assert state(job=called_off) == "failed"

    monkeypatch.setattr("finaudit.risk.training.rank", Mock(side_effect=DataError("No column varies.")))
    stored = post(range(60))
    run_jobs()
    answer = api.get(f"portfolios/{portfolio.pk}/ranking/", job=stored)
    assert (answer["state"], answer["ranked_version"]) == ("failed", None)
    assert answer["detail"] == "The data is stored, but not ranked. No column varies."

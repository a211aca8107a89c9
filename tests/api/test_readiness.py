"""An integrator learns that their data is ranked, or why it will not be."""

from unittest.mock import Mock

import pytest

from finaudit.cases.services.dismissals import dismiss_entities
from finaudit.erasure.services import request_erasure
from finaudit.jobs.runner import claim, run
from finaudit.jobs.services import cancel
from finaudit.portfolios.imports.undoing import request_undo
from finaudit.risk.services import set_capacity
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


def test_without_a_job_the_wait_covers_an_undo_new_bands_and_an_erasure(
    portfolio, manager, post, state, run_jobs
):
    for numbers in (range(60), [60]):
        post(numbers)
        run_jobs()
    portfolio.refresh_from_db()
    first = portfolio.entities.first()
    for ask in (
        lambda: request_undo(user=manager, upload=portfolio.imports.latest("pk")),
        lambda: set_capacity(user=manager, run=portfolio.runs.latest("pk"), capacity=5),
        lambda: dismiss_entities(user=manager, portfolio=portfolio, entities=[first], reason="Sold"),
        lambda: request_erasure(user=manager, target=first, reason="Asked", confirmation=str(first)),
    ):
        ask()
        assert state() == "pending"
        run_jobs()
        assert state() == "ranked"

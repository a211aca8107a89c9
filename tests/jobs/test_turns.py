"""Work that someone waits for goes first, and no portfolio holds up another."""

from datetime import timedelta

import pytest

from finaudit.jobs.kinds import Queue
from finaudit.jobs.models import Job
from finaudit.jobs.recovery import retry_or_fail
from finaudit.jobs.services import enqueue
from finaudit.jobs.turns import claim, claim_a_place, is_in_the_way
from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.services import set_archived
from tests.support.clock import later

HOUR = timedelta(hours=1)


@pytest.fixture
def other(db):
    return Portfolio.objects.create(name="Other")


def all_that_start(queue):
    return list(iter(lambda: claim_a_place(queue), None))


def test_upkeep_goes_last_even_for_its_lock_but_not_for_ever(declare, portfolio):
    kind = declare(lock="ranking")
    upkeep = enqueue(kind, portfolio=portfolio, upkeep=True)
    first, _ = enqueue(kind, portfolio=portfolio), enqueue(kind, portfolio=portfolio)
    assert claim() == first
    first.delete()
    with later(minutes=11):
        assert claim() == upkeep


def test_a_portfolio_with_many_jobs_takes_turns_and_leaves_a_place(declare, portfolio, other):
    kind = declare()
    many = [enqueue(kind, portfolio=portfolio) for _ in range(30)]
    one, of_none = enqueue(kind, portfolio=other), enqueue(kind)
    assert all_that_start(Queue.SHORT) == [many[0], one, of_none, many[1], many[2]]


def test_a_long_worker_runs_one_job_of_a_portfolio_and_one_of_upkeep(declare, portfolio, other):
    kind, third = declare(queue=Queue.LONG), Portfolio.objects.create(name="Third")
    upkeep = [enqueue(kind, portfolio=each, upkeep=True) for each in (portfolio, other, third)]
    first, _ = enqueue(kind, portfolio=portfolio), enqueue(kind, portfolio=portfolio)
    assert all_that_start(Queue.LONG) == [first, upkeep[1]]


def test_running_upkeep_gives_way_once_to_its_own_portfolio(declare, portfolio, other):
    kind = declare(queue=Queue.LONG, lock="ranking")
    enqueue(kind, portfolio=portfolio, upkeep=True)
    upkeep = claim()
    enqueue(declare(lock="ranking"), portfolio=other)
    enqueue(declare(lock="import"), portfolio=portfolio)
    with later(seconds=5):
        assert not is_in_the_way(upkeep)
    wanted = enqueue(declare(lock="ranking"), portfolio=portfolio)
    with later(seconds=5):
        assert is_in_the_way(upkeep)
        retry_or_fail(Job.objects.filter(pk=upkeep.pk), "")
        assert claim(Queue.LONG) is None
        assert wanted in all_that_start(Queue.SHORT)
        upkeep.attempts = 2
        enqueue(kind, portfolio=portfolio)
    with later(seconds=10):
        assert not is_in_the_way(upkeep)


def test_a_shared_job_is_as_urgent_as_the_most_urgent_request(declare, portfolio):
    kind = declare(coalesce=True)
    job = enqueue(kind, portfolio=portfolio, upkeep=True, delay=HOUR)
    with later(minutes=30):
        assert enqueue(kind, portfolio=portfolio, upkeep=True, delay=HOUR).run_after == job.run_after
    assert (claim(), Job.objects.under_way().exists()) == (None, False)
    enqueue(kind, portfolio=portfolio)
    assert (claim(), Job.objects.get().upkeep) == (job, False)


def test_an_auditor_starts_deferred_work_from_its_notice(declare, portfolio, auditor, viewer, client_for):
    job = enqueue(declare(), portfolio=portfolio, upkeep=True, delay=HOUR)
    pages = [client_for(user).get(job.get_absolute_url()).text for user in (auditor, viewer)]
    assert [("not in these results yet" in page, "Update now" in page) for page in pages] == [
        (True, True),
        (True, False),
    ]
    client_for(auditor).post(f"/jobs/{job.pk}/start/")
    assert claim() == job


def test_deferred_work_does_not_keep_a_portfolio_from_the_archive(declare, portfolio, manager):
    enqueue(declare(), portfolio=portfolio, upkeep=True, delay=HOUR)
    assert set_archived(user=manager, portfolio=portfolio, archived=True).archived_at
    assert not Job.objects.active().exists()


def test_old_jobs_go_except_the_last_of_each_kind(declare, portfolio, auditor, run_jobs):
    kind = declare()
    _, asked, last = (enqueue(kind, portfolio=portfolio, user=user) for user in (None, auditor, None))
    run_jobs()
    for days, kept in ((8, {asked, last}), (91, {last})):
        with later(days=days):
            enqueue("jobs.tidy")
            run_jobs()
        assert set(portfolio.jobs.all()) == kept

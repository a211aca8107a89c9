import errno
from datetime import timedelta

import pytest
from django.db import OperationalError, transaction

from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.jobs.attempt import shutting_down
from finaudit.jobs.kinds import Queue
from finaudit.jobs.models import Job, JobState
from finaudit.jobs.runner import claim, run, work
from finaudit.jobs.services import cancel, enqueue
from finaudit.portfolios.models import Portfolio
from finaudit.trail.models import Event
from finaudit.trail.services import record
from scoring.errors import DataError
from tests.support.threads import at_once

pytestmark = pytest.mark.django_db


def publish_event(attempt):
    with attempt.publish(url="/result/", result={"rows": 3}):
        record(user=None, action="test.published")


def publications():
    return Event.objects.filter(action="test.published").count()


def raising(error):
    def handler(attempt):
        raise error

    return handler


def test_a_job_publishes_its_result_and_finishes(declare, run_jobs):
    enqueue(declare(publish_event))
    [job] = run_jobs()
    assert (job.state, job.percent, job.result_url, job.result) == ("succeeded", 100, "/result/", {"rows": 3})
    assert publications() == 1


def test_a_worker_is_woken_only_when_the_transaction_commits(declare, transactional_db, monkeypatch):
    woken = []
    monkeypatch.setattr("finaudit.celery.send_wake_up", woken.append)
    with transaction.atomic():
        enqueue(declare())
        transaction.set_rollback(True)
    with transaction.atomic():
        enqueue(declare(queue=Queue.LONG))
        assert woken == []
    assert (woken, Job.objects.count()) == (["long"], 1)


def test_many_changes_share_one_waiting_job_but_not_a_running_one(declare, portfolio):
    kind = declare(coalesce=True)
    first = enqueue(kind, portfolio=portfolio)
    assert enqueue(kind, portfolio=portfolio) == first
    assert enqueue(kind, portfolio=Portfolio.objects.create(name="Other")) != first
    assert enqueue(kind, portfolio=portfolio, arguments={"model": "linear"}) != first
    assert claim() == first
    assert enqueue(kind, portfolio=portfolio) != first


def test_jobs_with_one_lock_run_one_at_a_time_in_order(declare, portfolio):
    kind = declare(lock="imports")
    first, second = enqueue(kind, portfolio=portfolio), enqueue(kind, portfolio=portfolio)
    elsewhere = enqueue(kind, portfolio=Portfolio.objects.create(name="Other"))
    running = claim()
    assert [running, claim(), claim()] == [first, elsewhere, None]
    run(running, in_worker=False)
    assert claim() == second


def test_racing_workers_run_each_job_once(declare, transactional_db, portfolio):
    for lock in ["", "imports"] * 6:
        enqueue(declare(publish_event, lock=lock), portfolio=portfolio)
    at_once(4, lambda _: work(Queue.SHORT))
    assert publications() == 12
    assert set(Job.objects.values_list("state", "attempts")) == {("succeeded", 1)}


def test_a_delayed_job_waits(declare):
    enqueue(declare(), delay=timedelta(minutes=5))
    assert claim() is None


@pytest.mark.parametrize(
    ("error", "sentence"),
    [
        (UserError("Row 3 has no key."), "Row 3 has no key."),
        (DataError("There are no figures."), "There are no figures."),
        (MemoryError(), "The worker ran out of memory."),
        (OSError(errno.ENOSPC, "No space left on device"), "The disk is full."),
        (KeyError("a client's figure"), "An unexpected error stopped this job."),
        (OperationalError("gone"), "The database is unavailable"),
    ],
)
def test_a_failure_becomes_a_sentence(declare, transactional_db, monkeypatch, error, sentence):
    monkeypatch.setattr("finaudit.jobs.runner.OUTAGE_PAUSE", timedelta())
    stopped = []
    job = enqueue(declare(raising(error), on_stop=stopped.append))
    work(Queue.SHORT)
    job.refresh_from_db()
    assert (job.state, stopped) == ("failed", [job])
    assert job.error.startswith(sentence)


def test_a_job_that_met_an_outage_pauses_and_keeps_its_place_in_line(declare, transactional_db):
    kind = declare(raising(OperationalError("gone")), lock="import")
    jobs = [enqueue(kind), enqueue(kind)]
    work(Queue.SHORT)
    for job in jobs:
        job.refresh_from_db()
    assert [(job.state, job.attempts) for job in jobs] == [("queued", 1), ("queued", 0)]


def test_an_error_while_publishing_leaves_nothing(declare, run_jobs):
    def handler(attempt):
        with attempt.publish():
            record(user=None, action="test.published")
            raise UserError("No.")

    enqueue(declare(handler))
    assert ([job.state for job in run_jobs()], publications()) == (["failed"], 0)


def test_a_faulty_clean_up_does_not_keep_the_job_running(declare, run_jobs):
    enqueue(declare(raising(UserError("No.")), on_stop=raising(KeyError())))
    assert [job.state for job in run_jobs()] == ["failed"]


def test_a_waiting_job_is_cancelled_at_once(declare, portfolio, auditor, viewer, run_jobs):
    job = enqueue(declare(publish_event), portfolio=portfolio)
    with pytest.raises(NotPermitted):
        cancel(user=viewer, job=job)
    assert cancel(user=auditor, job=job).state == JobState.CANCELLED
    assert run_jobs() == []
    assert Event.objects.about(job).get().user == auditor
    with pytest.raises(Conflict):
        cancel(user=auditor, job=job)


@pytest.mark.parametrize("next_step", [lambda attempt: attempt.progress(0.5), publish_event])
def test_a_running_job_stops_at_its_next_step_when_cancelled(declare, auditor, run_jobs, next_step):
    def handler(attempt):
        cancel(user=auditor, job=attempt.job)
        next_step(attempt)
        pytest.fail("The handler went on.")

    enqueue(declare(handler), user=auditor)
    assert ([job.state for job in run_jobs()], publications()) == (["cancelled"], 0)


def test_a_shutdown_hands_the_job_back_without_costing_it_a_try(declare):
    job = enqueue(declare(lambda attempt: attempt.progress(0.5)))
    shutting_down.set()
    try:
        run(claim(), in_worker=False)
    finally:
        shutting_down.clear()
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("queued", 0)


def test_progress_amid_a_long_read_survives_the_writes_of_others(declare, transactional_db):
    def read(attempt):
        for _ in Job.objects.iterator(1):
            at_once(1, lambda _: record(user=None, action="test.published"))
            attempt.progress(0.5)

    for _ in range(3):
        enqueue(declare(read))
    run(claim(), in_worker=False)
    assert Job.objects.filter(state=JobState.SUCCEEDED).count() == 1

import socket
from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from finaudit.jobs.models import Job
from finaudit.jobs.recovery import sweep
from finaudit.jobs.runner import claim, run
from finaudit.jobs.scheduler import enqueue_periodic, wake_for_due_jobs
from finaudit.jobs.services import enqueue
from finaudit.jobs.workers import worker_name

pytestmark = pytest.mark.django_db


def fall_silent():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))


def test_a_job_that_beats_is_left_alone(declare):
    enqueue(declare())
    claim()
    sweep()
    assert Job.objects.get().state == "running"


def test_a_process_that_is_gone_counts_only_on_its_own_host_and_not_on_a_namesake(declare):
    enqueue(declare())
    claim()
    states = []
    for host in (socket.gethostname(), worker_name().rpartition(":")[0]):
        Job.objects.update(worker=f"{host}:{2**22 + 1}")  # above Linux's highest process id
        sweep()
        states.append(Job.objects.get().state)
    assert states == ["running", "queued"]


def test_a_worker_thought_dead_cannot_publish_beside_its_successor(declare, settings):
    published = []

    def handler(attempt):
        attempt.attach("list.csv", BytesIO(b"a"))
        with attempt.publish():
            published.append(attempt.job.attempts)

    enqueue(declare(handler))
    slow = claim()
    fall_silent()
    sweep()
    successor = claim()
    run(slow, in_worker=False)
    assert Job.objects.get().state == "running"
    run(successor, in_worker=False)
    assert (published, Job.objects.get().state) == ([2], "succeeded")
    assert len(list(settings.MEDIA_ROOT.rglob("list.csv"))) == 1


def test_a_job_that_keeps_killing_its_worker_fails_with_a_reason(declare):
    stopped = []
    job = enqueue(declare(on_stop=stopped.append))
    while claim():
        fall_silent()
        sweep()
    job.refresh_from_db()
    assert (job.state, job.attempts, stopped) == ("failed", 3, [job])
    assert "memory" in job.error


def test_a_broker_that_is_down_loses_nothing(declare, transactional_db, monkeypatch):
    def refuse(queue):
        raise ConnectionRefusedError

    monkeypatch.setattr("finaudit.celery.send_wake_up", refuse)
    enqueue(declare())
    woken = []
    monkeypatch.setattr("finaudit.celery.send_wake_up", woken.append)
    wake_for_due_jobs()
    assert woken == ["short"]


def test_periodic_work_runs_once_in_each_period(declare, run_jobs):
    kind = declare(every=timedelta(hours=1))

    def runs():
        enqueue_periodic()
        enqueue_periodic()
        return [job.kind for job in run_jobs()].count(kind)

    assert [runs(), runs()] == [1, 0]
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=61))
    assert runs() == 1
    assert Job.objects.filter(kind=kind).count() == 1

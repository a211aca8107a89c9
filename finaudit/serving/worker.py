"""One Celery worker process, which serves one queue."""

import gc
import os
import sys
import threading
import time
from contextlib import suppress
from datetime import timedelta
from importlib import import_module

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection
from django.utils import timezone

from finaudit.celery import WAKE_UP, app
from finaudit.jobs import isolation, runner
from finaudit.jobs.attempt import shutting_down
from finaudit.jobs.kinds import Queue
from finaudit.jobs.models import Job, JobState
from finaudit.jobs.recovery import hand_back, sweep
from finaudit.jobs.services import wake, wake_for_due_jobs
from finaudit.jobs.turns import PLACES
from finaudit.jobs.workers import report_alive, report_stopped, worker_name

# Loaded before the first job: it starts sooner, and threads do not race through these circular imports.
PRELOADED = {Queue.SHORT: ["pandas"], Queue.LONG: []}
PRELOADED_APART = {
    Queue.SHORT: ["finaudit.readers.files", "finaudit.readers.observations.reading"],
    Queue.LONG: [
        "sklearn.linear_model",
        "xgboost",
        "finaudit.risk.training",
        "scoring.outcomes.training",
        "finaudit.urls",
    ],
}
# A job that has run for this long may go on for minutes, so another process is made ready beside it.
SLOW = timedelta(seconds=3)
ROUND_SECONDS = 2
GRACE_SECONDS = 2.0


def serve(queue: Queue, stop: threading.Event, *, supervised: bool) -> None:
    """Work until `stop` is set, hand unfinished jobs back to the queue, and end the process."""
    if supervised:
        threading.Thread(target=_stop_with_parent, args=[stop], daemon=True).start()
    consumer = threading.Thread(target=_consume, args=[queue], name="celery", daemon=True)
    consumer.start()
    if queue == Queue.LONG:
        isolation.keep_ready(queue, 1)
    while not stop.is_set() and consumer.is_alive():
        try:
            report_alive(queue)
            if not stop.wait(ROUND_SECONDS):
                _prepare_for_work(queue)
        except DatabaseError:
            connection.close()
            stop.wait(ROUND_SECONDS)
    with suppress(DatabaseError):
        _hand_back_jobs()
    isolation.end_all_idle()
    # A thread deep in a library's C code cannot be interrupted, and a normal exit would wait for it.
    os._exit(0 if stop.is_set() else 1)


def _prepare_for_work(queue: Queue) -> None:
    # No wake-up reaches a host whose REDIS_URL is missing, or differs from that of the others.
    wake_for_due_jobs([queue])
    slow = Job.objects.filter(state=JobState.RUNNING, started_at__lt=timezone.now() - SLOW)
    if queue == Queue.SHORT:
        slow = slow.filter(queue=queue)
    occupying = {*slow.values_list("portfolio", flat=True), *isolation.fed_portfolios()}
    isolation.keep_ready(queue, min(1 + len(occupying), PLACES[queue]))
    if queue == Queue.SHORT and not settings.REDIS_URL:
        import_module("finaudit.jobs.sqlite_broker").prune()


def serve_isolated(queue: Queue) -> None:
    """Run the jobs that a worker hands over."""

    def load_libraries() -> None:
        for module in PRELOADED_APART[queue]:
            import_module(module)
        gc.freeze()  # or the collections that many new rows set off would each walk the libraries' objects

    isolation.serve(load_libraries, runner.run_handed_over)


@app.task(name=WAKE_UP)
def work(queue: str) -> None:
    close_old_connections()
    runner.work(Queue(queue))


def _consume(queue: Queue) -> None:
    for module in PRELOADED[queue]:
        import_module(module)
    if not settings.REDIS_URL:
        import_module("finaudit.jobs.sqlite_broker").poll_quickly()
    sweep()
    connection.close()
    wake(queue)
    app.WorkController(
        hostname=f"{queue}@{worker_name()}",
        queues=[queue.value],
        pool_cls="threads",
        concurrency=PLACES[queue],
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _stop_with_parent(stop: threading.Event) -> None:
    """The parent holds the other end of standard input, so it closes even if the parent is killed."""
    os.read(sys.stdin.fileno(), 1)
    stop.set()


def _hand_back_jobs() -> None:
    shutting_down.set()
    own = Job.objects.filter(state=JobState.RUNNING, worker=worker_name())
    deadline = time.monotonic() + GRACE_SECONDS
    while own.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    hand_back(own)
    report_stopped()

"""One Celery worker process, which serves one queue."""

import gc
import os
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from finaudit.celery import app
from finaudit.jobs import isolation, runner
from finaudit.jobs.attempt import shutting_down
from finaudit.jobs.kinds import Queue
from finaudit.jobs.models import Job, JobState
from finaudit.jobs.recovery import hand_back, sweep
from finaudit.jobs.scheduler import wake_for_due_jobs
from finaudit.jobs.services import wake
from finaudit.jobs.workers import report_alive, report_stopped, worker_name

# A training uses every core by itself.
THREADS = {Queue.SHORT: 4, Queue.LONG: 1}
# Loaded before the first job: it starts sooner, and threads do not race through these circular imports.
PRELOADED = {Queue.SHORT: ["pandas"], Queue.LONG: ["pandas", "sklearn.linear_model", "xgboost"]}
PRELOADED_APART = ["finaudit.readers.files", "finaudit.readers.observations.reading"]
GRACE_SECONDS = 2.0


def serve(queue: Queue, stop: threading.Event, *, supervised: bool) -> None:
    """Work until `stop` is set, hand unfinished jobs back to the queue, and end the process."""
    if supervised:
        threading.Thread(target=_stop_with_parent, args=[stop], daemon=True).start()
    consumer = threading.Thread(target=_consume, args=[queue], name="celery", daemon=True)
    consumer.start()
    while not stop.is_set() and consumer.is_alive():
        try:
            report_alive(queue)
        except DatabaseError:
            connection.close()
        if not stop.wait(5):
            # No wake-up reaches a host whose REDIS_URL is missing, or differs from that of the others.
            with suppress(DatabaseError):
                wake_for_due_jobs([queue])
            if queue == Queue.SHORT:
                isolation.keep_one_ready()
    with suppress(DatabaseError):
        _hand_back_jobs()
    isolation.end_all_idle()
    # A thread deep in a library's C code cannot be interrupted, and a normal exit would wait for it.
    os._exit(0 if stop.is_set() else 1)


def serve_isolated() -> None:
    """Run the jobs that a worker hands over, because they parse files."""

    def load_readers() -> None:
        for module in PRELOADED_APART:
            import_module(module)
        gc.freeze()  # or the collections that many new rows set off would each walk the libraries' objects

    isolation.serve(load_readers, runner.run_handed_over)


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
        concurrency=THREADS[queue],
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

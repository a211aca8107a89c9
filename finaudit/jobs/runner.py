"""What a worker does when woken: claim jobs and run them, one attempt at a time."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from functools import partial

from django.db import Error as DatabaseError
from django.db import close_old_connections, connection, transaction
from django.db.models.functions import Now

from finaudit.errors import UserError
from finaudit.jobs.attempt import Attempt, Stopped, shutting_down
from finaudit.jobs.isolation import Died, NotStarted, run_isolated
from finaudit.jobs.kinds import KINDS, Queue
from finaudit.jobs.models import Job, JobState
from finaudit.jobs.recovery import KILLED, hand_back, retry_or_fail
from finaudit.jobs.services import stop, wake_for_due_jobs
from finaudit.jobs.turns import claim, claim_a_place, is_in_the_way
from finaudit.jobs.workers import SILENCE
from finaudit.outages import outage
from finaudit.readers.memory import TOO_MUCH
from scoring.errors import DataError

logger = logging.getLogger(__name__)

BEAT_SECONDS = 1.0
# Without a pause, a short outage would use up all of a job's tries.
OUTAGE_PAUSE = timedelta(seconds=3)
_TRY_AGAIN = "The job was tried several times. Start it again when that is mended."


class _GiveWay(Exception):
    """Upkeep stops for a job that someone waits for, and starts again after it."""


def work(queue: Queue) -> None:
    """Run the queue's jobs until none is left. A wake-up that comes twice finds nothing the second time."""
    while not shutting_down.is_set() and (job := claim_a_place(queue)):
        run_as_worker(job)
        wake_for_due_jobs()  # others may have waited for its lock or its place


def run_as_worker(job: Job) -> None:
    reads_a_file = job.kind in KINDS and KINDS[job.kind].isolated
    if not reads_a_file and job.queue == Queue.SHORT:
        return run(job)
    attempt = Attempt(job)

    def watch() -> None:
        """A compiled library may keep its own process from beating, and from noticing a cancel."""
        with suppress(DatabaseError):
            connection.close_if_unusable_or_obsolete()
            attempt.row().update(heartbeat_at=Now())
            if attempt.row().filter(cancel_requested=True).exists():
                raise Stopped
            if is_in_the_way(job):
                raise _GiveWay
        if shutting_down.is_set():
            raise Stopped

    try:
        run_isolated(job, watch)
    except Stopped:
        _insist(partial(_end, attempt, None))
    except _GiveWay:
        _insist(partial(retry_or_fail, attempt.row(), KILLED))
    except NotStarted:
        reason = f"The worker could not start a process for this job. {_TRY_AGAIN}"
        _insist(partial(retry_or_fail, attempt.row(), reason, pause=OUTAGE_PAUSE))
    except Died:
        logger.warning("The process of a job died.", extra={"job": job.pk, "kind": job.kind})
        if reads_a_file:
            _insist(partial(_end, attempt, TOO_MUCH))
        else:
            _insist(partial(retry_or_fail, attempt.row(), KILLED))


def run_handed_over(pk: int, token: str) -> None:
    """In the isolated process. If the database is away, the job falls silent and is swept up."""
    with suppress(DatabaseError):
        close_old_connections()
        for job in Job.objects.filter(pk=pk, token=token, state=JobState.RUNNING):
            run(job)


def run(job: Job, *, in_worker: bool = True) -> None:
    """Run a claimed job to its end. Outside a worker there is no heartbeat, and a fault is raised."""
    attempt, began = Attempt(job), time.monotonic()
    facts: dict[str, object] = {"job": job.pk, "kind": job.kind, "attempt": job.attempts}
    try:
        with _heartbeat(attempt) if in_worker else nullcontext():
            KINDS[job.kind].handler(attempt, **job.arguments)
            if job.state == JobState.RUNNING:
                with attempt.publish():
                    pass
    except Stopped:
        _insist(partial(_end, attempt, None))
    except Exception as error:
        cause = outage(error)
        if not cause and isinstance(error, UserError | DataError):
            _insist(partial(_end, attempt, str(error)))
        elif not in_worker:
            raise
        else:
            logger.exception("A job met an error.", extra=facts)
            connection.close_if_unusable_or_obsolete()
            if cause:
                _insist(partial(retry_or_fail, attempt.row(), f"{cause} {_TRY_AGAIN}", pause=OUTAGE_PAUSE))
            else:
                _insist(partial(_end, attempt, _sentence(error)))
    finally:
        if job.result_file and not Job.objects.filter(pk=job.pk, result_file=job.result_file.name).exists():
            job.result_file.delete(save=False)
    facts["state"] = Job.objects.filter(pk=job.pk).values_list("state", flat=True).first()
    logger.info("Job", extra=facts | {"milliseconds": round(1000 * (time.monotonic() - began))})


def run_pending(queue: str | None = None) -> list[Job]:
    """Run all due jobs in this thread, and those that they enqueue. Return them as they ended."""
    ran = []
    while job := claim(queue):
        run(job, in_worker=False)
        ran.append(Job.objects.get(pk=job.pk))
    return ran


def _insist(write: Callable[[], None]) -> None:
    """Note how an attempt ended as soon as the database is back. After longer, the sweep frees the job."""
    deadline = time.monotonic() + SILENCE.total_seconds()
    while True:
        try:
            return write()
        except DatabaseError as error:
            if not outage(error) or time.monotonic() > deadline or shutting_down.wait(0.3):
                raise
            connection.close()


@transaction.atomic
def _end(attempt: Attempt, error: str | None) -> None:
    job = attempt.row().select_for_update(no_key=True).first()
    if job is None:
        return  # it has published, or belongs to another attempt now
    if job.cancel_requested:
        stop(job, JobState.CANCELLED)
    elif error is None:
        hand_back(attempt.row())
    else:
        stop(job, JobState.FAILED, error)


def _sentence(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Use less data, or a machine with more memory."
    return "An unexpected error stopped this job. The server's log has the details."


@contextmanager
def _heartbeat(attempt: Attempt) -> Iterator[None]:
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(BEAT_SECONDS):
            try:
                attempt.beat()
            except DatabaseError:
                connection.close()  # the next beat connects afresh
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()

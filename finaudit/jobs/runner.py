"""What a worker does when woken: claim jobs and run them, one attempt at a time."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from functools import partial
from uuid import uuid4

from django.db import Error as DatabaseError
from django.db import IntegrityError, close_old_connections, connection, transaction
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Now
from django.utils import timezone

from finaudit.errors import UserError
from finaudit.jobs.attempt import Attempt, Stopped, shutting_down
from finaudit.jobs.isolation import Died, NotStarted, run_isolated
from finaudit.jobs.kinds import KINDS, Queue
from finaudit.jobs.models import Job, JobState, is_due
from finaudit.jobs.recovery import hand_back, retry_or_fail
from finaudit.jobs.services import stop, wake
from finaudit.jobs.workers import SILENCE, worker_name
from finaudit.outages import outage
from finaudit.readers.memory import TOO_MUCH
from scoring.errors import DataError

logger = logging.getLogger(__name__)

BEAT_SECONDS = 1.0
# Without a pause, a short outage would use up all of a job's tries.
OUTAGE_PAUSE = timedelta(seconds=3)
_TRY_AGAIN = "The job was tried several times. Start it again when that is mended."


def work(queue: str) -> None:
    """Run the queue's jobs until none is left. A wake-up that comes twice finds nothing the second time."""
    while not shutting_down.is_set() and (job := claim(queue)):
        run_as_worker(job)
        if job.lock:
            # A job of the other queue may be waiting for the same lock.
            for other in set(Queue.values) - {queue}:
                wake(other)


def claim(queue: str | None = None) -> Job | None:
    """Take the oldest job that is due and whose lock is free. Of workers that race, one wins."""
    due, retry = is_due(), Q(state=JobState.QUEUED, attempts__gt=0)
    earlier = (due | retry) & Q(pk__lt=OuterRef("pk"))  # a retry keeps its place
    ahead = Job.objects.filter(Q(state=JobState.RUNNING) | earlier, lock=OuterRef("lock"))
    ready = Job.objects.filter(due, Q(lock="") | ~Exists(ahead)).order_by("pk")
    for pk in (ready.filter(queue=queue) if queue else ready).values_list("pk", flat=True)[:20]:
        try:
            with transaction.atomic():
                if Job.objects.filter(pk=pk, state=JobState.QUEUED).update(
                    state=JobState.RUNNING,
                    token=uuid4(),
                    worker=worker_name(),
                    attempts=F("attempts") + 1,
                    started_at=timezone.now(),
                    heartbeat_at=Now(),
                ):
                    return Job.objects.get(pk=pk)
        except IntegrityError:
            continue  # another worker took the same lock first
    return None


def run_as_worker(job: Job) -> None:
    if job.kind not in KINDS or not KINDS[job.kind].isolated:
        return run(job)
    attempt = Attempt(job)

    def watch() -> None:
        """A compiled reader may keep its own process from beating, and from noticing a cancel."""
        with suppress(DatabaseError):
            connection.close_if_unusable_or_obsolete()
            attempt.row().update(heartbeat_at=Now())
            if attempt.row().filter(cancel_requested=True).exists():
                raise Stopped
        if shutting_down.is_set():
            raise Stopped

    try:
        run_isolated(job, watch)
    except Stopped:
        _insist(partial(_end, attempt, None))
    except NotStarted:
        reason = f"The worker could not start a process to read the file. {_TRY_AGAIN}"
        _insist(partial(retry_or_fail, attempt.row(), reason, pause=OUTAGE_PAUSE))
    except Died:
        logger.warning("The process of a job died.", extra={"job": job.pk, "kind": job.kind})
        _insist(partial(_end, attempt, TOO_MUCH))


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

"""Putting jobs back in the queue when their worker has died."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from finaudit.jobs.models import Job, JobState, Worker
from finaudit.jobs.services import stop
from finaudit.jobs.workers import SILENCE, known_dead

MAX_ATTEMPTS = 3
KILLED = (
    f"The worker stopped each of the {MAX_ATTEMPTS} times that it ran this job, perhaps for lack of memory."
)


def sweep() -> None:
    """Release the jobs of dead workers. One that was only slow finds its token gone and cannot publish."""
    running = Job.objects.filter(state=JobState.RUNNING)
    dead = [name for name in running.values_list("worker", flat=True) if known_dead(name)]
    for job in running.filter(Q(heartbeat_at__lt=Now() - SILENCE) | Q(worker__in=dead)):
        still_silent = running.filter(pk=job.pk, token=job.token, heartbeat_at__lte=job.heartbeat_at)
        retry_or_fail(still_silent, KILLED)
    if gone := [name for name in Worker.objects.values_list("name", flat=True) if known_dead(name)]:
        Worker.objects.filter(name__in=gone).delete()


def hand_back(rows: QuerySet[Job]) -> None:
    """Queue running jobs again at an orderly shutdown, which is not their fault and costs them no try."""
    rows.filter(cancel_requested=False).update(
        state=JobState.QUEUED, token=None, progress=0, step="", attempts=F("attempts") - 1
    )


@transaction.atomic
def retry_or_fail(row: QuerySet[Job], reason: str, pause: timedelta = timedelta()) -> None:
    """Queue the running job in `row` again, or fail it with `reason` if it has had its tries."""
    job = row.select_for_update(no_key=True).first()
    if job is None:
        return
    if job.cancel_requested:
        stop(job, JobState.CANCELLED)
    elif job.attempts >= MAX_ATTEMPTS:
        stop(job, JobState.FAILED, reason)
    else:
        row.update(
            state=JobState.QUEUED,
            token=None,
            progress=0,
            step="Starting again after an interruption",
            run_after=timezone.now() + pause * job.attempts,
        )

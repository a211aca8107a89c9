"""Asking for background work, and calling it off."""

import logging
import time
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone

from finaudit.errors import Conflict, NotPermitted
from finaudit.jobs.kinds import KINDS, Queue
from finaudit.jobs.models import Job, JobState, is_due
from finaudit.trail.services import record

logger = logging.getLogger(__name__)

VIEWER = 1  # the lowest of the portfolios' roles, which lie in a layer above this one


def enqueue(
    kind: str,
    *,
    user: Any = None,
    portfolio: Any = None,
    arguments: Mapping[str, Any] | None = None,
    label: str = "",
    private: bool = False,
    engagement_id: int | None = None,
    delay: timedelta = timedelta(),
    lock: str = "",
    upkeep: bool = False,
) -> Job:
    """Add a job in the caller's transaction; a worker is woken when that commits.

    `arguments` are JSON, and reach the handler as keywords. `label` and `lock` replace the kind's own.
    `upkeep` is work that nobody waits for. A job that requests share is as urgent as the most urgent.
    """
    declared = KINDS[kind]
    lock = lock or declared.lock
    identity = {
        "kind": kind,
        "portfolio": portfolio,
        "arguments": dict(arguments or {}),
        "engagement_id": engagement_id,
        "private": private,
    }
    now = timezone.now()
    with transaction.atomic(savepoint=False):
        if declared.coalesce:
            # The row lock holds workers off until the caller's change is there for them to read.
            waiting = Job.objects.select_for_update(skip_locked=True, no_key=True).filter(
                state=JobState.QUEUED
            )
            if job := waiting.filter(**identity, **({"user": user} if private else {})).first():
                _hasten(job, now + delay, upkeep=upkeep)
                return job
        job = Job.objects.create(
            **identity,
            user=user,
            label=label or declared.label,
            queue=declared.queue,
            lock=lock and f"{lock}:{portfolio.pk if portfolio else ''}",
            upkeep=upkeep,
            created_at=now,
            run_after=now + delay,
        )
        _wake_if_due(job)
    return job


def _hasten(job: Job, at: datetime, *, upkeep: bool) -> None:
    if job.upkeep and (at < job.run_after or not upkeep):
        job.run_after, job.upkeep = min(job.run_after, at), upkeep
        job.save(update_fields=["run_after", "upkeep"])
    _wake_if_due(job)


def _wake_if_due(job: Job) -> None:
    if not job.is_deferred:
        transaction.on_commit(partial(wake, job.queue))


@transaction.atomic
def start_now(*, user: Any, job: Job) -> None:
    """Someone wants the result of deferred upkeep, so it is upkeep no longer."""
    if not may_cancel(user, job):
        raise NotPermitted("Only auditors and managers can start this job.")
    for waiting in Job.objects.deferred().select_for_update(no_key=True).filter(pk=job.pk):
        _hasten(waiting, timezone.now(), upkeep=False)


def wake(queue: str) -> None:
    """Tell a worker to look at its queue. If the broker is down, the scheduler tells it later."""
    from finaudit.celery import send_wake_up

    try:
        send_wake_up(queue)
    except Exception as error:
        logger.warning("The broker could not be reached (%s). Jobs wait for it.", type(error).__name__)


def wake_for_due_jobs(queues: Iterable[str] = Queue) -> None:
    due = Job.objects.filter(is_due(), queue__in=list(queues))
    for queue in due.values_list("queue", flat=True).distinct():
        wake(queue)


def wait_for(job: Job, seconds: float) -> bool:
    """Whether the job has ended, within that time. For a request, outside any transaction."""
    deadline, active = time.monotonic() + seconds, Job.objects.active().filter(pk=job.pk)
    while active.exists():
        if time.monotonic() > deadline:
            return False
        pause(job)
    return True


def pause(job: Job) -> None:
    """Longer for an older job, which is less likely to end in the next moment."""
    age = (timezone.now() - job.created_at).total_seconds()
    time.sleep(min(max(age / 20, 0.02), 0.5))


def may_cancel(user: Any, job: Job) -> bool:
    """Its author may, and so may the auditors and managers of its portfolio."""
    return (
        job.user_id == user.pk
        or user.memberships.filter(portfolio=job.portfolio_id, role__gt=VIEWER).exists()
    )


@transaction.atomic
def cancel(*, user: Any, job: Job) -> Job:
    """Cancel a waiting job at once. A running one stops at its next step, and can no longer publish."""
    if not may_cancel(user, job):
        raise NotPermitted("Only auditors and managers can cancel someone else's job.")
    job = Job.objects.select_for_update(no_key=True).get(pk=job.pk)
    if not job.is_active:
        raise Conflict("This job has already ended.")
    if job.cancel_requested:
        return job
    _request_cancel(job)
    record(
        user=user,
        action="job.cancelled",
        summary=f"Cancelled: {job}",
        portfolio=job.portfolio,
        subject=job,
        engagement_id=job.engagement_id,
    )
    return job


@transaction.atomic
def call_off(job_id: int) -> None:
    """Cancel a job that nobody waits for any more, with no event in the trail."""
    for job in Job.objects.active().select_for_update(no_key=True).filter(pk=job_id):
        _request_cancel(job)


def _request_cancel(job: Job) -> None:
    job.cancel_requested = True
    job.save(update_fields=["cancel_requested"])
    if job.state == JobState.QUEUED:
        stop(job, JobState.CANCELLED)


def stop(job: Job, state: JobState, error: str = "") -> None:
    """End a job, whose row the caller has locked, as failed or cancelled."""
    job.state, job.error, job.token, job.finished_at = state, error, None, timezone.now()
    job.save(update_fields=["state", "error", "token", "finished_at"])
    kind = KINDS.get(job.kind)
    if kind and kind.on_stop:
        try:
            with transaction.atomic():
                kind.on_stop(job)
        except Exception:
            # A faulty clean-up must not leave the job running, and its lock held, for ever.
            logger.exception("The clean-up of job %s (%s) failed.", job.pk, job.kind)

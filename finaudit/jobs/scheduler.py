"""The scheduler's round: recover jobs, enqueue periodic work, and wake workers for whatever is due."""

import logging
import threading
from contextlib import suppress

from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.db.models import Q
from django.utils import timezone

from finaudit.jobs.kinds import KINDS
from finaudit.jobs.models import ACTIVE, Job, JobState
from finaudit.jobs.recovery import sweep
from finaudit.jobs.services import enqueue, wake_for_due_jobs
from finaudit.jobs.workers import SCHEDULER, report_alive, report_stopped
from finaudit.trail.verification import witness

logger = logging.getLogger(__name__)

ROUND_SECONDS = 2.0


def schedule(until: threading.Event) -> None:
    while not until.is_set():
        for duty in (show_life, sweep, enqueue_periodic, wake_for_due_jobs, witness):
            try:
                close_old_connections()
                duty()
            except Exception:
                logger.warning("The scheduler could not %s, and tries again.", duty.__name__, exc_info=True)
        until.wait(ROUND_SECONDS)
    with suppress(DatabaseError):
        report_stopped()


def show_life() -> None:
    report_alive(SCHEDULER)


def enqueue_periodic() -> None:
    """The last job's row says when it is due again, so restarts neither skip nor repeat periodic work."""
    for name, kind in KINDS.items():
        if kind.every:
            earlier = Job.objects.filter(kind=name, portfolio=None, user=None)
            if not earlier.filter(
                Q(state__in=ACTIVE) | Q(created_at__gt=timezone.now() - kind.every)
            ).exists():
                earlier.filter(state=JobState.SUCCEEDED).delete()
                enqueue(name)

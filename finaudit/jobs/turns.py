"""Whose turn it is. The broker only wakes a worker, so the order is the same on every broker."""

import threading
from datetime import timedelta
from uuid import uuid4

from django.db import IntegrityError, transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Now
from django.utils import timezone

from finaudit.jobs.kinds import Queue
from finaudit.jobs.models import Job, JobState, is_due
from finaudit.jobs.workers import worker_name

# How many jobs a worker runs at once, and how many of those one portfolio may have.
PLACES = {Queue.SHORT: 4, Queue.LONG: 3}
PLACES_OF_A_PORTFOLIO = {Queue.SHORT: 3, Queue.LONG: 1}
# Upkeep that has been passed over for this long takes its turn like any other job.
PATIENCE = timedelta(minutes=10)
# Upkeep that is about to end is not worth interrupting.
GIVE_WAY_AFTER = timedelta(seconds=3)

_counting_places = threading.Lock()


def claim_a_place(queue: Queue) -> Job | None:
    """As `claim`, for a worker: it keeps a place free of each portfolio, and all but one free of upkeep."""
    with _counting_places:
        own = Job.objects.filter(state=JobState.RUNNING, queue=queue, worker=worker_name())
        held = own.values("portfolio").annotate(places=Count("pk"))
        full = held.filter(places__gte=PLACES_OF_A_PORTFOLIO[queue], portfolio__isnull=False)
        room = ~Q(portfolio__in=full.values("portfolio")) & (
            Q(upkeep=False) | ~Exists(own.filter(upkeep=True))
        )
        return _take(_in_line().filter(room, queue=queue))


def claim(queue: str | None = None) -> Job | None:
    """Take the next job that is due and whose lock is free. Of workers that race, one wins."""
    return _take(_in_line().filter(queue=queue) if queue else _in_line())


def is_in_the_way(job: Job) -> bool:
    """Whether someone waits for the lock or the place that this upkeep holds. It gives way only once."""
    if not job.upkeep or job.attempts > 1:
        return False
    same = Q(queue=job.queue) | Q(lock=job.lock) & ~Q(lock="")
    since = timezone.now() - GIVE_WAY_AFTER
    return Job.objects.filter(
        same, state=JobState.QUEUED, upkeep=False, portfolio=job.portfolio_id, run_after__lt=since
    ).exists()


def _in_line() -> QuerySet[Job]:
    """Upkeep last; before it, first the portfolios with the fewest jobs at work; then the oldest job."""
    due, retry = is_due(), Q(state=JobState.QUEUED, attempts__gt=0)
    can_wait = Q(upkeep=True, run_after__gt=timezone.now() - PATIENCE)
    wanted = Job.objects.filter(due | retry, upkeep=False, lock=OuterRef("lock"))  # a retry keeps its place
    held = Job.objects.filter(state=JobState.RUNNING, lock=OuterRef("lock"))
    behind = Exists(held) | Exists(wanted.filter(pk__lt=OuterRef("pk"))) | Q(can_wait, Exists(wanted))
    at_work = Job.objects.filter(state=JobState.RUNNING, portfolio=OuterRef("portfolio")).values("portfolio")
    return (
        Job.objects.filter(due, Q(lock="") | ~Q(behind))
        .alias(can_wait=can_wait, at_work=Subquery(at_work.annotate(jobs=Count("pk")).values("jobs")))
        .order_by("can_wait", F("at_work").asc(nulls_first=True), "pk")
    )


def _take(line: QuerySet[Job]) -> Job | None:
    for pk in line.values_list("pk", flat=True)[:20]:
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

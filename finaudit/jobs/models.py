from pathlib import PurePosixPath
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.db.models.lookups import GreaterThan
from django.urls import reverse
from django.utils import timezone

from finaudit.jobs.kinds import Queue
from finaudit.trail.visibility import open_to


class JobState(models.TextChoices):
    QUEUED = "queued", "Waiting"
    RUNNING = "running", "Running"
    SUCCEEDED = "succeeded", "Finished"
    FAILED = "failed", "Failed"
    CANCELLED = "cancelled", "Cancelled"


ACTIVE = [JobState.QUEUED, JobState.RUNNING]


def is_due() -> Q:
    """Waiting jobs whose pause is over. A clock that was set back neither makes a pause nor lengthens one."""
    now = timezone.now()
    no_pause = Q(run_after=F("created_at"))
    set_back = Q(GreaterThan(Coalesce("started_at", "created_at"), now))
    return Q(state=JobState.QUEUED) & (Q(run_after__lte=now) | no_pause | set_back)


def _is_deferred() -> Q:
    return Q(state=JobState.QUEUED, upkeep=True, attempts=0) & ~is_due()


class JobQuerySet(models.QuerySet["Job"]):
    def visible_to(self, user: Any) -> Self:
        """Jobs in the user's portfolios, unless private to someone else, and the user's own outside any."""
        if not user.is_authenticated:
            return self.none()
        return self.filter(open_to(user) | Q(portfolio=None, user=user), Q(private=False) | Q(user=user))

    def active(self) -> Self:
        return self.filter(state__in=ACTIVE)

    def deferred(self) -> Self:
        """Upkeep that is gathering changes, and has been put off until `run_after`."""
        return self.filter(_is_deferred())

    def under_way(self) -> Self:
        return self.active().exclude(_is_deferred())


class Job(models.Model):
    State = JobState

    kind = models.CharField(max_length=60)
    label = models.TextField()
    queue = models.CharField(max_length=5, choices=Queue)
    arguments = models.JSONField(default=dict)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="jobs")
    portfolio = models.ForeignKey("portfolios.Portfolio", models.CASCADE, null=True, related_name="jobs")
    engagement_id = models.BigIntegerField(null=True)
    private = models.BooleanField(default=False, help_text="Only its author sees it.")
    lock = models.CharField(max_length=80, blank=True)
    upkeep = models.BooleanField(default=False, help_text="Nobody waits for it, so other jobs go first.")

    state = models.CharField(max_length=9, choices=JobState, default=JobState.QUEUED)
    progress = models.FloatField(default=0)
    step = models.TextField(blank=True, help_text="What it is doing, in words for the user.")
    cancel_requested = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    result_url = models.TextField(blank=True)
    result_file = models.FileField(max_length=400, blank=True)

    attempts = models.PositiveSmallIntegerField(default=0)
    token = models.UUIDField(null=True, help_text="Only the attempt that holds it may write.")
    worker = models.CharField(max_length=300, blank=True)
    heartbeat_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    run_after = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "queue"], name="job_state"),
            models.Index(fields=["kind", "portfolio"], name="job_kind"),
            models.Index(fields=["portfolio", "state", "kind"], name="job_of_portfolio"),
        ]
        constraints = [
            models.CheckConstraint(condition=Q(state__in=JobState.values), name="job_state_known"),
            models.UniqueConstraint(
                fields=["lock"], condition=Q(state=JobState.RUNNING) & ~Q(lock=""), name="one_job_per_lock"
            ),
        ]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("jobs:job", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def is_deferred(self) -> bool:
        waits = self.state == JobState.QUEUED and self.upkeep and not self.attempts
        return waits and self.created_at <= timezone.now() < self.run_after

    @property
    def percent(self) -> int:
        return round(100 * self.progress)

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.result_file.name or "").name


class Worker(models.Model):
    """A worker process and when it last showed life. Pages use it to say that none is running."""

    name = models.CharField(max_length=300, primary_key=True)
    queue = models.CharField(max_length=5, choices=Queue)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

"""Model runs, and the rankings that they give.

A ranking is one run's scores for one snapshot, revised for the small changes since. The run of a portfolio's
current ranking is its active run.
Runs and rankings are written unseen and appear when they are given their time of publication.
"""

import json
from functools import cached_property
from typing import Any, Self

from django.conf import settings as django_settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from finaudit.portfolios.models import MemberQuerySet, Portfolio, Snapshot
from finaudit.risk.columns import COLUMNS, ColumnSource, ListColumn
from finaudit.risk.scales import Scale, scale_of
from finaudit.web import formats


class Occasion(models.TextChoices):
    DATA = "data", "Followed the data"
    REQUEST = "request", "Chosen settings"
    SCHEDULE = "schedule", "Scheduled retraining"
    REPAIR = "repair", "Replaced an unreadable model"


class RunStanding(models.TextChoices):
    ACTIVE = "active", "Active"
    RETIRED = "retired", "Was active"
    WAITING = "waiting", "Waits for a manager"
    UNUSED = "unused", "Never active"


class ModelRunQuerySet(MemberQuerySet["ModelRun"]):
    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user).filter(finished_at__isnull=False)

    def with_standing(self) -> Self:
        """Gives each run its `standing`. A scheduled one stops waiting once a later run has been active."""
        published = Ranking.objects.filter(published_at__isnull=False)
        own = published.filter(run=OuterRef("pk"))
        later = published.filter(portfolio=OuterRef("portfolio"), run__number__gt=OuterRef("number"))
        return self.annotate(
            standing=models.Case(
                models.When(Exists(own.filter(is_current=True)), then=models.Value(RunStanding.ACTIVE)),
                models.When(Exists(own), then=models.Value(RunStanding.RETIRED)),
                models.When(
                    ~Exists(later), occasion=Occasion.SCHEDULE, then=models.Value(RunStanding.WAITING)
                ),
                default=models.Value(RunStanding.UNUSED),
            )
        )

    def in_standing(self, standing: RunStanding) -> Self:
        return self.with_standing().filter(Q(standing=standing))

    def waiting(self) -> "ModelRun | None":
        """The latest scheduled run that waits for a manager."""
        scheduled = self.filter(occasion=Occasion.SCHEDULE, finished_at__isnull=False)
        return scheduled.in_standing(RunStanding.WAITING).order_by("number").last()


class ModelRun(models.Model):
    """A training on a snapshot. Once it is finished, a database trigger refuses any change to it."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="runs", db_index=False)
    number = models.PositiveIntegerField()
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="runs")
    author = models.ForeignKey(django_settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    occasion = models.CharField(max_length=8, choices=Occasion, default=Occasion.DATA)
    note = models.TextField(blank=True, help_text="Why it did or did not take over, or what it replaces.")
    settings = models.JSONField()
    libraries = models.JSONField(help_text="The version of each library that made it.")
    summary = models.JSONField(help_text="The few lines of the report that lists and rankings show.")
    report_file = models.FileField(max_length=255)
    model_file = models.FileField(max_length=255)
    model_sha256 = models.CharField(max_length=64)
    finished_at = models.DateTimeField(null=True)

    objects = ModelRunQuerySet.as_manager()

    standing: RunStanding

    class Meta:
        constraints = [models.UniqueConstraint(fields=["portfolio", "number"], name="one_run_per_number")]

    def __str__(self) -> str:
        return f"Model run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("risk:run", args=[self.portfolio_id, self.number])

    @property
    def scale(self) -> Scale:
        return scale_of(self.summary["meaning"])

    @cached_property
    def report(self) -> dict[str, Any]:
        """A `scoring.results.report.Report`, whose validation has the count `tested` in place of its rows."""
        with self.report_file.open() as file:
            return json.load(file)

    @property
    def score_label(self) -> str:
        """Such as "Probability of “Failed”"."""
        return f"{self.scale.heading} {self.summary['of']}".strip()

    @property
    def concern(self) -> str:
        """The one whose signs it ranks by, if any."""
        return self.summary.get("concern", "")

    @property
    def exposure(self) -> str:
        """The name of that column, if any."""
        return self.settings.get("exposure") or ""

    @property
    def unit(self) -> str:
        """Of the expected loss and the exposure, such as "in thousand EUR"."""
        return self.summary.get("unit", "in the unit of the loss column" * self.summary["has_losses"])

    def last_ranking(self) -> "Ranking | None":
        return self.rankings.filter(published_at__isnull=False).order_by("pk").last()

    def period_labels(self) -> dict[str, str]:
        """What the user calls each period's end."""
        ranking = self.last_ranking() or Ranking.objects.current_of(self.portfolio)
        return dict(ranking.periods) if ranking else {}

    def scores_like(self, other: "ModelRun") -> bool:
        """Whether a cut-off means the same in both runs."""
        names = ("method", "meaning", "of", "has_losses")
        same_unit = not self.summary["has_losses"] or self.exposure == other.exposure
        return same_unit and all(self.summary[name] == other.summary[name] for name in names)


class RankingQuerySet(MemberQuerySet["Ranking"]):
    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user).filter(published_at__isnull=False)

    def current_of(self, portfolio: Portfolio) -> "Ranking | None":
        current = self.filter(portfolio=portfolio, is_current=True)
        return current.select_related("run", "snapshot").defer("watched").first()


class Ranking(models.Model):
    """The current one has `Score` rows. Of those before it, a run's first and last keep a `scores_file`."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="rankings")
    run = models.ForeignKey(ModelRun, models.PROTECT, related_name="rankings")
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="rankings")
    version = models.PositiveIntegerField(default=0, help_text="Of the data that it shows.")
    sha256 = models.CharField(
        max_length=64, default="", help_text="The snapshot's, chained with each change."
    )
    rows = models.PositiveIntegerField(default=0)
    revision = models.PositiveIntegerField(default=0)
    rescored = models.PositiveIntegerField(default=0, help_text="Entities, over all its revisions.")
    cutoffs = models.JSONField(help_text="The least priority in the high and in the medium band.")
    previous_cutoffs = models.JSONField(default=dict, help_text="Before the last revision.")
    has_saved_bands = models.BooleanField(default=False, help_text="A manager chose the cut-offs.")
    capacity = models.PositiveIntegerField(null=True, help_text="The size of the high band, where chosen.")
    old_until = models.DateField(null=True, help_text="Latest figures from this day or earlier are old.")
    muted = models.JSONField(help_text="By period, the columns that changed meaning and move no score.")
    watched = models.JSONField(null=True, help_text="The counts that `muted` follows from.")
    drift = models.JSONField(help_text="The findings on its snapshot.")
    counts = models.JSONField(help_text="The listed entities in each band.")
    periods = models.JSONField(help_text="The end and label of each period, latest first.")
    model_columns = models.JSONField(default=list, help_text="The names of the columns that its model gave.")
    has_losses = models.BooleanField()
    scores_file = models.FileField(max_length=255, blank=True)
    published_at = models.DateTimeField(null=True)
    updated_at = models.DateTimeField(null=True)
    is_current = models.BooleanField(default=False)

    objects = RankingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["portfolio"], condition=Q(is_current=True), name="one_current_ranking"
            )
        ]

    def __str__(self) -> str:
        return f"Ranking by {str(self.run).lower()}"

    @property
    def columns(self) -> list[ListColumn]:
        return [c for c in COLUMNS if c.source is not ColumnSource.MODEL or c.name in self.model_columns]

    @property
    def listed(self) -> int:
        return sum(self.counts.values())

    @property
    def priority_name(self) -> str:
        """The field of `Score` that the order and the bands go by."""
        return "expected_loss" if self.has_losses else "score"

    def cutoff_text(self, band: str) -> str:
        least = self.cutoffs[band]
        return (
            f"an expected loss of {formats.number(least)} ({self.run.unit})"
            if self.has_losses
            else self.run.scale.text(least)
        )

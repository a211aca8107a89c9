"""The files that come in as imports, and those that go to analyses as snapshots."""

import secrets
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.urls import reverse

from finaudit.portfolios.models.portfolio import MemberQuerySet, Portfolio
from finaudit.trail.visibility import open_to


class ImportQuerySet(models.QuerySet["Import"]):
    def visible_to(self, user: Any) -> Self:
        return self.filter(open_to(user))

    def light(self) -> Self:
        """For lists, without the fields that may be large."""
        return self.defer("options", "figures_mapping", "preview", "report")


class Import(models.Model):
    """One file or API batch of any kind, applied whole or not at all. See `imports/uploads.py`."""

    class State(models.TextChoices):
        READING = "reading", "Being read"
        DRAFT = "draft", "Not confirmed"
        RUNNING = "running", "In progress"
        REVIEW = "review", "Changes to confirm"
        APPLIED = "applied", "Imported"
        UNCHANGED = "unchanged", "Nothing new"
        FAILED = "failed", "Not imported"
        UNDONE = "undone", "Undone"
        PURGED = "purged", "Purged"

    OPEN = (State.READING, State.DRAFT, State.REVIEW, State.FAILED)
    """The states in which it has changed nothing, and can be corrected, confirmed or discarded."""

    kind = models.CharField(max_length=20, default="figures")
    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="imports")
    engagement_id = models.BigIntegerField(null=True, help_text="Its closed team hides the import too.")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    name = models.CharField(max_length=255)
    file = models.FileField(max_length=255, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64)
    second_name = models.CharField(max_length=255, blank=True)
    second_file = models.FileField(max_length=255, blank=True, help_text="Such as a ledger's trial balance.")
    scratch = models.CharField(
        max_length=255, blank=True, help_text="A file that ends with the import, and that no backup takes."
    )
    about = models.JSONField(default=dict, help_text="What the user said of the file, such as whose it is.")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    options = models.JSONField(default=dict, help_text="How the file is read, as the user confirmed it.")
    figures_mapping = models.JSONField(null=True, help_text="How it went into the portfolio's columns.")
    sheets = models.JSONField(default=list)
    questions = models.JSONField(default=list, help_text="Those that are open.")
    preview = models.JSONField(default=dict, help_text="What a draft's page shows beside the report.")
    report = models.JSONField(default=dict)
    summary = models.TextField(blank=True, help_text="What it added and changed, for lists.")
    error = models.TextField(blank=True)
    job_id = models.PositiveBigIntegerField(null=True)
    version = models.PositiveIntegerField(null=True, help_text="The version that it published.")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    objects = ImportQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("portfolios:import", args=[self.portfolio_id, self.pk])

    @property
    def kind_label(self) -> str:
        from finaudit.portfolios.imports.kinds import kind_of

        return kind_of(self).label

    @property
    def sole_key(self) -> str:
        """That of the one entity which the whole file is about, if it is known to be so."""
        return self.about.get("entity_key") or self.options.get("entity") or ""

    @property
    def mapping(self) -> dict[str, Any]:
        """How it is read. An applied batch keeps that only once, in `figures_mapping`."""
        return self.options or self.figures_mapping or {}

    @property
    def can_be_read(self) -> bool:
        """A failed import may have lost its file, and with it what its preview showed."""
        return self.state != self.State.FAILED or bool(self.file or self.scratch or self.preview)

    @property
    def is_proven(self) -> bool:
        """Whether the whole file was read as `options` say, and nothing stands in the way."""
        waiting = self.state in (self.State.DRAFT, self.State.REVIEW)
        return waiting and "reading" in self.report and not (self.error or self.questions)

    @property
    def writer(self) -> str:
        """The name under which it holds the portfolio while it is applied or undone."""
        return f"import-{self.pk or secrets.token_hex(4)}"


class Snapshot(models.Model):
    """The frozen table of one version, as a Parquet file. See `snapshots.py`."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="snapshots", db_index=False)
    version = models.PositiveIntegerField()
    file = models.FileField(max_length=255)
    sha256 = models.CharField(max_length=64)
    rows = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    objects = MemberQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["portfolio", "version"], name="one_snapshot")]

    def __str__(self) -> str:
        return f"Snapshot {self.sha256[:12]}"

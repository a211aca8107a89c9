"""A ledger, the results of testing it, and what auditors made of its entries.

A line is known by its row in the file, and an entry by its first line's row. So marks outlive a new run.
"""

from decimal import Decimal
from functools import cached_property
from typing import Self, TypeVar

from django.db import models
from django.db.models import Q
from django.urls import reverse

from finaudit.accounts.models import User
from finaudit.books.journal.summary import JournalSummary
from finaudit.cases.models import Engagement, Evidence
from finaudit.jobs.models import Job
from finaudit.portfolios.models import Entity, Import
from finaudit.readers.journal.fields import WORDS, Field
from finaudit.readers.report import ReadingReport

M = TypeVar("M", bound=models.Model)


class EngagementWork(models.QuerySet[M]):
    def visible_to(self, user: User) -> Self:
        return self.filter(engagement__in=Engagement.objects.visible_to(user))


class LedgerQuerySet(EngagementWork["Ledger"]):
    def visible_to(self, user: User) -> Self:
        return super().visible_to(user).filter(discarded=False)

    def untested(self) -> Self:
        return self.filter(discarded=False, run=None)


class Ledger(models.Model):
    """One file of an entity's journal lines or payments. It has no lines until a `run` is published."""

    engagement = models.ForeignKey(Engagement, models.PROTECT, related_name="ledgers")
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="ledgers")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    name = models.CharField(max_length=255)
    file = models.FileField(max_length=255)
    sha256 = models.CharField(max_length=64)
    trial_name = models.CharField(max_length=255, blank=True)
    trial_file = models.FileField(max_length=255, blank=True)
    mapping = models.JSONField(default=dict, help_text="How the file is read, as the user last confirmed it.")
    settings = models.JSONField(default=dict)
    run = models.ForeignKey("Run", models.PROTECT, null=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    discarded = models.BooleanField(default=False)

    objects = LedgerQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["engagement", "entity", "sha256"],
                condition=Q(discarded=False),
                name="one_ledger_per_file",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("ledger:ledger", args=[self.pk])

    @property
    def imports(self) -> models.QuerySet[Import]:
        return Import.objects.filter(engagement_id=self.engagement_id, file=self.file.name)

    @property
    def draft(self) -> Import | None:
        """Its latest import, if that is not confirmed."""
        latest = self.imports.order_by("pk").last()
        return latest if latest and latest.state in (Import.State.READING, Import.State.DRAFT) else None

    @property
    def settings_in_force(self) -> dict[str, str]:
        """Its own, with the engagement's materiality unless it has another."""
        materiality = self.engagement.materiality
        return ({"materiality": f"{materiality:f}"} if materiality else {}) | self.settings

    @property
    def materiality_changed(self) -> bool:
        used = self.run.settings if self.run else {}
        return "materiality" not in self.settings and used.get("materiality") != self.settings_in_force.get(
            "materiality"
        )

    @property
    def has_work(self) -> bool:
        return self.marks.exists() or self.attachments.standing().exists() or self.samples.standing().exists()


class Run(models.Model):
    """One reading and testing of a ledger. It stays unseen until the ledger names it.

    `lines.files` describes its two files.
    """

    ledger = models.ForeignKey(Ledger, models.PROTECT, related_name="runs")
    created_at = models.DateTimeField(auto_now_add=True)
    mapping = models.JSONField()
    columns = models.JSONField()
    settings = models.JSONField()
    decimals = models.PositiveSmallIntegerField()
    summary_json = models.JSONField()
    report_json = models.JSONField()
    lines_file = models.FileField(max_length=255)
    lines_sha256 = models.CharField(max_length=64)
    ranking_file = models.FileField(max_length=255)
    ranking_sha256 = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"Tests of {self.ledger}"

    @cached_property
    def summary(self) -> JournalSummary:
        return JournalSummary.from_json(self.summary_json)

    @property
    def report(self) -> ReadingReport:
        return ReadingReport.from_json(self.report_json)

    @property
    def finding_count(self) -> int:
        """In a run that gathered no findings, each entry is one."""
        return self.summary.findings or self.summary.flagged

    def exact(self, minor: int) -> Decimal:
        return Decimal(minor).scaleb(-self.decimals)

    @property
    def has_other_side(self) -> bool:
        return Field.CONTRA in self.columns or (self.has("account") and self.summary.totals.double_entry)

    def has(self, column: str) -> bool:
        """False for a column of its lines that the ledger leaves empty."""
        if column == "other_side":
            return self.has_other_side
        column = "date" if column == "month" else column
        return column in self.columns or column not in (*WORDS, Field.DATE)

    @property
    def columns_read(self) -> list[tuple[str, str]]:
        return [(field.label, self.columns[field]) for field in Field if field in self.columns]

    @property
    def settings_used(self) -> list[tuple[str, str]]:
        from finaudit.books.entry_tests.catalogue import SETTINGS

        return [
            (setting.label, self.settings[key]) for key, setting in SETTINGS.items() if key in self.settings
        ]


class Verdict(models.TextChoices):
    EXPLAINED = "explained"
    EXCEPTION = "exception"


class Mark(models.Model):
    """An auditor's verdict on an entry. The trail keeps the earlier ones."""

    ledger = models.ForeignKey(Ledger, models.PROTECT, related_name="marks", db_index=False)
    entry_row = models.PositiveIntegerField()
    verdict = models.CharField(max_length=9, choices=Verdict)
    note = models.TextField(max_length=5_000)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    marked_at = models.DateTimeField(auto_now=True)
    version = models.PositiveIntegerField(default=1)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["ledger", "entry_row"], name="one_mark_per_entry"),
            models.CheckConstraint(condition=Q(verdict__in=Verdict.values), name="mark_verdict_known"),
        ]

    def __str__(self) -> str:
        return self.get_verdict_display()


class AttachmentQuerySet(models.QuerySet["Attachment"]):
    def standing(self) -> Self:
        return self.filter(evidence__withdrawn_because="")


class Attachment(models.Model):
    """That an entry was attached to a case. The case holds its own copy, as evidence."""

    ledger = models.ForeignKey(Ledger, models.PROTECT, related_name="attachments", db_index=False)
    entry_row = models.PositiveIntegerField()
    evidence = models.ForeignKey(Evidence, models.PROTECT, related_name="+")

    objects = AttachmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["ledger", "entry_row", "evidence"], name="attached_once")
        ]

    def __str__(self) -> str:
        return f"Row {self.entry_row} in {self.evidence}"

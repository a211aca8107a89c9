"""What a case holds: risks, procedures, evidence, review notes and its timeline."""

from __future__ import annotations

from django.db import models
from django.utils import timezone

from finaudit.accounts.models import User, name_in
from finaudit.cases.models.case import Assertion, Case
from finaudit.cases.models.engagement import Addendum


class Risk(models.Model):
    """The assessed risk of material misstatement for one assertion."""

    class Level(models.TextChoices):
        LOW = "low", "Low"
        MODERATE = "moderate", "Moderate"
        HIGH = "high", "High"
        SIGNIFICANT = "significant", "Significant"

    PARTS = ("assertion", "level", "reason")
    NEEDING_A_PROCEDURE = (Level.HIGH, Level.SIGNIFICANT)

    case = models.ForeignKey(Case, models.PROTECT, related_name="risks", db_index=False)
    assertion = models.CharField(max_length=16, choices=Assertion)
    level = models.CharField(max_length=12, choices=Level)
    reason = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["case", "assertion"], name="one_risk_per_assertion")]

    def __str__(self) -> str:
        return f"{self.get_assertion_display()}: {self.level}. {self.reason}".strip()


class ProcedureQuerySet(models.QuerySet["Procedure"]):
    def without_a_result(self) -> ProcedureQuerySet:
        """Done, yet blank. Only an earlier release stored such."""
        return self.filter(status=Procedure.Status.DONE, result="")


class Procedure(models.Model):
    class Status(models.TextChoices):
        TO_DO = "to_do", "To do"
        DONE = "done", "Done"
        NOT_APPLICABLE = "not_applicable", "Not applicable"

    case = models.ForeignKey(Case, models.PROTECT, related_name="procedures")
    text = models.TextField(max_length=2_000)
    assertion = models.CharField(max_length=16, choices=Assertion, blank=True)
    suggested_by = models.TextField(blank=True, help_text="The reason that it answers.")
    status = models.CharField(max_length=16, choices=Status, default=Status.TO_DO)
    result = models.TextField(max_length=20_000, blank=True)
    performed_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    performed_at = models.DateTimeField(null=True, blank=True)
    version = models.PositiveIntegerField(default=1)

    objects = ProcedureQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text


class Evidence(models.Model):
    """A file is stored under a random key; `name` is only ever shown. It can be withdrawn, never deleted."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="evidence")
    addendum = models.ForeignKey(Addendum, models.PROTECT, null=True, blank=True, related_name="evidence")
    procedure = models.ForeignKey(Procedure, models.SET_NULL, null=True, blank=True, related_name="evidence")
    name = models.CharField(max_length=255)
    description = models.CharField(max_length=500, blank=True)
    file = models.FileField(max_length=200)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    added_at = models.DateTimeField(default=timezone.now)
    withdrawn_because = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def late_by(self) -> str:
        """Who added it after the seal, by their name then."""
        return self.addendum.who if self.addendum else ""

    @property
    def remark(self) -> str:
        late = "Added after the seal." if self.addendum_id else ""
        withdrawn = f"Withdrawn: {self.withdrawn_because}" if self.withdrawn_because else ""
        return "\n".join(filter(None, [self.description, late, withdrawn]))


class ReviewNote(models.Model):
    case = models.ForeignKey(Case, models.PROTECT, related_name="review_notes")
    text = models.TextField(max_length=5_000)
    raised_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    raised_at = models.DateTimeField(default=timezone.now)
    response = models.TextField(max_length=20_000, blank=True)
    cleared_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    cleared_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text


class Activity(models.Model):
    """One line of a case's timeline. Notes and sign-offs are lines of it too."""

    class Kind(models.TextChoices):
        OPENED = "opened", "opened the case"
        STARTED = "started", "started work"
        PLANNED = "planned", "changed the plan"
        NOTED = "noted", "wrote a note"
        PROCEDURE_ADDED = "procedure_added", "added a procedure"
        PROCEDURE_CHANGED = "procedure_changed", "updated a procedure"
        PROCEDURE_REMOVED = "procedure_removed", "removed a procedure"
        EVIDENCE_ADDED = "evidence_added", "attached evidence"
        EVIDENCE_WITHDRAWN = "evidence_withdrawn", "withdrew evidence"
        EVIDENCE_LINKED = "evidence_linked", "linked evidence"
        RISKS_ASSESSED = "risks_assessed", "assessed the risks"
        MISSTATEMENT_ADDED = "misstatement_added", "recorded a misstatement"
        MISSTATEMENT_CHANGED = "misstatement_changed", "changed a misstatement"
        MISSTATEMENT_REMOVED = "misstatement_removed", "removed a misstatement"
        CONCLUDED = "concluded", "wrote the conclusion"
        SUBMITTED = "submitted", "submitted for review"
        VOIDED = "voided", "voided the submission by a change"
        RETURNED = "returned", "returned the case"
        NOTE_CLEARED = "review_note_cleared", "cleared a review note"
        APPROVED = "approved", "approved the case"
        REOPENED = "reopened", "reopened the case"

    SIGN_OFFS = (Kind.SUBMITTED, Kind.VOIDED, Kind.RETURNED, Kind.APPROVED, Kind.REOPENED)
    # Whoever does one of these is a preparer, and cannot approve the case.
    PREPARING = (
        *(Kind.PROCEDURE_ADDED, Kind.PROCEDURE_CHANGED, Kind.PROCEDURE_REMOVED),
        *(Kind.EVIDENCE_ADDED, Kind.EVIDENCE_WITHDRAWN, Kind.NOTE_CLEARED, Kind.CONCLUDED, Kind.SUBMITTED),
        *(Kind.MISSTATEMENT_ADDED, Kind.MISSTATEMENT_CHANGED, Kind.MISSTATEMENT_REMOVED),
        *(Kind.EVIDENCE_LINKED, Kind.RISKS_ASSESSED),
    )

    case = models.ForeignKey(Case, models.PROTECT, related_name="activities")
    kind = models.CharField(max_length=24, choices=Kind)
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    user_name = models.TextField(blank=True, db_default="", help_text="The name and email at the time.")
    text = models.TextField(max_length=20_000, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.who} {self.get_kind_display()}"

    @property
    def who(self) -> str:
        return name_in(self.user_name) or ("The rule" if self.kind == self.Kind.OPENED else "FinAudit")

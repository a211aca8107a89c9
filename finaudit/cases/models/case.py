"""A case: the work on one flagged entity, or on one area of its books."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Exists, Max, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.models.areas import AREAS
from finaudit.cases.models.engagement import Engagement, SelfReview, workers
from finaudit.portfolios.models import Entity, Membership, Role
from finaudit.portfolios.search.searchable_text import fold


class State(models.TextChoices):
    OPEN = "open", "Open"
    IN_PROGRESS = "in_progress", "In progress"
    IN_REVIEW = "in_review", "In review"
    RETURNED = "returned", "Returned"
    CLOSED = "closed", "Closed"


class Priority(models.IntegerChoices):
    URGENT = 4, "Urgent"
    HIGH = 3, "High"
    NORMAL = 2, "Normal"
    LOW = 1, "Low"


class Conclusion(models.TextChoices):
    CONFIRMED = "confirmed", "Confirmed"
    CLEARED = "cleared", "Cleared"
    INCONCLUSIVE = "inconclusive", "Inconclusive"


MEANINGS = {
    Conclusion.CONFIRMED: "The work supports the concern.",
    Conclusion.CLEARED: "The work explains what was flagged.",
    Conclusion.INCONCLUSIVE: "The evidence does not settle it.",
}


class Assertion(models.TextChoices):
    EXISTENCE = "existence", "Existence"
    OCCURRENCE = "occurrence", "Occurrence"
    COMPLETENESS = "completeness", "Completeness"
    ACCURACY = "accuracy", "Accuracy"
    VALUATION = "valuation", "Valuation and allocation"
    CUT_OFF = "cut_off", "Cut-off"
    CLASSIFICATION = "classification", "Classification"
    RIGHTS = "rights", "Rights and obligations"
    PRESENTATION = "presentation", "Presentation"


class CaseQuerySet(models.QuerySet["Case"]):
    def visible_to(self, user: User) -> CaseQuerySet:
        return self.filter(engagement__in=Engagement.objects.visible_to(user))

    def current_for(self, user: User) -> CaseQuerySet:
        """Without those of sealed engagements: last year's case does not answer this year's flag."""
        return self.filter(engagement__in=Engagement.objects.visible_to(user).unsealed())

    def assigned_to(self, user: User) -> CaseQuerySet:
        soonest = models.F("due_date").asc(nulls_last=True)
        own = self.visible_to(user).filter(assignee=user, engagement__portfolio__archived_at=None)
        return own.unfinished().order_by(soonest, "-priority", "pk")

    def unfinished(self) -> CaseQuerySet:
        return self.exclude(state=State.CLOSED)

    def overdue(self) -> CaseQuerySet:
        return self.unfinished().filter(due_date__lt=timezone.localdate())

    def editable_by(self, user: User) -> CaseQuerySet:
        """The cases that the user may add evidence to."""
        working = Membership.objects.filter(user=user).exclude(role=Role.VIEWER).values("portfolio")
        return self.visible_to(user).unfinished().filter(engagement__portfolio__in=working)

    def awaiting(self, user: User) -> CaseQuerySet:
        """The review queue: submitted cases that the user could approve, most pressing first."""
        managed = (
            workers().filter(user=user, role=Role.MANAGER, portfolio__archived_at=None).values("portfolio")
        )
        alone = SelfReview.objects.in_force().values("portfolio")
        prepared = Case.preparers.through.objects.filter(case=OuterRef("pk"), user=user)
        return (
            self.visible_to(user)
            .filter(state=State.IN_REVIEW, engagement__portfolio__in=managed)
            .filter(~Exists(prepared) | Q(engagement__portfolio__in=alone))
            .by_last("submitted", "-priority")
        )

    def by_last(self, kind: str, *first: str) -> CaseQuerySet:
        """In the order in which this last happened to them. The timeline's sequence tells, not the clock."""
        last = Max("activities", filter=Q(activities__kind=kind))
        place = Case.objects.filter(pk=OuterRef("pk")).annotate(last=last).values("last")
        return self.order_by(*first, models.Subquery(place), "pk")

    def prepared_by_their_reviewer(self) -> CaseQuerySet:
        return self.filter(preparers=models.F("reviewer"))


class FoldedEntity(models.TextField):
    """The entity's key and name at opening, and the area, as a search compares them. It spares a join."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        if add:
            model_instance.folded = fold(model_instance.entity.key, model_instance.title)
        return model_instance.folded


class Case(models.Model):
    """`score`, `band` and `rank` are those at opening, and never change.

    `amount` is a lone misstatement, given with the conclusion. Any others are its `misstatements`.

    The plan, the risks and the conclusion each have a version, and `submission` counts the submissions.
    A service that is told which one its caller saw refuses to act on any other.
    """

    engagement = models.ForeignKey(Engagement, models.PROTECT, related_name="cases")
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="cases")
    area = models.CharField(max_length=30, choices=AREAS, blank=True, default="", db_default="")
    number = models.PositiveIntegerField()
    entity_name = models.TextField()
    folded = FoldedEntity(editable=False, db_default="")
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    opened_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    opened_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    score = models.FloatField(null=True, blank=True)
    band = models.CharField(max_length=8, blank=True)
    rank = models.PositiveIntegerField(null=True, blank=True)
    period_end = models.DateField(null=True, blank=True)

    assignee = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.NORMAL)
    due_date = models.DateField(null=True, blank=True)
    plan_version = models.PositiveIntegerField(default=1)
    risks_version = models.PositiveIntegerField(default=1, db_default=1)

    conclusion = models.CharField(max_length=12, choices=Conclusion, blank=True)
    rationale = models.TextField(max_length=20_000, blank=True)
    amount = models.DecimalField(max_digits=15, decimal_places=2, null=True, blank=True)
    account = models.CharField(max_length=200, blank=True)
    assertion = models.CharField(max_length=16, choices=Assertion, blank=True)
    corrected = models.BooleanField(default=False)
    management_response = models.TextField(max_length=20_000, blank=True)
    conclusion_version = models.PositiveIntegerField(default=1)

    preparers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", blank=True)
    submission = models.PositiveIntegerField(default=0)
    submitted_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    submitted_at = models.DateTimeField(null=True, blank=True)
    approved_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    approved_at = models.DateTimeField(null=True, blank=True)
    self_review = models.BooleanField(default=False)
    outcome = models.BooleanField(null=True, blank=True)
    names = models.JSONField(
        default=dict,
        help_text="By id, the submitter's name and email at submission, and all others' at approval.",
    )

    objects = CaseQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["engagement", "state"]), models.Index(fields=["state", "assignee"])]
        constraints = [
            models.UniqueConstraint(fields=["engagement", "number"], name="case_number_unique"),
            models.UniqueConstraint(
                fields=["engagement", "entity", "area"],
                condition=~Q(state="closed"),
                name="one_open_case_per_area",
            ),
            models.CheckConstraint(
                condition=Q(state="closed", approved_by__isnull=False)
                | ~Q(state="closed") & Q(approved_by=None),
                name="case_closed_by_approval",
            ),
            models.CheckConstraint(
                condition=Q(approved_by=None)
                | Q(self_review=True)
                | ~Q(approved_by=models.F("submitted_by")),
                name="case_approved_by_another",
            ),
        ]

    def __str__(self) -> str:
        return f"Case {self.number}: {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("cases:case", args=[self.pk])

    @property
    def title(self) -> str:
        return f"{self.entity_name} · {AREAS[self.area]}" if self.area else self.entity_name

    @property
    def meaning(self) -> str:
        return MEANINGS[Conclusion(self.conclusion)] if self.conclusion else ""

    @property
    def reviewed_by(self) -> User | None:
        """Whoever approved it and, until then, the manager named in its plan."""
        return self.approved_by or self.reviewer

    @property
    def misstated(self) -> Decimal | None:
        """Its one misstatement or, with several, their sum without signs. Prefetch `misstatements`."""
        amounts = [*filter(None, [self.amount]), *(each.amount for each in self.misstatements.all())]
        return sum(map(abs, amounts), Decimal()) if len(amounts) > 1 else next(iter(amounts), self.amount)

    @property
    def is_overdue(self) -> bool:
        return (
            self.state != State.CLOSED and self.due_date is not None and self.due_date < timezone.localdate()
        )


class Basis(models.Model):
    """What the author of a case saw. It refers to no other row, so nothing later can change it."""

    case = models.OneToOneField(Case, models.PROTECT, primary_key=True, related_name="basis")
    risk = models.JSONField(null=True)
    peers = models.JSONField(null=True)
    area = models.JSONField(null=True, help_text="For a case on an area: the `reasons` to look at it.")

    def __str__(self) -> str:
        return f"Basis of {self.case}"


class Tag(models.Model):
    case = models.ForeignKey(Case, models.PROTECT, related_name="tags")
    name = models.CharField(max_length=40, db_index=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["case", "name"], name="tag_once_per_case")]

    def __str__(self) -> str:
        return self.name

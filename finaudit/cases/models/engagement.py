"""An engagement, what is added to it after the seal, and the permission to review oneself."""

from __future__ import annotations

import datetime

from django.conf import settings
from django.db import models
from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone

from finaudit.accounts.models import User, name_in
from finaudit.portfolios.models import Membership, Portfolio, Role


class Standard(models.TextChoices):
    ISA = "isa", "ISA 230 (60 days)"
    PCAOB = "pcaob", "PCAOB AS 1215 (14 days)"


DAYS_TO_SEAL = {Standard.ISA: 60, Standard.PCAOB: 14}


class EngagementQuerySet(models.QuerySet["Engagement"]):
    def hidden_from(self, user: User) -> EngagementQuerySet:
        """Engagements that are closed to a team which the user is not on. No role is exempt."""
        return self.filter(team_only=True).exclude(team=user)

    def visible_to(self, user: User) -> EngagementQuerySet:
        hidden = Engagement.objects.hidden_from(user)
        return self.filter(portfolio__in=Portfolio.objects.visible_to(user)).exclude(pk__in=hidden)

    def unsealed(self) -> EngagementQuerySet:
        return self.filter(sealed_at=None)


class Engagement(models.Model):
    """One piece of audit work. Anything that writes into it calls `guard.lock_engagement` first."""

    class Rule(models.TextChoices):
        NONE = "", "Only when someone opens one"
        HIGH = "high", "For every entity that enters the high band"
        MEDIUM = "medium", "For every entity that enters the high or medium band"

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="engagements")
    name = models.CharField(max_length=120)
    materiality = models.DecimalField(max_digits=15, decimal_places=2, null=True, blank=True)
    report_date = models.DateField(null=True, blank=True)
    standard = models.CharField(max_length=8, choices=Standard, default=Standard.ISA)
    rule = models.CharField(max_length=8, choices=Rule, blank=True)
    team_only = models.BooleanField(default=False)
    team = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", blank=True)
    version = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(default=timezone.now)
    sealed_at = models.DateTimeField(null=True, blank=True)
    sealed_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")

    objects = EngagementQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.CheckConstraint(condition=Q(materiality__gt=0), name="engagement_materiality_positive"),
            models.CheckConstraint(
                condition=Q(sealed_at=None, sealed_by=None)
                | Q(sealed_at__isnull=False, sealed_by__isnull=False),
                name="engagement_seal_is_signed",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("cases:engagement", args=[self.pk])

    @property
    def seal_deadline(self) -> datetime.date | None:
        """The last day for assembling the final file, counted from the report date."""
        if self.report_date is None:
            return None
        return self.report_date + datetime.timedelta(days=DAYS_TO_SEAL[Standard(self.standard)])

    @property
    def seal_is_late(self) -> bool:
        deadline = self.seal_deadline
        return deadline is not None and timezone.localdate(self.sealed_at) > deadline


class Addendum(models.Model):
    """The only thing that can be added to a sealed engagement."""

    engagement = models.ForeignKey(Engagement, models.PROTECT, related_name="addenda")
    case = models.ForeignKey("cases.Case", models.PROTECT, null=True, blank=True, related_name="addenda")
    reason = models.CharField(max_length=500)
    text = models.TextField(max_length=20_000)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    author_name = models.TextField(db_default="", help_text="The name and email at the time.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.reason

    @property
    def who(self) -> str:
        return name_in(self.author_name)


class SelfReviewQuerySet(models.QuerySet["SelfReview"]):
    def in_force(self) -> SelfReviewQuerySet:
        """The permission lapses by itself for as long as a second person works in the portfolio."""
        shared = workers().values("portfolio").annotate(people=Count("pk")).filter(people__gt=1)
        return self.exclude(portfolio__in=shared.values("portfolio"))


class SelfReview(models.Model):
    """Present for a portfolio whose only worker may approve their own cases."""

    portfolio = models.OneToOneField(Portfolio, models.CASCADE, primary_key=True, related_name="+")

    objects = SelfReviewQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Self-review in {self.portfolio}"


def workers() -> models.QuerySet[Membership]:
    """The memberships of people who can work on cases."""
    return Membership.objects.filter(
        role__gte=Role.AUDITOR, user__is_active=True, user__is_service_account=False
    )

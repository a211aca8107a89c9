"""The decision that a flagged entity needs no case."""

from __future__ import annotations

from django.db import models
from django.db.models import Q
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.models.engagement import Engagement
from finaudit.portfolios.models import Entity, MemberQuerySet, Portfolio


class DismissalQuerySet(MemberQuerySet["Dismissal"]):
    def standing(self) -> DismissalQuerySet:
        return self.filter(lifted_at=None)

    def instead_of_a_case_in(self, engagement: Engagement) -> DismissalQuerySet:
        """What the engagement's report lists, until the seal fixes that."""
        own = self.standing().filter(portfolio=engagement.portfolio_id)
        return own.exclude(entity__in=engagement.cases.values("entity"))


class Dismissal(models.Model):
    """Belongs to the ranking, which every member sees, and so to no engagement."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="+")
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="dismissals")
    reason = models.TextField(max_length=2_000)
    score = models.FloatField()
    band = models.CharField(max_length=8)
    score_kind = models.CharField(max_length=40)
    version = models.PositiveIntegerField(default=0, help_text="That of the figures which were ranked.")
    dismissed_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    dismissed_at = models.DateTimeField(default=timezone.now)
    lifted_at = models.DateTimeField(null=True, blank=True)
    lifted_because = models.TextField(blank=True)

    objects = DismissalQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["entity"], condition=Q(lifted_at=None), name="one_standing_dismissal"
            )
        ]

    def __str__(self) -> str:
        return f"Dismissal of {self.entity}"

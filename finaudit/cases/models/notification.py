"""What a user is told about cases and rankings."""

from __future__ import annotations

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.models.case import Case
from finaudit.cases.models.engagement import Engagement
from finaudit.portfolios.models import Portfolio


class NotificationQuerySet(models.QuerySet["Notification"]):
    def visible_to(self, user: User) -> NotificationQuerySet:
        """Judged on reading, so someone who leaves a team loses its old notifications too."""
        of_rankings = Q(engagement=None, portfolio__in=Portfolio.objects.visible_to(user))
        return self.filter(
            Q(engagement__in=Engagement.objects.visible_to(user)) | of_rankings, recipient=user
        )

    def unread(self) -> NotificationQuerySet:
        return self.filter(read_at=None)


class Notification(models.Model):
    """One without an engagement is about the portfolio's ranking."""

    recipient = models.ForeignKey(User, models.CASCADE, related_name="+")
    portfolio = models.ForeignKey(Portfolio, models.CASCADE, related_name="+")
    engagement = models.ForeignKey(Engagement, models.CASCADE, null=True, blank=True, related_name="+")
    case = models.ForeignKey(Case, models.CASCADE, null=True, blank=True, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True, blank=True)
    email_due = models.BooleanField(default=False)

    objects = NotificationQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["recipient", "read_at"])]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        if about := self.case or self.engagement:
            return about.get_absolute_url()
        return reverse("risk:ranking", args=[self.portfolio_id], query={"band": "high"})

"""What the workbench keeps: back-tests, comparisons and the description of the data."""

from django.conf import settings as django_settings
from django.db import models

from finaudit.portfolios.models import MemberQuerySet, Portfolio
from finaudit.risk.models.runs import ModelRun


class Backtest(models.Model):
    """A run's last ranking against the outcomes that arrived after it. See `scoring.evaluation.backtest`."""

    run = models.OneToOneField(ModelRun, models.CASCADE, primary_key=True, related_name="backtest")
    ranked_at = models.DateTimeField()
    tested_at = models.DateTimeField(auto_now=True)
    result = models.JSONField()

    def __str__(self) -> str:
        return f"Back-test of {str(self.run).lower()}"


class Comparison(models.Model):
    """Models on the same folds of one snapshot. `result` is a `Leaderboard`."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="comparisons")
    author = models.ForeignKey(django_settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    version = models.PositiveIntegerField()
    snapshot_sha256 = models.CharField(max_length=64)
    result = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    objects = MemberQuerySet.as_manager()

    def __str__(self) -> str:
        return "Comparison of models"


class Exploration(models.Model):
    """The Data page of a portfolio's latest explored snapshot. See `scoring.exploration`."""

    portfolio = models.OneToOneField(Portfolio, models.PROTECT, primary_key=True, related_name="+")
    version = models.PositiveIntegerField()
    result = models.JSONField()

    objects = MemberQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Exploration of version {self.version}"

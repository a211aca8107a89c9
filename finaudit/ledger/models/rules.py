"""Saved queries, which join the tests of ledgers."""

from typing import Self

from django.db import models
from django.db.models import Q

from finaudit.accounts.models import User
from finaudit.ledger.lines.query import Query
from finaudit.ledger.models.ledgers import Ledger


class RuleQuerySet(models.QuerySet["Rule"]):
    def testing(self, ledger: Ledger) -> Self:
        """Whoever sees the ledger may see these."""
        own = Q(ledger__engagement=ledger.engagement_id, ledger__entity=ledger.entity_id)
        return self.filter(own | Q(ledger=None))


class Rule(models.Model):
    """It stays with the client and engagement of its `ledger`. With none it is the firm's."""

    ledger = models.ForeignKey(Ledger, models.PROTECT, null=True, related_name="rules")
    name = models.CharField(max_length=80)
    query_json = models.JSONField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RuleQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def query(self) -> Query:
        return Query(**self.query_json)

    @property
    def key(self) -> str:
        """Its key among a run's tests."""
        return f"rule_{self.pk}"

    @property
    def for_firm(self) -> bool:
        return self.ledger_id is None

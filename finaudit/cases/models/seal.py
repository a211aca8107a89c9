"""What a sealed engagement's papers take from outside it, as it stood at the seal."""

from django.db import models

from finaudit.accounts.models import User
from finaudit.cases.models.dismissal import Dismissal
from finaudit.cases.models.engagement import Engagement


class Seal(models.Model):
    """`names` has people's signatures and `entity_names` entities' names, each by id.

    `team` is the closed team that sealed it. `Engagement.team` goes on saying who may read it.
    """

    engagement = models.OneToOneField(Engagement, models.PROTECT, primary_key=True, related_name="seal")
    portfolio_name = models.CharField(max_length=120)
    time_zone = models.CharField(max_length=64)
    names = models.JSONField(default=dict)
    entity_names = models.JSONField(default=dict)
    team = models.ManyToManyField(User, related_name="+", blank=True)
    dismissals = models.ManyToManyField(Dismissal, related_name="seals", blank=True)

    def __str__(self) -> str:
        return f"Seal of {self.engagement}"

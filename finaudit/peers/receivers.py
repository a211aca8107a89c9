"""Keep peer groups in step with the data and the ranking."""

from datetime import timedelta
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from clustering.settings import FEWEST_ROWS
from finaudit.jobs.services import enqueue
from finaudit.peers.services import RECOUNT, SEGMENT, withdraw_segmentation
from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.signals import data_changed
from finaudit.risk.signals import ranking_published

LARGE, FEW_CHANGES, GATHERING = 50_000, 100, timedelta(minutes=15)


@receiver(data_changed)
def refresh_groups(portfolio: Portfolio, version: int, user: Any, **_: Any) -> None:
    """A large portfolio's groups take minutes to form and hardly feel a correction, so those are gathered."""
    if portfolio.observation_count < FEWEST_ROWS:
        return withdraw_segmentation(user=user, portfolio=portfolio)
    changed = portfolio.observations.filter(added_in=version)[: FEW_CHANGES + 1].count()
    gather = portfolio.observation_count > LARGE and 0 < changed <= FEW_CHANGES
    job = enqueue(SEGMENT, portfolio=portfolio, delay=GATHERING * gather)
    if not gather:
        portfolio.jobs.filter(pk=job.pk).update(run_after=timezone.now())


@receiver(ranking_published)
def recount_high_risk(portfolio: Portfolio, **_: Any) -> None:
    enqueue(RECOUNT, portfolio=portfolio)

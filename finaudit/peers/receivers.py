"""Keep peer groups in step with the data and the ranking."""

from typing import Any

from django.dispatch import receiver

from clustering.settings import FEWEST_ROWS
from finaudit.jobs.services import enqueue
from finaudit.peers.services import RECOUNT, SEGMENT, withdraw_segmentation
from finaudit.portfolios.gathering import follow_change
from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.signals import data_changed
from finaudit.risk.moves import Moves
from finaudit.risk.signals import ranking_published


@receiver(data_changed)
def refresh_groups(portfolio: Portfolio, user: Any, **_: Any) -> None:
    if portfolio.observation_count < FEWEST_ROWS:
        return withdraw_segmentation(user=user, portfolio=portfolio)
    follow_change(portfolio, SEGMENT)


@receiver(ranking_published)
def recount_high_risk(portfolio: Portfolio, moves: Moves, **_: Any) -> None:
    """Small changes that are being gathered are counted when the groups are formed, as their pages say."""
    gathered = moves.of_small_change and portfolio.jobs.deferred().filter(kind=SEGMENT).exists()
    if not gathered and moves.may_touch_the_high_band():
        enqueue(RECOUNT, portfolio=portfolio, upkeep=True)

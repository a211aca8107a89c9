from typing import Any

from django.dispatch import receiver

from finaudit.portfolios.gathering import follow_change
from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.signals import data_changed

COMPARE = "reports.compare"


@receiver(data_changed)
def follow_data(portfolio: Portfolio, version: int, **_: Any) -> None:
    if portfolio.schema.reports or portfolio.schema_at(version - 1).reports:
        follow_change(portfolio, COMPARE)

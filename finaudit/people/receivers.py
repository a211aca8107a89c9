from typing import Any

from django.dispatch import receiver

from finaudit.people.services import request_directory
from finaudit.portfolios.models import EntityKind, Portfolio
from finaudit.portfolios.signals import data_changed


@receiver(data_changed)
def follow_data(portfolio: Portfolio, **_: Any) -> None:
    if portfolio.entity_kind == EntityKind.PERSON:
        request_directory(portfolio)

from typing import Any

from django.dispatch import receiver

from finaudit.portfolios.models import Entity
from finaudit.portfolios.signals import entities_merged


@receiver(entities_merged)
def follow_merger(entity: Entity, into: Entity, **_: Any) -> None:
    portfolio = entity.portfolio
    portfolio.trial_balances.filter(entity_key=entity.key).update(entity_key=into.key)
    if not portfolio.account_mappings.filter(entity_key=into.key).exists():
        portfolio.account_mappings.filter(entity_key=entity.key).update(entity_key=into.key)

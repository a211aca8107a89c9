from typing import Any

from django.dispatch import receiver

from finaudit.portfolios.models import Entity
from finaudit.portfolios.signals import entities_merged


@receiver(entities_merged)
def follow_merger(entity: Entity, into: Entity, **_: Any) -> None:
    """A seal covers whose ledger it is."""
    entity.ledgers.filter(engagement__sealed_at=None).update(entity=into)

from typing import Any

from django.dispatch import receiver

from finaudit.jobs.services import enqueue
from finaudit.people.services import DIRECTORY
from finaudit.portfolios.gathering import pause_for
from finaudit.portfolios.models import Entity, EntityKind, Portfolio
from finaudit.portfolios.signals import data_changed, entities_merged


@receiver(data_changed)
def follow_data(portfolio: Portfolio, **_: Any) -> None:
    if portfolio.entity_kind == EntityKind.PERSON:
        pause = pause_for(portfolio, DIRECTORY)
        enqueue(DIRECTORY, portfolio=portfolio, upkeep=bool(pause), delay=pause)


@receiver(entities_merged)
def follow_merger(entity: Entity, into: Entity, version: int, **_: Any) -> None:
    current = entity.address_assignments.filter(removed_in=None)
    addresses = list(current.values_list("address", flat=True))
    current.update(removed_in=version)
    for address in addresses:
        into.address_assignments.create(portfolio_id=into.portfolio_id, address=address, added_in=version)

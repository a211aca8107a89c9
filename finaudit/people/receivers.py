from typing import Any

from django.dispatch import receiver

from finaudit.people.services import request_directory
from finaudit.portfolios.models import Entity, EntityKind, Portfolio
from finaudit.portfolios.signals import data_changed, entities_merged


@receiver(data_changed)
def follow_data(portfolio: Portfolio, **_: Any) -> None:
    if portfolio.entity_kind == EntityKind.PERSON:
        request_directory(portfolio)


@receiver(entities_merged)
def follow_merger(entity: Entity, into: Entity, version: int, **_: Any) -> None:
    current = entity.address_assignments.filter(removed_in=None)
    addresses = list(current.values_list("address", flat=True))
    current.update(removed_in=version)
    for address in addresses:
        into.address_assignments.create(portfolio_id=into.portfolio_id, address=address, added_in=version)

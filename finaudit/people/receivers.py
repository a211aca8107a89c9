from typing import TYPE_CHECKING, Any

from django.dispatch import receiver

from finaudit.people.services import request_directory
from finaudit.portfolios.models import EntityKind, Portfolio, Snapshot
from finaudit.portfolios.signals import data_changed, mail_wanted

if TYPE_CHECKING:
    from finaudit.portfolios.data.tables import Frozen
    from scoring.dataset import Dataset


@receiver(data_changed)
def follow_data(portfolio: Portfolio, **_: Any) -> None:
    if portfolio.entity_kind == EntityKind.PERSON:
        request_directory(portfolio)


@receiver(mail_wanted)
def supply_mail(snapshot: Snapshot, frozen: "Frozen", **_: Any) -> "Dataset":
    from finaudit.people.stored_messages import dataset_with_mail

    return dataset_with_mail(snapshot, frozen)

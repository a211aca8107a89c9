"""An entity that has no figures yet, such as the company of a first ledger."""

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.models import Entity, Portfolio, Role
from finaudit.portfolios.search.searchable_text import fold
from finaudit.trail.services import record


@transaction.atomic
def find_or_add_entity(*, user: User, portfolio: Portfolio, key: str) -> Entity:
    require_role(user, portfolio, Role.AUDITOR)
    if found := portfolio.entities.published().filter(key=key).first():
        return found
    if former := portfolio.entities.filter(key=key, merged_into__isnull=False).first():
        return Entity.objects.get(pk=former.merged_into_id or 0)
    with writing(portfolio) as draft:
        # One that an undo removed still has its row.
        entity, _ = portfolio.entities.update_or_create(
            key=key,
            defaults={"added_in": draft.number},
            create_defaults={"added_in": draft.number, "folded": fold(key, "")},
        )
        draft.entities_gained += 1
        draft.publish(user=user, schema=portfolio.schema, summary=f"Added {key}")
        record(user=user, action="entity.added", summary=f"Added {key}", portfolio=portfolio, subject=entity)
    return entity

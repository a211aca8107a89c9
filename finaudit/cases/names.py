"""The names that signed work shows: those that it was signed with, whatever has been renamed since.

Papers, exports and pages print nobody with `str(user)`. They ask `names_in`, or the filter `named_in`.
"""

import datetime
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from finaudit.accounts.models import User, name_in
from finaudit.cases.models import Case, Engagement, Seal
from finaudit.portfolios.models import Entity
from finaudit.web.formats import day


@dataclass(frozen=True)
class Names:
    """Frozen names by id. Whatever is not frozen yet goes by its present name."""

    people: Mapping[str, str] = field(default_factory=dict)
    entities: Mapping[str, str] = field(default_factory=dict)

    def signature(self, person: User | None) -> str:
        return self.people.get(str(person.pk), person.signature) if person else ""

    def of(self, named: User | Entity | None) -> str:
        if isinstance(named, Entity):
            return self.entities.get(str(named.pk), str(named))
        return name_in(self.signature(named))

    def by(self, person: User | None, moment: datetime.datetime | None, separator: str = "\n") -> str:
        return f"{self.of(person)}{separator}{day(moment)}" if person else ""


def names_in(work: Case | Engagement) -> Names:
    """A case's names freeze as it is signed. Those of ledgers, samples and dismissals freeze at the seal."""
    if isinstance(work, Case):
        return Names(work.names)
    return Names(seal.names, seal.entity_names) if (seal := seal_of(work)) else Names()


def seal_of(engagement: Engagement) -> Seal | None:
    return getattr(engagement, "seal", None) if engagement.sealed_at else None


def portfolio_name(engagement: Engagement) -> str:
    return seal.portfolio_name if (seal := seal_of(engagement)) else engagement.portfolio.name


def team_names(engagement: Engagement) -> list[str]:
    return sorted(map(names_in(engagement).of, (seal_of(engagement) or engagement).team.all()))


def time_zone_of(engagement: Engagement) -> AbstractContextManager[Any]:
    """Within it, dates and times are those of the zone in which the engagement was sealed."""
    return timezone.override(seal.time_zone if (seal := seal_of(engagement)) else None)

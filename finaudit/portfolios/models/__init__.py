"""Portfolios and their versioned data.

`Portfolio.version` is the published version. Rows carry the versions in which they were added and
replaced, so a writer can prepare the next version unseen and publish it with one small update.
"""

from finaudit.portfolios.models.entities import CaseOutcome, Entity, EntityNote, Observation
from finaudit.portfolios.models.files import Import, Snapshot
from finaudit.portfolios.models.filings import Filing, Revision
from finaudit.portfolios.models.portfolio import (
    Concern,
    EntityKind,
    MemberQuerySet,
    Membership,
    Portfolio,
    Role,
    Version,
)
from finaudit.portfolios.models.reports import AnnualReport

__all__ = [
    "AnnualReport",
    "CaseOutcome",
    "Concern",
    "Entity",
    "EntityKind",
    "EntityNote",
    "Filing",
    "Import",
    "MemberQuerySet",
    "Membership",
    "Observation",
    "Portfolio",
    "Revision",
    "Role",
    "Snapshot",
    "Version",
]

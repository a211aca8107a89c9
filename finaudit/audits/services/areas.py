"""Opening the cases of a client audit, area by area."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from finaudit.accounts.models import User
from finaudit.audits.models import ClientAudit
from finaudit.cases.models import AREAS, Case
from finaudit.cases.services.opening import AlreadyOpen, open_case
from finaudit.errors import UserError


def open_areas(*, user: User, audit: ClientAudit, areas: Iterable[str], **plan: Any) -> list[Case]:
    """Areas that have an open case are skipped, so a retry is safe."""
    areas, cases = list(areas), []
    if not areas or not set(areas) <= AREAS.keys():
        raise UserError("Select at least one of the areas.")
    for area in areas:
        with suppress(AlreadyOpen):
            cases.append(
                open_case(user=user, engagement=audit.engagement, entity=audit.entity, area=area, **plan)
            )
    return cases

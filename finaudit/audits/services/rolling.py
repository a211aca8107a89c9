"""Next year's engagement, from this year's."""

import datetime

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.audits.models import Account, ClientAudit
from finaudit.audits.services.balances import begin_audit
from finaudit.audits.services.starting import engagement_name
from finaudit.books.accounts.books import NIL, month_end
from finaudit.cases.guard import lock_engagement, people_of
from finaudit.cases.misstatements import adjustments
from finaudit.cases.models import Case
from finaudit.cases.services.engagements import create_engagement
from finaudit.cases.services.opening import open_case
from finaudit.cases.services.recording import record_in
from finaudit.cases.suggestions import Suggestion
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.models import Role

_KEPT = ("label", "number", "name", "folded", "place", "area")


def next_year_end(audit: ClientAudit) -> datetime.date:
    if audit.year_end == month_end(audit.year_end):
        return month_end(audit.year_end, 12)
    return audit.year_end + datetime.timedelta(weeks=52)


@transaction.atomic
def roll_forward(
    *, user: User, audit: ClientAudit, year_end: datetime.date | None = None, name: str = ""
) -> ClientAudit:
    """It has the team, the accounts with their areas and final balances, and each area's procedures.

    Nothing of this year's engagement changes, so it may be sealed.
    """
    old = lock_engagement(user=user, engagement_id=audit.pk, role=Role.MANAGER, addendum=True)
    audit = ClientAudit.objects.get(pk=audit.pk)
    if audit.balances_id is None:
        raise Conflict("This audit has no balances to carry forward yet.")
    if ClientAudit.objects.filter(previous=audit).exists():
        raise Conflict(f"{old} was rolled forward already.")
    if (year_end := year_end or next_year_end(audit)) <= audit.year_end:
        raise UserError(f"The next year end must be after {audit.year_end}.")
    entity = audit.entity.merged_into or audit.entity
    engagement = create_engagement(
        user=user,
        portfolio=old.portfolio,
        name=name or engagement_name(year_end),
        team=people_of(old) if old.team_only else (),
        team_only=old.team_only,
        standard=old.standard,
    )
    following = begin_audit(
        user=user, engagement=engagement, entity=entity, year_end=year_end, previous=audit
    )
    adjusted = adjustments(audit.pk)
    Account.objects.bulk_create(
        (
            Account(
                audit=following,
                balance=NIL,
                prior_balance=account.balance + adjusted.get(account.pk, NIL),
                **{field: getattr(account, field) for field in _KEPT},
            )
            for account in audit.accounts.order_by("place")
        ),
        batch_size=500,
    )
    able = {role: set(people_of(engagement, role)) for role in (Role.AUDITOR, Role.MANAGER)}
    by_area: dict[str, list[Case]] = {}
    for case in old.cases.filter(entity=audit.entity).exclude(area="").order_by("number"):
        by_area.setdefault(case.area, []).append(case)
    for area, cases in by_area.items():
        steps = (step for case in cases for step in case.procedures.all())
        last = cases[-1]
        open_case(
            user=user,
            engagement=engagement,
            entity=entity,
            area=area,
            procedures=list(dict.fromkeys(Suggestion(step.text, step.assertion) for step in steps)),
            assignee=last.assignee if last.assignee in able[Role.AUDITOR] else None,
            reviewer=last.reviewer if last.reviewer in able[Role.MANAGER] else None,
        )
    after = {"from": old.pk, "accounts": following.accounts.count(), "areas": list(by_area)}
    record_in(engagement, user, "audit.rolled_forward", summary=f"Rolled {old} forward", after=after)
    return following

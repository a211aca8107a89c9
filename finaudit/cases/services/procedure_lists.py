"""Keeping the firm's own lists of procedures."""

from collections.abc import Iterable, Mapping

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.accounts.services import require_administrator
from finaudit.cases.models import Procedure, ProcedureList
from finaudit.cases.services.changes import checked, next_version
from finaudit.errors import UserError
from finaudit.trail.services import record

MOST_STEPS = 100


@transaction.atomic
def set_procedure_list(
    *, user: User, area: str, version: int, steps: Iterable[Mapping[str, str]]
) -> ProcedureList:
    """No steps bring back the built-in list. Cases that are open keep their procedures."""
    require_administrator(user)
    new = [
        {name: checked(Procedure, name, step.get(name)) for name in ("text", "assertion")} for step in steps
    ]
    if len(new) > MOST_STEPS:
        raise UserError(f"A list can have at most {MOST_STEPS} procedures.")
    lists = ProcedureList.objects.select_for_update(no_key=True)
    own, _ = lists.get_or_create(area=checked(ProcedureList, "area", area))
    before = {"steps": own.steps}
    own.steps, own.version = new, next_version(own.version, version, "this list")
    own.save()
    summary = f"Changed the firm's {str(own).lower()}"
    record(user=user, action="procedures.changed", summary=summary, before=before, after={"steps": new})
    return own

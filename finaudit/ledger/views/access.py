"""Finding a ledger or a sample for a page: 404 outside its portfolio or team, 403 for too low a role."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from finaudit.accounts.access import acting_user
from finaudit.cases.models import Case
from finaudit.cases.views.pages import get_case
from finaudit.errors import UserError
from finaudit.ledger.models import Ledger, Sample
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Role

MOST_OFFERED = 200


def get_ledger(request: HttpRequest, ledger_id: int, role: Role = Role.VIEWER) -> Ledger:
    ledgers = Ledger.objects.visible_to(acting_user(request))
    ledger = get_object_or_404(
        ledgers.select_related("engagement", "entity__portfolio", "run", "job"), pk=ledger_id
    )
    ledger.entity.portfolio.role = require_role(request.user, ledger.entity.portfolio, role)
    return ledger


def ledger_context(ledger: Ledger, **more: Any) -> dict[str, Any]:
    editable = ledger.entity.portfolio.can_edit and not ledger.engagement.sealed_at
    own = {"ledger": ledger, "run": ledger.run, "entity": ledger.entity, "editable": editable}
    return own | more


def open_cases(request: HttpRequest, engagement_id: int, entity_id: int | None) -> list[Case]:
    """Those that the user can add to. An entity may have one in each area."""
    cases = Case.objects.editable_by(acting_user(request)).filter(engagement=engagement_id)
    return list((cases.filter(entity=entity_id) if entity_id else cases).order_by("number")[:MOST_OFFERED])


def chosen_case(request: HttpRequest) -> Case | None:
    """The posted one. The service that gets it checks that it suits."""
    if not (number := request.POST.get("case", "")):
        return None
    return get_case(request, int(number) if number.isdecimal() and len(number) < 18 else 0)


def case_to_attach_to(request: HttpRequest, ledger: Any) -> Case:
    """For a ledger, or for other work on one entity in an engagement."""
    if case := chosen_case(request):
        return case
    match open_cases(request, ledger.engagement_id, ledger.entity_id):
        case [only]:
            return only
        case []:
            raise UserError(f"{ledger.entity} has no open case in {ledger.engagement}.")
    raise UserError("Choose the case to attach it to.")


def get_sample(request: HttpRequest, sample_id: int, role: Role = Role.VIEWER) -> Sample:
    samples = Sample.objects.visible_to(acting_user(request)).select_related(
        "engagement__portfolio", "ledger", "author"
    )
    sample = get_object_or_404(samples, pk=sample_id)
    sample.engagement.portfolio.role = require_role(request.user, sample.engagement.portfolio, role)
    return sample

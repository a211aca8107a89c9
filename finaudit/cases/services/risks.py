"""Assessing the risk of material misstatement, assertion by assertion (ISA 315)."""

from collections.abc import Iterable, Mapping

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.cases.guard import lock_case
from finaudit.cases.models import Activity, Case, Risk
from finaudit.cases.services.changes import checked, next_version
from finaudit.cases.services.preparing import log_work
from finaudit.errors import UserError


@transaction.atomic
def assess_risks(*, user: User, case: Case, version: int, risks: Iterable[Mapping[str, str]]) -> Case:
    """Replace the assessment. Each risk has an `assertion`, a `level` and, unless it is low, a `reason`."""
    case = lock_case(user=user, case=case)
    version = next_version(case.risks_version, version, "the risks of this case")
    new = [
        Risk(case=case, **{name: checked(Risk, name, each.get(name)) for name in Risk.PARTS})
        for each in risks
    ]
    if len({risk.assertion for risk in new}) < len(new):
        raise UserError("Assess each assertion once.")
    if bare := next((risk for risk in new if risk.level != Risk.Level.LOW and not risk.reason), None):
        raise UserError(f"Say why the risk for {bare.get_assertion_display().lower()} is {bare.level}.")
    before, after = (sorted(map(str, each)) for each in (case.risks.all(), new))
    if before != after:
        case.risks.all().delete()
        Risk.objects.bulk_create(new)
        case.risks_version = version
        text = "\n".join(after)
        log_work(
            case, user, Activity.Kind.RISKS_ASSESSED, text, before={"risks": before}, after={"risks": after}
        )
    return case

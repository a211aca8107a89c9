"""What later trial balances have changed in areas that were signed."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import F, Sum

from finaudit.audits.models import ClientAudit
from finaudit.audits.models.money import MoneyField
from finaudit.cases.misstatements import NIL, lines_in
from finaudit.cases.models import PERVASIVE, Case, Misstatement

MOST_SHOWN = 10


@dataclass(frozen=True)
class Movement:
    """Debits are positive. `booked` is the part that corrections of misstatements account for."""

    account: str
    amount: Decimal
    booked: Decimal

    @property
    def unexplained(self) -> Decimal:
        return self.amount - self.booked


@dataclass(frozen=True)
class Moved:
    """The accounts of one case that have moved since its submission, the least explained first."""

    case: Case
    movements: list[Movement]

    @property
    def largest(self) -> list[Movement]:
        return self.movements[:MOST_SHOWN]

    @property
    def is_explained(self) -> bool:
        return not self.movements[0].unexplained


def moved_since_signing(audit: ClientAudit, cases: Iterable[Case] | None = None) -> list[Moved]:
    """By default for the last signed case of each area. The preparer's signature counts: it comes first."""
    if cases is None:
        signed = audit.engagement.cases.filter(entity=audit.entity_id).exclude(submitted_at=None)
        cases = {case.area: case for case in signed.order_by("submitted_at")}.values()
    found = (Moved(case, _movements(audit, case)) for case in cases)
    return [each for each in found if each.movements]


def _movements(audit: ClientAudit, case: Case) -> list[Movement]:
    if not (case.submitted_at and audit.balances and audit.balances.created_at > case.submitted_at):
        return []
    changes = audit.changes_since(case.submitted_at)
    if case.area and case.area not in PERVASIVE:
        changes = changes.filter(area=case.area)
    booked: dict[int, Decimal] = {}
    for account, amount in (
        lines_in(audit.pk).filter(misstatement__booked=True).values_list("account_id", "amount")
    ):
        booked[account] = booked.get(account, NIL) + amount
    sums = changes.values_list("account", "account__label").annotate(
        moved=Sum(F("after") - F("before"), output_field=MoneyField())
    )
    found = [Movement(label, moved, booked.get(pk, NIL)) for pk, label, moved in sums if moved]
    return sorted(found, key=lambda each: (-abs(each.unexplained), each.account))


def perhaps_booked(audit: ClientAudit, misstatements: Iterable[Misstatement]) -> list[Misstatement]:
    """Corrections that are applied on top of a trial balance in which all their accounts have moved since."""
    found = []
    for each in misstatements:
        if (
            each.corrected
            and not each.booked
            and audit.balances
            and audit.balances.created_at > each.recorded_at
        ):
            accounts = {line.account_id for line in each.lines.all()}
            changes = audit.changes_since(each.recorded_at).filter(account__in=accounts)
            if accounts and accounts == set(changes.values_list("account", flat=True)):
                found.append(each)
    return found

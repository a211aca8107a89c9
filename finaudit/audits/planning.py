"""Which areas of a client's books to open a case for."""

from dataclasses import dataclass
from decimal import Decimal

from finaudit.audits.books import reasons_of
from finaudit.audits.models import ClientAudit
from finaudit.books.accounts.signs import AccountSign
from finaudit.cases.basis import distress_signs
from finaudit.cases.models import AREAS, GOING_CONCERN, OVERRIDE, Case
from finaudit.cases.programmes import PRESUMED
from finaudit.readers.accounts.items import AccountItem, usual_side

ALWAYS = (OVERRIDE, AccountItem.REVENUE.value, GOING_CONCERN)
TOP_ACCOUNTS = 10


@dataclass(frozen=True)
class Area:
    """It is proposed if there is any reason. `balance` is positive on its usual side."""

    area: str
    label: str
    balance: Decimal | None
    reasons: list[str]
    cases: list[Case]

    @property
    def has_open_case(self) -> bool:
        return any(case.approved_by_id is None for case in self.cases)


def areas_of(audit: ClientAudit) -> list[Area]:
    """Those that are always proposed, then those with accounts or a case, in the order of the statements."""
    balances = {each.area.value: 0 + usual_side(each.area) * each.balance for each in audit.areas}
    cases = list(
        audit.engagement.cases.filter(entity=audit.entity_id).select_related("assignee").order_by("pk")
    )
    top = list(audit.accounts.filter(rank__lte=TOP_ACCOUNTS).order_by("rank").defer("postings"))
    threshold = audit.materiality.performance if audit.materiality else None
    found = []
    for area in dict.fromkeys([*ALWAYS, *balances, *(case.area for case in cases if case.area)]):
        reasons = [PRESUMED[area][1]] if area in PRESUMED else []
        if area == GOING_CONCERN:
            reasons = [
                "ISA 570 asks for it in every audit.",
                *(each["text"] for each in distress_signs(audit.entity)),
            ]
        if threshold and abs(balances.get(area, 0)) >= threshold:
            reasons.append("Its balance reaches performance materiality.")
        reasons += [
            each["text"] for each in reasons_of((a for a in top if a.area == area), set(AccountSign), 1)
        ]
        found.append(
            Area(area, AREAS[area], balances.get(area), reasons, [c for c in cases if c.area == area])
        )
    return found


def lacking_a_case(audit: ClientAudit) -> list[str]:
    """Of the areas that every audit needs."""
    opened = set(audit.engagement.cases.filter(entity=audit.entity_id).values_list("area", flat=True))
    return [AREAS[area] for area in ALWAYS if area not in opened]

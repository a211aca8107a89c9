"""A client's accounts, as `finaudit.cases.books` asks for them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q

from finaudit.audits.models import Account, ClientAudit
from finaudit.books.accounts.signs import AccountSign
from finaudit.cases.books import BookAccount
from finaudit.cases.models import OVERRIDE
from finaudit.readers.accounts.meaning import code_in
from finaudit.readers.names import fold

MOST_OFFERED, MOST_REASONS = 200, 8
OF_OVERRIDE = {
    AccountSign.MANUAL,
    AccountSign.FLAGGED,
    AccountSign.SPIKE,
    AccountSign.SUSPENSE,
    AccountSign.RELATED,
}


@dataclass(frozen=True)
class ClientBooks:
    audit: ClientAudit

    def find(self, names: Iterable[str]) -> dict[str, BookAccount]:
        """A journal may spell an account otherwise than the trial balance, so its number is tried last."""
        tried = {name: [fold(name), fold(code_in(name))] for name in names}
        by_label, by_part = dict[str, list[BookAccount]](), defaultdict[str, list[BookAccount]](list)
        for pk, label, area, *parts in self.audit.accounts.values_list(
            "pk", "label", "area", "number", "name"
        ):
            account = BookAccount(pk, label, area)
            by_label.setdefault(fold(label), []).append(account)
            for part in {fold(part) for part in parts if part}:
                by_part[part].append(account)
        found = {
            name: by_label.get(whole) or by_part.get(whole) or by_part.get(number, [])
            for name, (whole, number) in tried.items()
        }
        return {name: accounts[0] for name, accounts in found.items() if len(accounts) == 1}

    def offered(self, area: str) -> list[str]:
        labels = self.audit.accounts.order_by("place").values_list("label", flat=True)
        return [*labels.filter(area=area)[:MOST_OFFERED], *labels.filter(~Q(area=area))[:MOST_OFFERED]]

    def reasons(self, area: str) -> list[dict[str, str]]:
        ranked = self.audit.accounts.exclude(rank=None).order_by("rank").only("label", "reasons", "audit")
        if area == OVERRIDE:
            return reasons_of(ranked[:MOST_OFFERED], OF_OVERRIDE)
        return reasons_of(ranked.filter(area=area)[:MOST_REASONS], set(AccountSign))


def reasons_of(
    accounts: Iterable[Account], signs: set[AccountSign], sentences: int = 3
) -> list[dict[str, str]]:
    """One for each account that shows any of the signs."""
    reasons = []
    for account in accounts:
        if own := [(sign, sentence) for sign, sentence in account.signs if sign in signs]:
            text = " ".join(sentence.rstrip(".") + "." for _, sentence in own[:sentences])
            reasons.append({"text": f"{account}: {text}", "code": " ".join(sign for sign, _ in own)})
    return reasons[:MOST_REASONS]


def books_of(engagement_id: int, entity_id: int) -> ClientBooks | None:
    audit = ClientAudit.objects.filter(pk=engagement_id, entity=entity_id).exclude(balances=None).first()
    return ClientBooks(audit) if audit else None

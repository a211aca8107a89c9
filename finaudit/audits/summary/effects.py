"""What the misstatements do to profit, net assets, each area and each account."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django.db.models import QuerySet

from finaudit.accounts.models import User
from finaudit.audits.models import Account, Benchmark, ClientAudit
from finaudit.audits.schedules import Schedules
from finaudit.audits.summary.movements import Moved, moved_since_signing
from finaudit.cases.misstatements import (
    NIL,
    ListedMisstatement,
    Misstatements,
    found_in,
    lines_in,
    sum_misstatements,
)
from finaudit.cases.models import Engagement, Misstatement
from finaudit.cases.services.misstatements import BEFORE_TAX
from finaudit.readers.accounts.items import ASSETS, LIABILITIES, AccountItem, usual_side
from finaudit.web.formats import number


@dataclass(frozen=True)
class FigureEffect:
    """One figure. `corrected`, `uncorrected` and `last_year` are what correcting those items adds to it."""

    key: str
    label: str
    stated: Decimal
    corrected: Decimal
    uncorrected: Decimal
    last_year: Decimal = NIL
    materiality: Decimal | None = None

    @property
    def adjusted(self) -> Decimal:
        return self.stated + self.corrected

    @property
    def if_all_corrected(self) -> Decimal:
        return self.adjusted + self.uncorrected

    @property
    def share(self) -> float | None:
        return float(abs(self.uncorrected) / self.materiality) if self.materiality else None

    @property
    def is_material(self) -> bool:
        return self.materiality is not None and abs(self.uncorrected) >= self.materiality


@dataclass(frozen=True)
class Corrections:
    """Debits by account id, and by the area that each account is in now."""

    by_account: Mapping[int, Decimal]
    by_area: Mapping[str, Decimal]


def corrections_of(audit: ClientAudit, *, corrected: bool) -> Corrections:
    """Without those that the trial balance holds already."""
    lines = lines_in(audit.pk).filter(misstatement__corrected=corrected, misstatement__booked=False)
    areas = dict(Account.objects.filter(pk__in=lines.values("account_id")).values_list("pk", "area"))
    by_account, by_area = defaultdict[int, Decimal](lambda: NIL), defaultdict[str, Decimal](lambda: NIL)
    for account, then, amount in lines.values_list("account_id", "area", "amount"):
        by_account[account] += amount
        by_area[areas.get(account, then)] += amount
    return Corrections(by_account, by_area)


@dataclass(frozen=True)
class Summary:
    """`readers` are those who will see it. Last year's items are left out unless all of them may."""

    audit: ClientAudit
    readers: Iterable[User]

    @cached_property
    def totals(self) -> Misstatements:
        return sum_misstatements(self.audit.engagement)

    @cached_property
    def corrected(self) -> Corrections:
        return corrections_of(self.audit, corrected=True)

    @cached_property
    def uncorrected(self) -> Corrections:
        return corrections_of(self.audit, corrected=False)

    @property
    def reassessment(self) -> str:
        """A warning where the corrections take over a tenth off the benchmark of materiality."""
        if not (now := self.audit.materiality):
            return ""
        adjusted = Benchmark(now.benchmark).amount_in(Schedules(self.audit).final)
        if adjusted * 10 >= now.benchmark_amount * 9:
            return ""
        gives = f"only {number(adjusted * now.percentage / 100, 0)}" if adjusted > 0 else "nil or less"
        return (
            f"On the adjusted figures, {now.basis} is {gives}. "
            "Reassess materiality before you judge what is uncorrected (ISA 450.10)."
        )

    @cached_property
    def moved(self) -> list[Moved]:
        return moved_since_signing(self.audit)

    @property
    def places(self) -> int:
        return max(self.audit.balances.decimals, 2) if self.audit.balances else 2

    @property
    def accounts(self) -> QuerySet[Account]:
        return self.audit.accounts.order_by("place").only("audit", "label", "number", "area", "balance")

    @property
    def misstatements(self) -> QuerySet[Misstatement]:
        own = Misstatement.objects.filter(case__engagement=self.audit.pk).order_by("corrected", "pk")
        return own.select_related("case").prefetch_related("lines")

    @cached_property
    def lone(self) -> list[ListedMisstatement]:
        """Amounts without lines. Those on the client that are uncorrected count in profit and net assets."""
        lined = set(lines_in(self.audit.pk).values_list("misstatement", flat=True))
        return [each for each in self.totals.found if each.id not in lined]

    @cached_property
    def previous(self) -> ClientAudit | None:
        previous = self.audit.previous
        if previous and previous.engagement.team_only:
            hidden = (Engagement.objects.hidden_from(user).filter(pk=previous.pk) for user in self.readers)
            return None if any(each.exists() for each in hidden) else previous
        return previous

    @cached_property
    def last_year(self) -> list[ListedMisstatement]:
        found = found_in([self.previous.pk])[self.previous.pk] if self.previous else []
        return [each for each in found if not each.corrected]

    @property
    def about_last_year(self) -> str:
        if not self.audit.previous_id:
            return "This engagement was not rolled forward, so last year's uncorrected items are not known."
        if not self.previous:
            return "Last year's engagement is closed to its own team, so its items are not shown."
        draft = "" if self.previous.engagement.sealed_at else " That engagement is not sealed yet."
        if not self.last_year:
            return f"Last year's engagement holds no uncorrected misstatement.{draft}"
        return (
            "These are in none of this year's totals. One that overstated last year's profit understates "
            f"this year's when it reverses, and is still in net assets if it does not.{draft}"
        )

    @cached_property
    def headlines(self) -> list[FigureEffect]:
        """Profit before tax, then net assets."""
        own = set(
            self.audit.engagement.cases.filter(entity=self.audit.entity_id).values_list("pk", flat=True)
        )
        lone = sum((each.amount for each in self.lone if not each.corrected and each.case_id in own), NIL)
        return [
            self._effect("pretax_income", "Profit before tax", BEFORE_TAX, -1, lone),
            self._effect("net_assets", "Net assets", ASSETS + LIABILITIES, 1, lone),
        ]

    @cached_property
    def areas(self) -> list[FigureEffect]:
        """Those that a misstatement touches, each positive on its usual side."""
        touched = {*self.corrected.by_area, *self.uncorrected.by_area, *self._last_year_by_area}
        return [self._effect(a.value, a.label, [a], usual_side(a)) for a in AccountItem if a in touched]

    def of_accounts(self, accounts: Iterable[Account]) -> list[tuple[Account, FigureEffect]]:
        """Rows of the adjusted trial balance, debits positive."""
        done, left = self.corrected.by_account, self.uncorrected.by_account
        return [
            (
                each,
                FigureEffect(
                    each.number, each.label, each.balance, done.get(each.pk, NIL), left.get(each.pk, NIL)
                ),
            )
            for each in accounts
        ]

    @property
    def all_accounts(self) -> FigureEffect:
        """Nil throughout where the books balance."""
        stated = sum((each.balance for each in self.audit.areas), NIL)
        done, left = (sum(each.by_area.values(), NIL) for each in (self.corrected, self.uncorrected))
        return FigureEffect("", "All accounts", stated, done, left)

    @cached_property
    def _last_year_by_area(self) -> Mapping[str, Decimal]:
        return corrections_of(self.previous, corrected=False).by_area if self.previous else {}

    def _effect(
        self, key: str, label: str, areas: Sequence[AccountItem], side: int, lone: Decimal = NIL
    ) -> FigureEffect:
        stated = {each.area.value: each.balance for each in self.audit.areas}
        parts = (stated, self.corrected.by_area, self.uncorrected.by_area, self._last_year_by_area)
        now, done, left, last = (sum((side * part.get(area, NIL) for area in areas), NIL) for part in parts)
        return FigureEffect(key, label, now, done, left - lone, last, self.totals.materiality)

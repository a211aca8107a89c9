"""Lead schedules: last year, this year, the adjustments and the final balance. Debits are positive."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from finaudit.audits.models import Account, ClientAudit
from finaudit.books.accounts.books import NIL
from finaudit.books.accounts.statements import operating_cash_flow, statement_of
from finaudit.cases.misstatements import adjustments
from finaudit.readers.accounts.items import ASSETS, EQUITY, INCOME, LIABILITIES, AccountItem, between

# Each total follows the last of its areas. Equity holds the year's result, which so has a row above it.
TOTALS = (
    ("Total assets", ASSETS, ASSETS[-1]),
    ("Total liabilities", LIABILITIES, LIABILITIES[-1]),
    ("The year's result, from below", INCOME, EQUITY[-1]),
    ("Total equity", EQUITY + INCOME, EQUITY[-1]),
    (
        "Result before tax",
        between(AccountItem.REVENUE, AccountItem.INTEREST_EXPENSE),
        AccountItem.INTEREST_EXPENSE,
    ),
    ("Result for the year", INCOME, INCOME[-1]),
)


@dataclass(frozen=True)
class ScheduleLine:
    """An account, an area or a total of areas."""

    label: str
    prior: Decimal | None
    balance: Decimal
    adjustment: Decimal
    area: AccountItem | None = None
    account: Account | None = None

    @property
    def change(self) -> Decimal | None:
        return None if self.prior is None else self.balance - self.prior

    @property
    def growth(self) -> Decimal | None:
        return self.balance / self.prior - 1 if self.prior and self.balance * self.prior >= 0 else None

    @property
    def final(self) -> Decimal:
        return self.balance + self.adjustment


def total(label: str, lines: list[ScheduleLine]) -> ScheduleLine:
    known = [line.prior for line in lines if line.prior is not None]
    balance, adjustment = sum((line.balance for line in lines), NIL), sum((e.adjustment for e in lines), NIL)
    return ScheduleLine(label, sum(known, NIL) if known else None, balance, adjustment)


class Schedules:
    """It reads no account but those that are adjusted or asked for."""

    def __init__(self, audit: ClientAudit) -> None:
        self.audit, self.adjusted = audit, adjustments(audit.pk)

    def of_accounts(self, accounts: Iterable[Account]) -> list[ScheduleLine]:
        return [
            ScheduleLine(
                a.label, a.prior_balance, a.balance, self.adjusted.get(a.pk, NIL), AccountItem(a.area), a
            )
            for a in accounts
        ]

    @cached_property
    def areas(self) -> dict[AccountItem, ScheduleLine]:
        by_area: dict[str, Decimal] = defaultdict(lambda: NIL)
        for pk, area in self.audit.accounts.filter(pk__in=self.adjusted).values_list("pk", "area"):
            by_area[area] += self.adjusted[pk]
        return {
            each.area: ScheduleLine(
                each.area.label, each.prior_balance, each.balance, by_area[each.area], each.area
            )
            for each in self.audit.areas
        }

    @property
    def statements(self) -> list[tuple[ScheduleLine, list[AccountItem]]]:
        """The areas in order, each total after its areas. A total comes with those that it adds up."""
        rows: list[tuple[ScheduleLine, list[AccountItem]]] = []
        for area in AccountItem:
            rows += [(self.areas[area], [])] if area in self.areas else []
            for label, areas, follows in TOTALS:
                if follows == area and (held := [each for each in areas if each in self.areas]):
                    rows.append((total(label, [self.areas[each] for each in held]), held))
        return rows

    @property
    def difference(self) -> Decimal:
        """By how much debits exceed credits."""
        return total("", list(self.areas.values())).final

    @property
    def final(self) -> dict[str, Decimal]:
        return statement_of((area, line.final) for area, line in self.areas.items())

    @property
    def cash_flow(self) -> Decimal | None:
        """Derived from last year's and the final balance sheet."""
        if all(line.prior is None for line in self.areas.values()):
            return None
        opening = statement_of((area, line.prior or NIL) for area, line in self.areas.items())
        return operating_cash_flow(opening, self.final)

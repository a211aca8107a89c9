"""What a trial balance says, once it is read."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from finaudit.readers.report import ReadingReport


@dataclass(frozen=True)
class BalanceDate:
    """When balances stood. `end` is None if the file does not say, as for every `opening` balance."""

    label: str
    end: date | None
    opening: bool = False

    @property
    def in_time(self) -> tuple[bool, date, bool]:
        return not self.opening, self.end or date.max, self != OPENING


OPENING = BalanceDate("opening", None, opening=True)


def is_about(end: date, day: date, years_before: int = 0) -> bool:
    """A year of 52 or 53 weeks is some days off."""
    return abs((day - end).days - 365 * years_before) <= 7


@dataclass(frozen=True)
class Account:
    """`balances` has one per period, debits positive. `number` and `kind` may be blank.

    Attributes:
        kind: Its type or, without one, the group that it stands in.
        which: What tells it from another account of the same name and number, if there is one.
    """

    name: str
    number: str
    kind: str
    balances: tuple[Decimal, ...]
    which: str = ""

    @property
    def label(self) -> str:
        """No two accounts of a trial balance have the same."""
        return f"{self.number} {self.name}".strip() + (f" ({self.which})" if self.which else "")


@dataclass(frozen=True)
class TrialBalance:
    """Earliest period first. `report` lists the totals set aside and the periods that do not balance."""

    periods: tuple[BalanceDate, ...]
    accounts: tuple[Account, ...]
    report: ReadingReport

    def totals(self, period: int) -> tuple[Decimal, Decimal]:
        """Debits and credits in the period at that position."""
        balances = [account.balances[period] for account in self.accounts]
        return sum((b for b in balances if b > 0), Decimal()), -sum((b for b in balances if b < 0), Decimal())

    @property
    def prior(self) -> int | None:
        """The position of the balances a year before the last, if the file has them."""
        *earlier, last = self.periods
        for at, when in reversed(list(enumerate(earlier))):
            # Beside undated balances stands their comparative.
            if is_about(when.end, last.end, 1) if last.end and when.end else when != OPENING:
                return at
        return None

"""What the ranking knows of an account: its balances, and what the journal holds. Debits are positive."""

import calendar
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from decimal import Decimal
from typing import Any, Self

from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.accounts.meaning import code_in
from finaudit.readers.names import fold

NIL = Decimal("0.00")
FIRST_FINDINGS = 10


def month_end(day: date, months_on: int = 0) -> date:
    """A year of 52 or 53 weeks may end a few days into the next month, which does not count."""
    year, month = divmod(day.year * 12 + day.month - 1 - (day.day <= 7) + months_on, 12)
    return date(year, month + 1, calendar.monthrange(year, month + 1)[1])


@dataclass(frozen=True)
class Posted:
    """One account's lines, without opening and closing entries. Months end with the year end.

    Attributes:
        account: As the journal writes it.
        opening: What the journal brings into the year, with any earlier years' income that it did not close.
        prior_months: Empty unless the journal covers last year too.
        gross: The year's lines with their signs ignored, as are the two amounts below.
        manual: In journals made by hand that do not recur.
        flagged: In `finding`: of the journal tests' first findings, the one that weighs most for it.
    """

    account: str
    name: str
    kind: str
    opening: Decimal
    months: tuple[Decimal, ...]
    prior_opening: Decimal
    prior_months: tuple[Decimal, ...]
    lines: int
    prior_lines: int
    gross: Decimal
    manual: Decimal
    flagged: Decimal
    finding: int

    @property
    def label(self) -> str:
        return self.account if self.name in ("", self.account) else f"{self.account} {self.name}"

    @property
    def moved(self) -> Decimal:
        return sum(self.months, NIL)

    def to_json(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, tuple):
                return [*map(plain, value)]
            return f"{value:f}" if isinstance(value, Decimal) else value

        return {field.name: plain(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        money = {field.name: Decimal(stored[field.name]) for field in fields(cls) if field.type is Decimal}
        months = {name: tuple(map(Decimal, stored[name])) for name in ("months", "prior_months")}
        values: dict[str, Any] = stored | money | months
        return cls(**values)


@dataclass(frozen=True)
class SummedJournal:
    """A journal's year, summed by account.

    Attributes:
        from_the_start: Whether it gives whole balances: it has opening entries, or begins with the capital.
        part_year: Whether its opening balances stand within the year, and so hold the income until then.
        last_year: By account, the balances and results that an audit file states for the year before.
    """

    year_end: date
    accounts: tuple[Posted, ...]
    from_the_start: bool
    part_year: bool = False
    last_year: dict[str, Decimal] = field(default_factory=dict)

    @property
    def lines(self) -> int:
        return sum(each.lines for each in self.accounts)

    def to_json(self) -> dict[str, Any]:
        accounts = [each.to_json() for each in self.accounts]
        return {
            "year_end": str(self.year_end),
            "accounts": accounts,
            "from_the_start": self.from_the_start,
            "part_year": self.part_year,
            "last_year": {account: f"{amount:f}" for account, amount in self.last_year.items()},
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        accounts = tuple(map(Posted.from_json, stored["accounts"]))
        last_year = {account: Decimal(amount) for account, amount in stored.get("last_year", {}).items()}
        year_end = date.fromisoformat(stored["year_end"])
        return cls(year_end, accounts, stored["from_the_start"], stored.get("part_year", False), last_year)

    def of(self, accounts: Sequence[tuple[str, str]]) -> list[Posted | None]:
        """For each number and name, the journal's account. Names count only where numbers do not tell."""
        found: list[Posted | None] = [None] * len(accounts)
        left = dict(enumerate(self.accounts))
        for theirs, ours in (
            (lambda each: each.label, lambda number, name: f"{number} {name}"),
            (lambda each: code_in(each.account) or each.account, lambda number, _: number),
            (lambda each: each.name or each.account, lambda _, name: name),
        ):
            known = _unique((fold(theirs(each)), at) for at, each in left.items())
            wanted = _unique((fold(ours(*each)), at) for at, each in enumerate(accounts) if not found[at])
            for key in known.keys() & wanted.keys():
                found[wanted[key]] = left.pop(known[key])
        return found


def _unique(pairs: Iterable[tuple[str, int]]) -> dict[str, int]:
    places: dict[str, list[int]] = {}
    for key, at in pairs:
        places.setdefault(key, []).append(at)
    return {key: at[0] for key, at in places.items() if key and len(at) == 1}


@dataclass(frozen=True)
class AccountFigures:
    """An account. A balance that is not known is None.

    Attributes:
        stated_prior: The client's comparative, where it differs from last year's audited balance.
    """

    number: str
    name: str
    area: AccountItem | None
    balance: Decimal | None
    prior: Decimal | None
    posted: Posted | None = None
    stated_prior: Decimal | None = None

    @property
    def change(self) -> Decimal | None:
        if self.balance is None:
            return self.posted.moved if self.posted else None
        return None if self.prior is None else self.balance - self.prior

"""One line of a ledger, as its run's files hold it."""

import datetime
import re
from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from finaudit.ledger.models import Mark


@dataclass
class Line:
    """`amount` is in minor units, debits positive. `reasons` has a line of text for each test that hit it.

    The lines of a flagged entry share its place in the ranking (`rank`), its finding's (`finding`), the
    `score` and the names of its `tests`.
    """

    decimals: int
    row: int
    entry_row: int
    amount: int
    date: datetime.date | None
    entry: str
    account: str
    account_name: str
    account_type: str
    other_side: str
    source: str
    party: str
    reference: str
    description: str
    poster: str
    entered: str
    reasons: str
    rank: int | None
    finding: int | None
    score: float | None
    tests: str
    mark: "Mark | None" = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"Entry {self.entry}" if self.entry else f"Row {self.entry_row}"

    @property
    def account_title(self) -> str:
        name = self.account_name
        return self.account if name in self.account else f"{self.account} {name}".strip()

    @property
    def all_reasons(self) -> list[tuple[str, str]]:
        """Each test's name and its sentence."""
        return re.findall(r"(?m)^([^:\n]+): (.*)$", self.reasons)

    @property
    def further_tests(self) -> list[str]:
        """The entry's tests beyond this line's first three."""
        shown = {test for test, _ in self.all_reasons[:3]}
        return [test for test in self.tests.split(", ") if test not in shown]

    @property
    def value(self) -> Decimal:
        return Decimal(self.amount).scaleb(-self.decimals)


COLUMNS = ", ".join(each.name for each in fields(Line)[1:-1])

"""What a user says is riskier. Importing this loads nothing heavy."""

from dataclasses import dataclass
from enum import StrEnum

MOST_SIGNS = 30


class When(StrEnum):
    HIGH = "high"
    LOW = "low"
    OVER = "over"
    AT_LEAST = "at least"
    UNDER = "under"
    AT_MOST = "at most"
    IS = "is"

    @property
    def has_limit(self) -> bool:
        return self not in (When.HIGH, When.LOW)

    @property
    def direction(self) -> int:
        return -1 if self in (When.LOW, When.UNDER, When.AT_MOST) else 1


@dataclass(frozen=True)
class Riskier:
    """One of the user's own signs. Any but high and low is a policy limit.

    Attributes:
        column: A column, or else the name of a ratio or published score.
        when: One of `When`.
        limit: As the user wrote it: a number, or for "is" one of a category's values.
        value: That number, in the unit in which the column is held: 0.4 for "40%".
    """

    column: str
    when: str
    limit: str = ""
    value: float | None = None

    @property
    def words(self) -> str:
        """Such as "over 40%"."""
        return self.limit if self.when == When.IS else f"{self.when} {self.limit}".strip()

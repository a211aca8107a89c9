"""The fields of a trial balance, and what the user may say about its columns of amounts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from finaudit.readers.mapping import FieldMapping, FieldName
from scoring.errors import DataError


class Field(FieldName):
    NUMBER = "number", "Account number"
    NAME = "name", "Account name"
    KIND = "kind", "Account type"
    GROUP = "group", "Account group"
    PERIOD = "period", "Period (where periods run down a column)"
    SIDE = "side", "Debit or credit mark"


class Holds(FieldName):
    CLOSING = "closing", "Closing balance"
    PRIOR = "prior", "Balance a year earlier"
    OPENING = "opening", "Opening balance"
    MOVEMENT = "movement", "Movement"
    UNUSED = "unused", "Not used"


class AmountSide(FieldName):
    SIGNED = "signed", "Debits and credits"
    DEBIT = "debit", "Debits"
    CREDIT = "credit", "Credits"


@dataclass(frozen=True)
class AmountColumn:
    """`period` dates a closing balance, as a heading would ("FY2024"); "" is the trial balance's own date."""

    holds: str = Holds.CLOSING.value
    side: str = AmountSide.SIGNED.value
    period: str = ""

    def __post_init__(self) -> None:
        if self.holds not in set(Holds) or self.side not in set(AmountSide):
            raise DataError(
                f"A column holds one of {', '.join(Holds)}, and its side is {', '.join(AmountSide)}."
            )


@dataclass(frozen=True)
class TrialBalanceMapping(FieldMapping):
    """Attributes:
    amounts: What each column of amounts holds, by its name. Those that hold the same are added.
    year_end: The month in which the financial year ends, which dates a heading such as "FY2024".
    period_end: The date of the balances (2025-03-31), where the file gives none.
    """

    FIELDS = Field

    amounts: Mapping[str, AmountColumn] = field(default_factory=dict)
    year_end: int | None = None
    period_end: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        typed = {n: AmountColumn(**a) if isinstance(a, dict) else a for n, a in self.amounts.items()}
        object.__setattr__(self, "amounts", typed)
        answers = dict(self.answers)
        if month := answers.pop("year_end", None):
            object.__setattr__(self, "year_end", int(month[0]) if month[0].isdecimal() else 0)
            object.__setattr__(self, "answers", answers)
        if self.year_end is not None and not 1 <= self.year_end <= 12:
            raise DataError("The year end is a month, from 1 to 12.")

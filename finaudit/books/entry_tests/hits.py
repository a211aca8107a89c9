"""How a ledger test is declared, and what it finds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, IntFlag, auto
from typing import Any

import numpy as np

from finaudit.books.journal.lines import Lines
from finaudit.books.journal.settings import Setting, Settings
from finaudit.readers.journal.fields import Field


class Routine(IntFlag):
    """Kinds of entry in the ordinary course of bookkeeping. A `FIXED` one recurs with one amount."""

    NONE = 0
    OPENING = auto()
    CLOSING = auto()
    RECURRING = auto()
    FIXED = auto()
    ACCRUAL = auto()
    BATCH = auto()


class Together(Enum):
    """What a test's hits must share to be one finding. Without it they must share their accounts."""

    PARTY = auto()
    POSTER = auto()
    ACCOUNT = auto()
    AMOUNT = auto()


@dataclass(frozen=True)
class Hits:
    """Lines that a test hit in one way.

    `strength` compares hits of the same test only: 1 is a plain hit, 10 as telling as a plain hit on a far
    larger amount. `say` turns a line's `detail` into its sentence, and is called once per distinct detail.
    `excuses` stands in for the test's own.
    """

    at: np.ndarray
    say: Callable[[Any], str]
    detail: np.ndarray | int = 0
    strength: np.ndarray | float = 1.0
    excuses: Routine | None = None

    def only(self, keep: np.ndarray) -> "Hits":
        detail, strength = (
            np.broadcast_to(part, len(self.at))[keep] for part in (self.detail, self.strength)
        )
        return replace(self, at=self.at[keep], detail=detail, strength=strength)


Find = Callable[[Lines, Settings], Iterator[Hits]]


class NotRun(Exception):
    """A test cannot be run on this ledger. The message says why."""


@dataclass(frozen=True)
class LedgerTest:
    """`needs` lists columns that must all be there; `find` raises NotRun for anything subtler.

    `weight` is above 1 for a test that points straight at a loss, and below 1 for a test of circumstance.
    It `excuses` some routine entries, and always opening and closing ones. Hits on `habit_from` of a source's
    entries are that source's habit. Tests of one `kin` make their findings together, as do those
    of one poster. An `inseparable` test finds a pattern, whose weaker hits belong to it too. Small books
    fail an `innocent` test just by being small, so fewer of its hits make a habit.
    """

    key: str
    name: str
    purpose: str
    find: Find
    needs: tuple[Field, ...] = ()
    settings: tuple[Setting[Any], ...] = ()
    weight: float = 1.0
    excuses: Routine = Routine.NONE
    habit_from: float = 0.1
    innocent: bool = False
    together: Together = Together.PARTY
    kin: str = ""
    inseparable: bool = False

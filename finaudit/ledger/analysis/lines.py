"""A journal as integer arrays, which is what lets every test run on a million lines in seconds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from finaudit.ledger.analysis.grouping import firsts, group, sum_by
from finaudit.ledger.analysis.settings import Setting, Settings
from finaudit.readers.journal.fields import Field

# "ACME Ltd." and "Acme Ltd" are one party.
_NAMES = (Field.PARTY, Field.ACCOUNT, Field.POSTER)


class Lines:
    """The lines of `Journal.lines`. Amounts are whole minor units, with `decimals` places implied."""

    def __init__(self, frame: pd.DataFrame, decimals: int) -> None:
        self.frame = frame
        self.decimals = decimals
        self.amount: np.ndarray = frame[Field.AMOUNT].to_numpy("int64")
        self.size: np.ndarray = np.abs(self.amount)
        self.row: np.ndarray = frame["row"].to_numpy("int64")
        self._coded: dict[Field, tuple[np.ndarray, pd.Index]] = {}

    def __len__(self) -> int:
        return len(self.frame)

    def has(self, field: Field) -> bool:
        return field in self.frame

    def coded(self, field: Field) -> tuple[np.ndarray, pd.Index]:
        """A number from 1 for each line's text, 0 for a blank or a missing column; and the texts in order."""
        if field not in self._coded:
            if self.has(field):
                codes, texts = pd.factorize(self.frame[field])
                if field in _NAMES:
                    spelling = pd.factorize(texts.str.lower().str.rstrip("."))[0]
                    codes, texts = np.append(spelling, -1)[codes], texts[firsts(spelling)]
                self._coded[field] = codes + 1, pd.Index([""], dtype="str").append(texts)
            else:
                self._coded[field] = np.zeros(len(self), "int64"), pd.Index([""], dtype="str")
        return self._coded[field]

    def codes(self, field: Field) -> np.ndarray:
        return self.coded(field)[0]

    @cached_property
    def entry(self) -> np.ndarray:
        """Each line's entry, numbered from 0 in the file's order. A line without an entry is its own."""
        own = np.arange(len(self))
        if not self.has(Field.ENTRY):
            return own
        codes = self.codes(Field.ENTRY)
        numbered = np.where(codes > 0, codes, -1 - own)
        # Numbers start again each period in some books, so what balances on one date is an entry of its own.
        day = np.zeros(len(self) + 1, "int64")
        day[codes] = self.day
        if codes.all() and (day[codes] == self.day).all():
            return codes - 1
        part = group(numbered, self.day)
        balanced = sum_by(part, self.amount)[part] == 0
        return pd.factorize(np.where(balanced, part + len(self) + 1, numbered))[0]

    @cached_property
    def entry_size(self) -> np.ndarray:
        """For each entry, the larger of its debits and its credits."""
        debits = sum_by(self.entry, np.maximum(self.amount, 0))
        return np.maximum(debits, debits - sum_by(self.entry, self.amount))

    @cached_property
    def double_entry(self) -> bool:
        """Whether the file holds both sides of its entries, and is not just a list such as of payments."""
        if self.has(Field.CONTRA):
            return False
        debits, credits = np.maximum(self.amount, 0).sum(), np.maximum(-self.amount, 0).sum()
        two_sided = np.bincount(self.entry, self.amount > 0) * np.bincount(self.entry, self.amount < 0) > 0
        return bool(two_sided.mean() >= 0.25 or min(debits, credits) >= 0.5 * max(debits, credits))

    @cached_property
    def both_sides(self) -> "Lines":
        """These lines and after them, where each names a contra account, its other side."""
        if not self.has(Field.CONTRA):
            return self
        frame = self.frame.drop(columns=Field.CONTRA).assign(entry=self.entry.astype("str"))
        other = frame.assign(account=self.frame[Field.CONTRA], amount=-self.amount)
        return Lines(pd.concat([frame, other], ignore_index=True), self.decimals)

    @cached_property
    def owner(self) -> np.ndarray:
        """Whose habits a line is judged by: its party, or its account where it names no party."""
        party = self.codes(Field.PARTY)
        return np.where(party > 0, party, party.max() + 1 + self.codes(Field.ACCOUNT))

    @cached_property
    def same_amount(self) -> np.ndarray:
        """Equal for lines of one owner, account and amount. The opposite amount has the other last bit."""
        return 2 * group(self.owner, self.codes(Field.ACCOUNT), self.size) + (self.amount < 0)

    @cached_property
    def day(self) -> np.ndarray:
        """Days since 1970 of each line's date; meaningful where `dated`."""
        return np.where(self.dated, days(self.frame[Field.DATE]), 0) if self.has(Field.DATE) else 0 * self.row

    @cached_property
    def dated(self) -> np.ndarray:
        return self.frame[Field.DATE].notna().to_numpy() if self.has(Field.DATE) else self.row < 0

    def minor(self, value: Decimal) -> int:
        return int(value.scaleb(self.decimals))

    def exact(self, minor: Any) -> Decimal:
        return Decimal(int(minor)).scaleb(-self.decimals)

    def money(self, minor: int) -> str:
        """An amount that is not negative, without decimals if it is whole."""
        whole, part = divmod(minor, 10**self.decimals)
        return f"{whole:,}.{part:0{self.decimals}}" if part else f"{whole:,}"


@dataclass(frozen=True)
class Hits:
    """Lines that a test hit in one way.

    `strength` compares hits of the same test only: 1 is a plain hit, 10 as telling as a plain hit on a far
    larger amount. `say` turns a line's `detail` into its sentence, and is called once per distinct detail.
    """

    at: np.ndarray
    say: Callable[[Any], str]
    detail: np.ndarray | int = 0
    strength: np.ndarray | float = 1.0


Find = Callable[[Lines, Settings], Iterator[Hits]]


class NotRun(Exception):
    """A test cannot be run on this ledger. The message says why."""


@dataclass(frozen=True)
class LedgerTest:
    """`needs` lists columns that must all be there; `find` raises NotRun for anything subtler.

    `weight` is above 1 for a test that points straight at a loss, and below 1 for a test of circumstance.
    """

    key: str
    name: str
    purpose: str
    find: Find
    needs: tuple[Field, ...] = ()
    settings: tuple[Setting[Any], ...] = ()
    weight: float = 1.0


def days(moments: pd.Series) -> np.ndarray:
    return moments.to_numpy().astype("datetime64[D]").astype("int64")


def day_number(day: date) -> int:
    return (day - date(1970, 1, 1)).days


def day_words(day: int) -> str:
    moment = np.datetime64(int(day), "D").item()
    return f"{moment.day} {moment:%b %Y}"

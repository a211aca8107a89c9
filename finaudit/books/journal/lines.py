"""A journal as integer arrays, which is what lets every test run on a million lines in seconds."""

from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from finaudit.books.journal.grouping import by_day, distinct, firsts, group, mix, sum_by
from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.accounts.meaning import item_of
from finaudit.readers.audit_files.stated import Stated
from finaudit.readers.cells import matches
from finaudit.readers.journal.fields import Field
from finaudit.readers.journal.texts import codes_of, text_of

# "ACME Ltd." and "Acme Ltd" are one party.
_NAMES = (Field.PARTY, Field.ACCOUNT, Field.POSTER)
# What packages call the journal that people post by hand.
_MANUAL = (
    r"g/?l|gj|j|je|jv|jnl|jc|jd|mj|nj|nl|od|sa|adj|mem"
    r"|(?:(?:general|nominal|gl) )?journal(?: entry|s| voucher)?|general(?: ledger)?"
    r"|.*(?:manu[ae]l|manjournal|adjust|spreadsheet|top.?side|memoria[ai]?l|divers|umbuchung).*|misc.*"
)


def _as_one(field: Field, codes: np.ndarray, texts: pd.Index) -> tuple[np.ndarray, pd.Index]:
    if field not in _NAMES:
        return codes, texts
    name = np.append(0, pd.factorize(texts[1:].str.lower().str.rstrip("."))[0] + 1).astype("int32")
    return (codes, texts) if name[-1] == len(texts) - 1 else (name[codes], texts[firsts(name)])


class Lines:
    """The lines of `Journal.lines`. Amounts are whole minor units, with `decimals` places implied.

    Codes and days have 32 bits, so widen them before shifting or multiplying.
    """

    def __init__(self, frame: pd.DataFrame, decimals: int, stated: Stated | None = None) -> None:
        self.stated = stated
        self.frame = frame
        self.decimals = decimals
        self.amount: np.ndarray = frame[Field.AMOUNT].to_numpy("int64")
        self.size: np.ndarray = np.abs(self.amount)
        self.row: np.ndarray = frame["row"].to_numpy("int64")
        self._coded: dict[Field, tuple[np.ndarray, pd.Index]] = {}
        self._signatures: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.frame)

    def has(self, field: Field) -> bool:
        return field in self.frame

    def coded(self, field: Field) -> tuple[np.ndarray, pd.Index]:
        """A number from 1 for each line's text, 0 for a blank or a missing column; and the texts in order."""
        if field not in self._coded:
            self._coded[field] = _as_one(field, *self._spelt(field))
        return self._coded[field]

    def _spelt(self, field: Field) -> tuple[np.ndarray, pd.Index]:
        """As `coded`, with every spelling apart."""
        if not self.has(field):
            return np.zeros(len(self), "int32"), pd.Index([""], dtype="str")
        return codes_of(self.frame[field])

    def titles(self, field: Field) -> pd.Index:
        """The texts of `coded`, with an account's name after its number."""
        texts = self.coded(field)[1]
        if field is not Field.ACCOUNT or not self.has(Field.ACCOUNT_NAME):
            return texts
        return (texts + " " + pd.Index([name for name, _ in self.account_words], dtype="str")).str.strip()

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
        # Numbers may start again in each period or journal, so what balances in one on one date stands alone.
        place, where = np.zeros(len(self) + 1, "int64"), by_day(self.codes(Field.SOURCE), self.day)
        place[codes] = where
        if codes.all() and (place[codes] == where).all():
            return codes.astype("int64") - 1
        part = group(numbered, where)
        balanced = sum_by(part, self.amount)[part] == 0
        return pd.factorize(np.where(balanced, part + len(self) + 1, numbered))[0]

    @cached_property
    def entry_size(self) -> np.ndarray:
        """For each entry, the larger of its debits and its credits."""
        if self._single:
            return self.size
        debits = sum_by(self.entry, np.maximum(self.amount, 0))
        return np.maximum(debits, debits - sum_by(self.entry, self.amount))

    @cached_property
    def head(self) -> np.ndarray:
        """Each entry's first line."""
        if self._single:
            return self.entry
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.entry), prepend=-1))

    @property
    def _single(self) -> bool:
        """Each line is an entry, as in a list of payments. Lines and entries then share their arrays."""
        return bool(self.entry[-1] == len(self) - 1)

    def of_entries(self, values: np.ndarray) -> np.ndarray:
        """From a value for each line, that of each entry's first line."""
        return values if self._single else values[self.head]

    def of_lines(self, values: np.ndarray) -> np.ndarray:
        """From a value for each entry, that of each line's entry."""
        return values if self._single else values[self.entry]

    @cached_property
    def entry_day(self) -> np.ndarray:
        return self.of_entries(self.day)

    @cached_property
    def entry_month(self) -> np.ndarray:
        """Months since 1970."""
        first = self.entry_day.min()
        every_day = np.arange(first, self.entry_day.max() + 1).astype("datetime64[D]")
        return every_day.astype("datetime64[M]").astype("int32")[self.entry_day - first]

    @cached_property
    def entry_source(self) -> np.ndarray:
        return self.of_entries(self.codes(Field.SOURCE))

    @cached_property
    def source_entries(self) -> np.ndarray:
        """How many entries each source has, by its code."""
        return np.bincount(self.entry_source, minlength=len(self.coded(Field.SOURCE)[1]))

    @cached_property
    def entry_party(self) -> np.ndarray:
        """Each entry's party, or 0 where it has none or several."""
        party, count = self.codes(Field.PARTY), len(self.head)
        if self._single:
            return party
        one = np.zeros(count, "int32")
        np.maximum.at(one, self.entry, party)
        one[self.entry[(party > 0) & (party != one[self.entry])]] = 0
        return one

    @cached_property
    def line_party(self) -> np.ndarray:
        """Each line's own party, or else its entry's."""
        party = self.codes(Field.PARTY)
        return party if self._single else np.where(party > 0, party, self.entry_party[self.entry])

    @cached_property
    def shape(self) -> np.ndarray:
        """Equal for entries that debit and credit the same accounts."""
        side = group(self.codes(Field.ACCOUNT), self.codes(Field.CONTRA), np.sign(self.amount))
        if self._single:
            return side
        once = distinct(self.entry << 32 | side)
        return pd.factorize(sum_by(once >> 32, mix(once.astype("int32"))))[0]

    def signature(self, sign: int) -> np.ndarray:
        """Equal for entries of the same accounts and amounts. With -1, that of the entry's reversal."""
        if sign not in self._signatures:
            where = self.codes(Field.ACCOUNT if self.has(Field.ACCOUNT) else Field.PARTY)
            self._signatures[sign] = sum_by(self.entry, mix(where, sign * self.amount))
        return self._signatures[sign]

    @cached_property
    def manual(self) -> np.ndarray:
        """For each entry, whether its source is named as a journal that people post by hand."""
        return matches(pa.array(self.coded(Field.SOURCE)[1]), _MANUAL)[self.entry_source]

    @cached_property
    def approvable(self) -> np.ndarray:
        """What an approval limit bears on: a document's full amount, unless it is a sale or a receipt."""
        if not self.double_entry:
            return np.ones(len(self), bool)
        several = (self.entry_party[self.entry] == 0) & (self.codes(Field.PARTY) > 0)
        largest = np.zeros(len(self.head), "int64")
        np.maximum.at(largest, self.entry, self.size)
        selling = (
            np.bincount(self.entry, self.on(AccountItem.RECEIVABLES, AccountItem.REVENUE) & (self.amount < 0))
            > 0
        )
        selling |= sum_by(self.entry, self.amount * self.on(AccountItem.CASH)) > 0
        return (several | (self.size == largest[self.entry])) & ~(selling & ~self.manual)[self.entry]

    @cached_property
    def account_words(self) -> list[tuple[str, str]]:
        """The name and type of each account, by its code. Numbers alone are no name."""
        account, words = self.codes(Field.ACCOUNT), []
        name = Field.ACCOUNT_NAME if self.has(Field.ACCOUNT_NAME) else Field.ACCOUNT
        for codes, texts in map(self.coded, (name, Field.ACCOUNT_TYPE)):
            own = np.zeros(account.max() + 1, "int32")
            np.maximum.at(own, account, codes)
            words.append(texts[own].where(texts[own].str.contains(r"[^\W\d]{3}"), "").tolist())
        return list(zip(*words, strict=True))

    @cached_property
    def _items(self) -> list[AccountItem | None]:
        sides = np.sign(sum_by(self.codes(Field.ACCOUNT), self.amount)).tolist()
        return [item_of(*words, side)[0] for words, side in zip(self.account_words, sides, strict=True)]

    def on(self, *items: AccountItem) -> np.ndarray:
        """Whether each line's account belongs to one of these items, going by its name and type."""
        return np.array([item in items for item in self._items])[self.codes(Field.ACCOUNT)]

    @cached_property
    def double_entry(self) -> bool:
        """Whether the file holds both sides of its entries, and is not just a list such as of payments."""
        if self.has(Field.CONTRA) or not (self.has(Field.ACCOUNT) or self.has(Field.ENTRY)):
            return False
        debits, credits = np.maximum(self.amount, 0).sum(), np.maximum(-self.amount, 0).sum()
        two_sided = np.bincount(self.entry, self.amount > 0) * np.bincount(self.entry, self.amount < 0) > 0
        return bool(two_sided.mean() >= 0.25 or min(debits, credits) >= 0.5 * max(debits, credits))

    @cached_property
    def both_sides(self) -> "Lines":
        """These lines and after them, where each names a contra account, its other side."""
        if not self.has(Field.CONTRA):
            return self
        accounts = [field for field in (Field.ACCOUNT, Field.CONTRA) if self.has(field)]
        plain = self.frame.assign(**{field.value: text_of(self.frame[field]) for field in accounts})
        frame = plain.drop(columns=Field.CONTRA).assign(entry=self.entry.astype("str"))
        words = [field for field in (Field.ACCOUNT_NAME, Field.ACCOUNT_TYPE) if self.has(field)]
        frame = frame.assign(**{field.value: text_of(frame[field]) for field in words})
        other = frame.drop(columns=words).assign(account=plain[Field.CONTRA], amount=-self.amount)
        return Lines(pd.concat([frame, other], ignore_index=True), self.decimals)

    @cached_property
    def owner(self) -> np.ndarray:
        """Whose habits a line is judged by: its party, or its account where it names no party."""
        party = self.codes(Field.PARTY)
        return (
            party if party.all() else np.where(party > 0, party, party.max() + 1 + self.codes(Field.ACCOUNT))
        )

    @cached_property
    def owner_lines(self) -> np.ndarray:
        """How many lines each owner has."""
        return np.bincount(self.owner)

    @cached_property
    def same_amount(self) -> np.ndarray:
        """Equal for lines of one owner, account and amount. The opposite amount has the other last bit."""
        return 2 * group(self.owner, self.codes(Field.ACCOUNT), self.size).astype("int32") + (self.amount < 0)

    @cached_property
    def day(self) -> np.ndarray:
        """Days since 1970 of each line's date; meaningful where `dated`."""
        if not self.has(Field.DATE):
            return np.zeros(len(self), "int32")
        return np.where(self.dated, days(self.frame[Field.DATE]), 0).astype("int32")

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


def days(moments: pd.Series) -> np.ndarray:
    return moments.to_numpy("datetime64[s]").view("int64") // (24 * 60 * 60)


def day_number(day: date) -> int:
    return (day - date(1970, 1, 1)).days


def day_words(day: int) -> str:
    moment = np.datetime64(int(day), "D").item()
    return f"{moment.day} {moment:%b %Y}"

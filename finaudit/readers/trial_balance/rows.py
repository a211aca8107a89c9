"""The rows of a trial balance, with all that their text and their place say of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.accounts.meaning import code_in
from finaudit.readers.cells import matches
from finaudit.readers.table import Table
from finaudit.readers.totals import TOTAL_WORD
from finaudit.readers.trial_balance.fields import Field
from finaudit.readers.trial_balance.sums import Sum, row_keys

RESULT = (
    r"(?:net|gross|operating) (?:current )?(?:profit|loss|income|assets|result).*"
    r"|(?:profit|loss) (?:for|before|after) .*"
)
_SURE = rf"\W*(?:report )?(?:{TOTAL_WORD})\W*|total for .*"


@dataclass(frozen=True, eq=False)
class BalanceRows:
    """`values` has a column of net balances for each date, and `others` names the unmapped columns."""

    table: Table
    columns: Mapping[Field, str]
    others: list[str]
    priced: np.ndarray
    values: np.ndarray

    def text(self, field: Field) -> list[str]:
        name = self.columns.get(field)
        return self.table[name].text().to_pylist() if name else [""] * len(self.table)

    @cached_property
    def keys(self) -> list[int]:
        return row_keys(self.values)

    @cached_property
    def labels(self) -> list[str]:
        """A heading or a total may be written in any column."""
        fields = [self.columns.get(field) for field in (Field.NAME, Field.NUMBER, Field.KIND, Field.GROUP)]
        texts = [self.table[name].text().to_pylist() for name in (*fields, *self.others) if name]
        return [next(filter(None, line), "") for line in zip(*texts, strict=True)]

    @cached_property
    def named(self) -> np.ndarray:
        return np.array([*map(any, zip(self.text(Field.NAME), self.text(Field.NUMBER), strict=True))], bool)

    @cached_property
    def numbered(self) -> np.ndarray:
        pairs = zip(self.text(Field.NUMBER), self.text(Field.NAME), strict=True)
        return np.array([bool(re.search(r"\d", number) or code_in(name)) for number, name in pairs], bool)

    @cached_property
    def indents(self) -> np.ndarray:
        written = self.table[self.columns.get(Field.NAME) or self.columns[Field.NUMBER]].written
        if written is None:
            return np.zeros(len(self.table), int)
        trimmed = pc.utf8_ltrim_whitespace(written)
        return pc.subtract(pc.utf8_length(written), pc.utf8_length(trimmed)).to_numpy()

    def fitting(self, pattern: str) -> np.ndarray:
        return matches(pa.array(self.labels, pa.string()), pattern)

    @cached_property
    def sure(self) -> np.ndarray:
        """Totals under a label that no account could have."""
        numbers = pa.array(self.text(Field.NUMBER), pa.string())
        return self.priced & (self.fitting(_SURE) | matches(numbers, _SURE))


@dataclass(frozen=True, eq=False)
class Reading:
    """`totals` are the rows with amounts that are no accounts, and `sums` those of them that add up."""

    totals: np.ndarray
    sums: tuple[Sum, ...] = ()

    @property
    def strength(self) -> int:
        """The sums of several terms. One row may well equal the next by chance."""
        return sum(each.terms > 1 for each in self.sums)

    @property
    def summed(self) -> np.ndarray:
        return np.isin(np.arange(len(self.totals)), [each.at for each in self.sums])

    def adding(self, sums: list[Sum]) -> Self:
        totals = self.totals.copy()
        totals[[each.at for each in sums]] = True
        return type(self)(totals, (*self.sums, *sums))

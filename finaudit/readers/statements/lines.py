"""One statement's lines, with the totals that their arithmetic shows."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from finaudit.readers.names import fold
from finaudit.readers.statements.sums import Sum, find_totals
from finaudit.readers.totals import TOTAL_WORD
from scoring.statements.items import item_named

#: Line items that are made of other lines wherever a statement has those.
TOTALS = {
    *("current_assets", "noncurrent_assets", "fixed_assets", "total_assets", "capital_employed"),
    *("current_liabilities", "noncurrent_liabilities", "total_liabilities", "liabilities_and_equity"),
    *("equity", "net_liabilities", "working_capital", "net_current_liabilities", "operating_expenses"),
    *("gross_profit", "gross_loss", "ebitda", "ebit", "operating_loss", "pretax_income", "pretax_loss"),
    *("continuing_income", "net_income", "net_loss", "operating_cash_flow", "operating_cash_outflow"),
}
_SAYS_TOTAL = re.compile(
    rf"^\W*(?:{TOTAL_WORD})\b(?: for\b| of\b)?\W*|\W*\b(?:{TOTAL_WORD})\W*$", re.IGNORECASE
)
_REMARK = re.compile(
    r"^\W*(?:of which|thereof)\b|%\W*$|^%|\bper (?:share|cent)\b|\bemployees$", re.IGNORECASE
)
_LESS = re.compile(r"^(?:less|plus|add)\b:? ")


def says_total(label: str) -> bool:
    return not label or _SAYS_TOTAL.search(label) is not None


def subject(label: str) -> str:
    """What a heading and its total have in common: "Less Rent:" and "Total for rent" give "rent"."""
    return _LESS.sub("", fold(_SAYS_TOTAL.sub("", label))).strip(" :")


@dataclass(frozen=True)
class AddedLine:
    """A total that the file does not print, and the lines that it was made of."""

    label: str
    values: np.ndarray
    parts: tuple[int, ...]


@dataclass(eq=False)
class StatementLines:
    """Labels with their amounts by period. A line that is not `valued` is a heading or a remark.

    Attributes:
        names: Each label as it would have to be written without its heading; at first the label itself.
        spans: For each total, proved or not, the first line that it covers.
    """

    labels: list[str]
    values: np.ndarray
    valued: list[bool]
    rows: np.ndarray
    added: list[AddedLine] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.names = list(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def item(self, line: int) -> str | None:
        return item_named(self.names[line])

    @cached_property
    def counted(self) -> list[bool]:
        """The lines that may be part of a total: neither headings, nor rates, nor "of which"."""
        sizes = np.abs(np.nan_to_num(self.values)).max(axis=1)
        rates = (sizes > 0) & (sizes < 1) & (sizes.max() > 1000)
        lines = zip(self.labels, self.valued, rates.tolist(), strict=True)
        return [valued and not rate and not _REMARK.search(label) for label, valued, rate in lines]

    @cached_property
    def labelled(self) -> list[bool]:
        """The lines that read like totals."""
        return [says_total(name) or item_named(name) in TOTALS for name in self.names]

    @cached_property
    def sums(self) -> dict[int, Sum]:
        return find_totals(self.values, self.counted, self.labelled)

    @cached_property
    def spans(self) -> dict[int, int]:
        return {line: found.first for line, found in self.sums.items()}

    @cached_property
    def part_of(self) -> dict[int, tuple[int, int]]:
        """For each line that is directly part of a total, that total and the line's sign in it."""
        return {
            part: (total, sign)
            for total, found in self.sums.items()
            for part, sign in zip(found.parts, found.signs, strict=True)
        }

    def outermost(self, start: int, stop: int) -> list[int]:
        """The lines in this range that no total within it covers."""
        found, line = [], stop - 1
        while line >= start:
            if self.counted[line]:
                found.append(line)
            line = self.spans.get(line, line) - 1
        return found[::-1]

    def total_of(self, lines: list[int]) -> np.ndarray:
        """Blank in a period where all the lines are."""
        parts = self.values[lines]
        return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0).round(6))

    def direction(self, line: int) -> int:
        """1 or -1 if the line's amounts all have that sign, else 0."""
        amounts = self.values[line]
        return int((amounts > 0).any()) - int((amounts < 0).any())

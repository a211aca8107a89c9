"""One input of a model, and how a reason speaks of it."""

import math
import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, lru_cache

import numpy as np

from scoring.dataset import Dataset
from scoring.ranker import Reason
from scoring.statements.measure import movement
from scoring.statements.units import common_unit, currency_column, scale_of

BLANK = "blank"
PERCENT = "%"


def show_number(value: float) -> str:
    """Rounded for reading.

    >>> show_number(-0.012345), show_number(22.23), show_number(3393.4), show_number(9_033_938_000)
    ('−0.0123', '22.2', '3,393', '9,033,938,000')
    """
    if 1e-9 < abs(value) < 1e-4:
        return f"{value:.{1 - math.floor(math.log10(abs(value)))}f}".replace("-", "−")
    return (f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value + 0:.3g}").replace("-", "−")


def unit_of(dataset: Dataset, column: str) -> str:
    """`PERCENT`, or what follows a figure of this column as it stands, such as " million USD"."""
    item = next((item for item, name in dataset.items.items() if name == column), None)
    if item is None:
        return PERCENT * (column in dataset.percentages)
    as_it_stands = np.all(scale_of(dataset, item) == 1)
    return unit_of_amounts(dataset) if as_it_stands and not item.startswith("share") else ""


def unit_of_amounts(dataset: Dataset) -> str:
    """What follows a line item in the common unit."""
    scale = {1e3: "thousand", 1e6: "million", 1e9: "billion"}.get(common_unit(dataset) or 1)
    currency = None if currency_column(dataset) else dataset.currency
    return "".join(f" {word}" for word in (scale, currency) if word)


def share_of_peers(share: float) -> str:
    return "under 0.1%" if share < 0.001 else f"{share:.{1 if share < 0.1 else 0}%}"


@dataclass(frozen=True)
class Feature:
    """A figure as the user gave it. Subclasses speak of what is derived from the columns.

    Attributes:
        columns: The user's columns that it reads.
        peer: Its median in the portfolio, over all periods up to the last that was trained on.
        unit: As from `unit_of`.
    """

    code: str
    label: str
    columns: tuple[str, ...]
    peer: float = math.nan
    unit: str = ""

    def show(self, value: float) -> str:
        return show_number(100 * value if self.unit == PERCENT else value) + self.unit

    def say(self, value: float) -> str:
        return f"{with_verb(self.label)} {self.show(value)}"

    def say_blank(self) -> str:
        return f"{with_verb(self.label)} blank"

    @cached_property
    def peer_value(self) -> str:
        return "" if math.isnan(self.peer) else self.show(self.peer)

    def say_peers(self, value: float) -> str:
        """What stands in brackets after a row's value."""
        return f"portfolio: {self.peer_value}"

    def reason(self, value: float, remark: str = "") -> Reason:
        shown, words = (BLANK, self.say_blank()) if math.isnan(value) else (self.show(value), self.say(value))
        sentence = words + remark + (f" ({self.say_peers(value)})" if self.peer_value else "")
        return Reason(self.code, self.label, sentence, self.columns, shown, self.peer_value)


@dataclass(frozen=True)
class Date(Feature):
    """Days since 1970."""

    def show(self, value: float) -> str:
        return (date(1970, 1, 1) + timedelta(round(value))).isoformat()


@dataclass(frozen=True)
class Age(Feature):
    """Days from a date to the end of the row's period: unlike the date, it means the same every year."""

    def show(self, value: float) -> str:
        size = f"{abs(value) / 365.25:.1f} years" if abs(value) > 365 else f"{abs(value):.0f} days"
        return f"{size} {'before' if value >= 0 else 'after'}"

    def say(self, value: float) -> str:
        return f"{super().say(value)} the period's end"


@dataclass(frozen=True)
class Category(Feature):
    """The position of a level. Its peer is the commonest level.

    Attributes:
        shares: Of the training rows, at each level and then blank.
    """

    levels: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()

    def say_peers(self, value: float) -> str:
        share = 0 if value < 0 else self.shares[-1 if math.isnan(value) else int(value)]
        return f"as for {share_of_peers(share)} of the portfolio"

    def show(self, value: float) -> str:
        return self.levels[int(value)] if value >= 0 else "a new code"

    @cached_property
    def peer_value(self) -> str:
        return "" if math.isnan(self.peer) else f"most often {self.show(self.peer)}"


@dataclass(frozen=True)
class Trend(Feature):
    """A figure less its value in the previous period."""

    def show(self, value: float) -> str:
        return super().show(value).replace(PERCENT, " points")

    def say_peers(self, value: float) -> str:
        return f"portfolio: {movement(self.peer, self.show(abs(self.peer)))}"

    def say(self, value: float) -> str:
        return f"{self.columns[0]} {movement(value, self.show(abs(value)))} since the previous period"

    def say_blank(self) -> str:
        return f"{self.columns[0]} cannot be compared with a previous period"


@lru_cache(maxsize=4096)
def with_verb(subject: str) -> str:
    """
    >>> with_verb("Total liabilities"), with_verb("Cost of sales"), with_verb("Bonus"), with_verb("late_days")
    ('Total liabilities are', 'Cost of sales is', 'Bonus is', 'late_days is')
    """
    plural = re.fullmatch(r"[a-z ]*[^isu ]s", re.split(r" (?:of|to|in|per|less) ", subject.lower())[0])
    return f"{subject} {'are' if plural else 'is'}"

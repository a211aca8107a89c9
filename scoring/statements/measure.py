"""What is declared about a ratio or a published score."""

import math
import re
from dataclasses import dataclass
from enum import IntEnum, StrEnum

_CHANGE = "changed by {}"
_QUOTIENT = re.compile(r"(?:(?<= is )|(?<= are )){} (?:of|times)")


def movement(change: float, size: str) -> str:
    """`size` is that of the change, as it is shown."""
    if not re.search("[1-9]", size):
        return "hardly changed" if change else "did not change"
    return f"{'rose' if change > 0 else 'fell'} by {size}"


class Family(StrEnum):
    LIQUIDITY = "Liquidity"
    LEVERAGE = "Leverage"
    PROFITABILITY = "Profitability"
    EFFICIENCY = "Efficiency"
    ACCRUALS = "Accruals"
    MARKET = "Market"
    GROWTH = "Growth"
    PUBLISHED = "Published scores"


class Risky(IntEnum):
    """The direction that should worry an auditor; multiply by it to make higher mean riskier."""

    LOW = -1
    NEITHER = 0
    HIGH = 1


class Format(StrEnum):
    NUMBER = "number"
    PERCENT = "percent"
    DAYS = "days"
    COUNT = "count"

    def show(self, value: float | None) -> str:
        """The value rounded for reading; blank is an empty string."""
        if value is None or math.isnan(value):
            return ""
        if self is Format.PERCENT:
            text = f"{value:,.{1 if abs(value) < 0.1 else 0}%}"
        else:
            text = f"{value:,.{2 if self is Format.NUMBER and abs(value) < 100 else 0}f}"
        return text.replace("-", "−" if text.strip("-0.%") else "")


@dataclass(frozen=True)
class Zone:
    """A published reading of the values below `upper`. `warns` marks the readings that flag."""

    upper: float
    reading: str
    warns: bool = False


@dataclass(frozen=True)
class Measure:
    """A ratio, a published score or one of its terms.

    Attributes:
        expression: Its definition in the language of `formula`.
        template: A sentence with `{}` for the value. "changed by {}" becomes "rose by" or "fell by".
        high, low: What a peer group with a high or a low value is called, in lower case.
    """

    name: str
    label: str
    family: Family
    expression: str
    risky: Risky = Risky.NEITHER
    format: Format = Format.NUMBER
    template: str = ""
    high: str = ""
    low: str = ""
    zones: tuple[Zone, ...] = ()

    def show(self, value: float | None) -> str:
        return self.format.show(value)

    def sentence(self, value: float) -> str:
        """Such as "Liabilities are 1.40 times assets" or "Revenue fell by 16% in a year"."""
        if math.isnan(value):
            return f"{self.label} cannot be computed"
        if _CHANGE in self.template:
            (subject, rest), phrase = self.template.split(_CHANGE), self.phrase(value)
            return subject + phrase + rest * (" by " in phrase)
        if _QUOTIENT.search(self.template):
            phrase = self.phrase(value)
            return _QUOTIENT.sub(phrase + " of" * phrase.endswith("%"), self.template)
        return (self.template or self.label + " is {}").format(self.show(value))

    def phrase(self, value: float, beside: float = math.nan) -> str:
        """The value as a sentence has it: a change with its direction, and a large share as a multiple.

        It takes the form of the value that it stands `beside`, unless that would round it away.
        """
        if math.isnan(value):
            return ""
        if _CHANGE in self.template:
            return movement(value, self.show(abs(value)))
        if not _QUOTIENT.search(self.template):
            return self.show(value)
        leading = value if math.isnan(beside) or abs(value) < 0.01 else beside
        is_share = abs(leading) < (2 if self.format is Format.PERCENT else 0.1)
        return Format.PERCENT.show(value) if is_share else f"{Format.NUMBER.show(value)} times"

    def zone(self, value: float) -> Zone | None:
        """The published reading of a value, where there is one."""
        return next((zone for zone in self.zones if value < zone.upper), None)

    @property
    def formula(self) -> str:
        """The definition as users read it."""
        from scoring.statements.catalogue import describe

        return describe(self.expression)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The line items that it reads."""
        from scoring.statements.catalogue import items_in

        return items_in(self.expression)

"""What is declared about a ratio or a published score."""

import math
import re
from dataclasses import dataclass
from enum import IntEnum, StrEnum

_CHANGE = "changed by {}"
_QUOTIENT = re.compile(r"(.+ (?:is|are|by)) {} (?:of|times) (.+)")
# How a sentence begins, how it does so for a value below nil, and what to call one above and below nil.
_BELOW_NIL = {
    "Net income is": ("The net loss is", "a profit of", "a loss of"),
    "EBIT is": ("The operating loss is", "a profit of", "a loss of"),
    "Gross profit is": ("The gross loss is", "a profit of", "a loss of"),
    "Retained earnings are": ("The accumulated deficit is", "reserves of", "a deficit of"),
    "Operating cash flow is": ("The operating cash outflow is", "an inflow of", "an outflow of"),
    "Working capital is": ("Net current liabilities are", "a surplus of", "a shortfall of"),
    "Net income exceeds operating cash flow by": (
        "Net income falls short of operating cash flow by",
        "exceeds it by",
        "falls short by",
    ),
}


def movement(change: float, size: str) -> str:
    """`size` is that of the change, as it is shown."""
    if not re.search("[1-9]", size):
        return "hardly changed" if change else "did not change"
    return f"{'rose' if change > 0 else 'fell'} by {size}"


def _with_base(quotient: str, base: str) -> str:
    if quotient.endswith("nil"):
        return quotient
    return f"{quotient} of {base}" if quotient.endswith("%") else f"{quotient} {base}"


class MeasureFamily(StrEnum):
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

    def spell(self, value: float) -> str:
        """As `show`, but what is small is not rounded away.

        >>> [Format.PERCENT.spell(value) for value in (0.034, -0.0003, 1e-7, 0)]
        ['3.4%', '−0.03%', 'almost nil', 'nil']
        """
        finer = format(value, {Format.PERCENT: ".2%", Format.NUMBER: ".3f"}.get(self, ".1f"))
        for text in (self.show(value), finer.replace("-", "−")):
            if re.search("[1-9]", text):
                return text
        return "almost nil" if value else "nil"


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
    family: MeasureFamily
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
        """Such as "The net loss is 12% of assets" or "Revenue fell by 16% in a year"."""
        if math.isnan(value):
            return f"{self.label} cannot be computed"
        if _CHANGE in self.template:
            (subject, rest), phrase = self.template.split(_CHANGE), self.phrase(value)
            return subject + phrase + rest * (" by " in phrase)
        if not (quotient := _QUOTIENT.fullmatch(self.template)):
            return (self.template or self.label + " is {}").format(self.show(value))
        subject, base = quotient.groups()
        if value < 0 and subject in _BELOW_NIL:
            subject, value = _BELOW_NIL[subject][0], -value
        return f"{subject} {_with_base(self._quotient(value, value), base)}"

    def phrase(self, value: float, beside: float = math.nan) -> str:
        """The value as a sentence has it: a change with its direction, and a large share as a multiple.

        It takes the form of the value that it stands `beside`.
        """
        if math.isnan(value):
            return ""
        if _CHANGE in self.template:
            return movement(value, self.show(abs(value)))
        if not (quotient := _QUOTIENT.fullmatch(self.template)):
            return self.show(value)
        subject, base = quotient.groups()
        # Beside a blank or nil, the sentence has not yet said what the value is a share of.
        alone = math.isnan(beside) or self._quotient(beside, beside).endswith("nil")
        words = self._quotient(abs(value) if subject in _BELOW_NIL else value, value if alone else beside)
        if subject in _BELOW_NIL and (value < 0 or beside < 0) and not words.endswith("nil"):
            words = f"{_BELOW_NIL[subject][1 + int(value < 0)]} {words}"
        return _with_base(words, base) if alone and not math.isnan(beside) else words

    def _quotient(self, value: float, leading: float) -> str:
        if abs(leading) < (10 if self.format is Format.PERCENT else 0.1):
            return Format.PERCENT.spell(value)
        multiple = Format.NUMBER.spell(value)
        return multiple if multiple.endswith("nil") else f"{multiple} times"

    def zone(self, value: float) -> Zone | None:
        """The published reading of a value, where there is one."""
        return next((zone for zone in self.zones if value < zone.upper), None)

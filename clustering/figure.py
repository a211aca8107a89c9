"""A ratio or column by which entities are compared."""

import math
from dataclasses import dataclass

from scoring.statements.measure import Format

SIZE_FAMILY = "Size"
#: Picks all topics of the reports, whose own names begin with it and a colon.
TOPICS = "report_topics"
SIZE = "total_assets"
# The amounts that ratios are measured against: a figure's name, its line item and its label.
# Only total assets may form groups, and the others are named so that no column takes their place.
SIZES = {
    SIZE: (SIZE, "Total assets"),
    "size:revenue": ("revenue", "Revenue of twelve months"),
    "size:cost_of_sales": ("cost_of_sales", "Cost of sales of twelve months"),
    "size:current_liabilities": ("current_liabilities", "Current liabilities at the period's end"),
}


@dataclass(frozen=True)
class Figure:
    """`name` is a ratio's name or the user's own for a column. `format` is a `Format`, or empty."""

    name: str
    label: str
    family: str = ""
    format: str = ""

    @property
    def is_ratio(self) -> bool:
        """A column of the user's that bears a ratio's name is none: it may be in any unit."""
        return self.family not in ("", SIZE_FAMILY)

    def show(self, value: float | None) -> str:
        """The value rounded for reading; blank is an empty string."""
        # The user's own percentages, such as rates of interest, keep three digits as in a score's reasons.
        own_percentage = self.format == Format.PERCENT and not self.is_ratio
        if self.format and not own_percentage:
            return Format(self.format).show(value)
        if value is None or math.isnan(value):
            return ""
        value = round(100 * value, 2) + 0 if own_percentage else value
        text = f"{value:,.0f}" if abs(value) >= 100 or value == 0 else f"{value:.3g}"
        return text.replace("-", "−") + "%" * own_percentage

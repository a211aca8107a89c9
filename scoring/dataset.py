"""The table that every analysis reads."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

import pandas as pd

if TYPE_CHECKING:
    from scoring.inputs.families import Family

F = TypeVar("F")

#: Far beyond any figure. The difference of two such values still fits a float32, and their square a float64.
LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Dataset:
    """Observations, one per row. Every series shares the `RangeIndex` of `columns`.

    Attributes:
        keys: The entity of each row, as text. A key and a period appear together at most once.
        columns: The user's columns under the user's names. Figures are `float64`, dates are
            `datetime64` and categories are `category` of text. Blank is NaN or NaT.
        period_end: The last day of each row's period (`datetime64`), or None without periods.
        period_months: The length of each row's period in months; 0 for a single day.
        outcome: `float64` with 1 for yes, 0 for no and NaN for unknown. Several classes come as a
            `category`, and a numeric outcome as `float64` with other values. None without outcomes.
        loss: The size of each loss (`float64`), where known.
        uncertain: True where the outcome was recorded in a case. Only flagged entities get cases, so
            these rows may train a model but never calibrate or validate it.
        items: Standard line item (`total_assets`) to the column that holds it.
        unit: What one unit of an amount is worth (1, 1e3, 1e6), where known.
        currency: The ISO 4217 code of the amounts, where known.
        percentages: The figures that the user wrote as percentages. They are held as fractions.
        industry: The category column that holds the industry or its SIC code.
        filed: The rows come from filings, so one that is not a year holds the year to date.
        families: What lies beside the table, from `with_mail` and `with_reports`.
    """

    keys: pd.Series
    columns: pd.DataFrame
    period_end: pd.Series | None = None
    period_months: pd.Series | None = None
    outcome: pd.Series | None = None
    loss: pd.Series | None = None
    uncertain: pd.Series | None = None
    items: Mapping[str, str] = field(default_factory=dict)
    unit: float | None = None
    currency: str | None = None
    percentages: Collection[str] = ()
    industry: str | None = None
    filed: bool = False
    families: "tuple[Family, ...]" = ()

    def __len__(self) -> int:
        return len(self.keys)

    def family(self, kind: type[F]) -> F | None:
        return next((family for family in self.families if isinstance(family, kind)), None)

    def take(self, rows: Any) -> Self:
        """The rows at the given positions, or where a boolean array is true, indexed from 0."""
        taken: dict[str, Any] = {
            name: value.iloc[rows].reset_index(drop=True)
            for name, value in vars(self).items()
            if isinstance(value, pd.Series | pd.DataFrame)
        }
        return replace(self, **taken)

"""Balance sheets that do not balance and subtotals that do not add up. Nothing is corrected."""

from dataclasses import dataclass

import numpy as np

from scoring.dataset import Dataset
from scoring.statements.catalogue import describe, label_of
from scoring.statements.figures import stated_item
from scoring.statements.formula import names_in
from scoring.statements.items import ITEMS, ItemKind

# Rounded figures may miss by this many of their last digits.
_ROUNDING = 2


@dataclass(frozen=True)
class TotalCheck:
    """`total` equals `parts`, with any of `extras` added; or, if not `exact`, is at least `parts`.

    `parts` is a sum in which costs are subtracted.
    """

    total: str
    parts: str
    exact: bool = True
    extras: tuple[str, ...] = ()

    def times_tried(self, dataset: Dataset) -> int:
        """The number of rows that state the total and all its parts."""
        names = (self.total, *names_in(self.parts))
        if not set(names) <= dataset.items.keys():
            return 0
        return int(np.isfinite(sum(stated_item(dataset, name) for name in names)).sum())


CHECKS = (
    TotalCheck(
        "total_assets", "total_liabilities + equity", extras=("temporary_equity", "noncontrolling_interest")
    ),
    TotalCheck("total_assets", "liabilities_and_equity"),
    TotalCheck("total_assets", "current_assets + noncurrent_assets"),
    TotalCheck("total_liabilities", "current_liabilities + noncurrent_liabilities"),
    TotalCheck("gross_profit", "revenue - cost_of_sales"),
    TotalCheck("total_assets", "current_assets", exact=False),
    TotalCheck("total_liabilities", "current_liabilities", exact=False),
    TotalCheck("current_assets", "cash + receivables + inventory", exact=False),
)


@dataclass(frozen=True)
class Discrepancy:
    """One failed check: the row's position and key, the stated total, and what its parts come to."""

    row: int
    key: str
    check: TotalCheck
    stated: float
    computed: float

    @property
    def message(self) -> str:
        stated, computed, gap = (
            f"{amount:,.3f}".rstrip("0").rstrip(".")
            for amount in (self.stated, self.computed, abs(self.stated - self.computed))
        )
        relation = "differs from" if self.check.exact else "is less than"
        return (
            f"{label_of(self.check.total)} ({stated}) {relation} "
            f"{describe(self.check.parts)} ({computed}) by {gap}."
        )


def check_statements(dataset: Dataset, limit: int | None = None) -> list[Discrepancy]:
    """The failed checks in row order, at most `limit`. Only stated figures are compared."""
    found = []
    for check in CHECKS:
        names = names_in(check.parts)
        if not {check.total, *names} <= dataset.items.keys():
            continue
        total, *parts = (stated_item(dataset, name) for name in (check.total, *names))
        is_cost = np.array([[ITEMS[name].kind is ItemKind.COST] for name in names])
        # A negative cost is either printed in brackets or a credit.
        candidates = [np.where(is_cost, sign * np.abs(parts), parts).sum(axis=0) for sign in (-1, 1)]
        candidates[1] = np.where((is_cost & np.less(parts, 0)).any(axis=0), candidates[1], candidates[0])
        for extra in check.extras:
            candidates += [candidate + np.nan_to_num(stated_item(dataset, extra)) for candidate in candidates]
        gaps = np.array(candidates) - total
        gap = np.abs(gaps).min(axis=0) if check.exact else gaps[0]
        suspects = np.flatnonzero(gap > 1e-9 * np.abs(total))
        digit = _last_digit(np.array([values[suspects] for values in (total, *parts)]))
        # Round figures are no excuse for missing by more than a hundredth of the total.
        allowed = np.minimum(1.001 * _ROUNDING * digit, 0.01 * np.abs(total[suspects]))
        found += [
            Discrepancy(int(row), dataset.keys.iat[row], check, float(total[row]), float(candidates[0][row]))
            for row in suspects[gap[suspects] > allowed][:limit]
        ]
    return sorted(found, key=lambda discrepancy: discrepancy.row)[:limit]


def _last_digit(amounts: np.ndarray) -> np.ndarray:
    """For each column, the power of ten that its amounts were rounded to, at most one."""
    digit = np.full(amounts.shape[1], 1e-4)
    for places in (3, 2, 1, 0):
        digit[(np.abs(amounts - amounts.round(places)) < 1e-6).all(axis=0)] = 10.0**-places
    return digit

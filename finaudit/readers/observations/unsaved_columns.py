"""Columns of totals that are 0 in every row, as a program saves formulas that it never calculated."""

import numpy as np

from finaudit.readers.names import listed
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.values.numbers import Numbers

_TOTALS = (
    *("gross_profit", "ebitda", "ebit", "pretax_income", "net_income", "working_capital", "equity"),
    *("current_assets", "total_assets", "current_liabilities", "total_liabilities", "liabilities_and_equity"),
)
_PARTS = {
    "total_assets": ("current_assets", "fixed_assets", "ppe", "cash", "receivables"),
    "current_assets": ("cash", "receivables", "inventory"),
    "total_liabilities": ("current_liabilities", "long_term_debt", "payables"),
}


def blank_unsaved_totals(figures: dict[str, Numbers], mapping: ColumnMapping, report: ReadingReport) -> None:
    """In place, once the parts of one such total show that it cannot be nil."""
    names = {column.item: column.name for column in mapping.having(ColumnRole.FIGURE) if column.item}
    values = {item: figures[name].values for item, name in names.items()}

    def sizes(item: str) -> np.ndarray:
        return np.abs(np.nan_to_num(values.get(item, 0)))

    nil = [i for i in _TOTALS if i in values and (values[i] == 0).any() and not sizes(i).any()]
    costed = "gross_profit" in nil and {"revenue", "cost_of_sales"} <= values.keys()
    if (costed and (sizes("revenue") != sizes("cost_of_sales")).any()) or any(
        sizes(part).any() for item in nil for part in _PARTS.get(item, ())
    ):
        for item in nil:
            values[item][:] = np.nan
        note = (
            f"{listed([names[item] for item in nil])} hold nothing but 0, as formulas do that were never "
            "calculated. They are left blank, and derived from their parts where those are known."
        )
        report.add(Remark(RemarkKind.STRAY, note))

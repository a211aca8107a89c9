"""Line items that a file writes with the opposite of their usual sign."""

from collections.abc import Mapping

import numpy as np

from finaudit.readers.names import listed, quoted
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, Layout
from finaudit.readers.questions import ask
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.values.numbers import Numbers
from scoring.statements.items import LOSSES, item_named

_LATER = ["long_term_debt", "long_term_creditors", "provisions", "noncurrent_liabilities"]
_LIABILITIES = ["payables", "short_term_debt", "current_liabilities", *_LATER, "total_liabilities"]
_EQUITY = ["issued_capital", "temporary_equity", "preferred_stock", "retained_earnings", "equity"]
_EQUITY += ["noncontrolling_interest", "liabilities_and_equity"]
_INCOME = ["revenue", "gross_profit", "ebitda", "ebit", "pretax_income", "continuing_income", "net_income"]
# The line items that are positive as credits. For every other figure a debit is positive.
_CREDITS = {*_LIABILITIES, *_EQUITY, *_INCOME, "equity_issued", "debt_issued", "securities_issued"}
_MINUS = {"yes": "Yes: reverse the signs of revenue and profits", "no": "No: take them as written"}
DOUBTFUL_LOSS = (
    "names a loss but holds both signs. If positive amounts are profits, choose its line item, such as "
    "net income, yourself."
)
_CRORE = "may be a credit, or a number of crore. Write it in full, or mark the debits Dr"


def is_doubtful_loss(name: str, values: np.ndarray) -> bool:
    """Whether a column such as "Net loss" holds both signs, so that either could stand for a profit."""
    return item_named(name) in LOSSES.values() and bool((values > 0).any() and (values < 0).any())


def to_own_sides(figures: dict[str, Numbers], mapping: ColumnMapping, report: ReadingReport) -> None:
    """Give cells marked Dr or Cr the sign that the mark has for their line item, in place."""
    marked = {name: numbers.sides for name, numbers in figures.items() if numbers.sides is not None}
    if not marked:
        return
    # Indian accounts write Cr for ten million, after all their amounts.
    rupees = mapping.currency == "INR" or any(
        sign.startswith(("₹", "RS", "INR")) for name in marked for sign in figures[name].currencies
    )
    amounts = [column.name for column in mapping.having(ColumnRole.FIGURE) if column.item] or list(marked)
    unmarked = any(
        ((np.abs(figures[name].values) > 0) & (marked.get(name, 0) == 0)).any() for name in amounts
    )
    if not any((sides > 0).any() for sides in marked.values()) and (rupees or not unmarked):
        for name, sides in marked.items():
            figures[name].withhold(sides < 0, _CRORE)
        return
    for name, sides in marked.items():
        if mapping.column(name).item in _CREDITS:
            figures[name].values[sides != 0] *= -1
    note = (
        f"Dr and Cr were read in {listed(list(marked))}. A credit is positive for liabilities, equity, "
        "revenue and profit, and negative for all else."
    )
    report.add(Remark(RemarkKind.NOTE, note))


def _negative(amounts: Mapping[str, np.ndarray], items: list[str], least: int) -> list[str]:
    found = ((item, values) for item, values in amounts.items() if item in items)
    return [item for item, values in found if (values < 0).sum() >= least and not (values > 0).any()]


def deducted_liabilities(amounts: Mapping[str, np.ndarray], least: int) -> list[str]:
    """The liabilities that are never positive and at least so often negative.

    British accounts may bracket only those that follow the net current assets.
    """
    totals = _negative(amounts, ["current_liabilities", "total_liabilities"], least)
    return _negative(amounts, _LIABILITIES if totals else _LATER, least)


def to_usual_signs(figures: dict[str, Numbers], mapping: ColumnMapping, report: ReadingReport) -> None:
    """Turn liabilities that are deducted throughout, as UK accounts print them, in place."""

    # In a table of entities, one negative figure alone is no convention.
    least = 1 if mapping.layout == Layout.STATEMENT else 2
    names = {column.item: column.name for column in mapping.having(ColumnRole.FIGURE) if column.item}
    amounts = {item: figures[name].values for item, name in names.items()}
    if turned := [names[item] for item in deducted_liabilities(amounts, least)]:
        for name in turned:
            np.abs(figures[name].values, out=figures[name].values)
        note = f"{listed(turned)} are negative throughout, and were read as amounts owed."
        report.add(Remark(RemarkKind.NOTE, note))
    for column in mapping.having(ColumnRole.FIGURE):
        if column.item not in LOSSES and is_doubtful_loss(column.name, figures[column.name].values):
            report.add(Remark(RemarkKind.NOTE, f"{quoted(column.name)} {DOUBTFUL_LOSS}", column=column.name))
    for name in (names[item] for item in _negative(amounts, ["revenue"], least)):
        note = f"{quoted(name)} is negative throughout."
        if mapping.layout != Layout.STATEMENT:
            note += (
                " If credits carry a minus sign, reverse the signs of revenue, profit and equity, or their "
                "ratios will be wrong."
            )
        elif ask(mapping.answers, "credits_negative", f"{note} Do credits carry a minus?", _MINUS) == "yes":
            # A balance sheet is written the same way only if its liabilities are negative too.
            credits = [*_INCOME, *(_EQUITY if turned and _negative(amounts, ["equity"], least) else ())]
            for each in (reversed_names := [names[item] for item in credits if item in names]):
                figures[each].values[:] = 0 - figures[each].values
            note = f"The signs of {listed(reversed_names)} were reversed, as chosen."
        report.add(Remark(RemarkKind.NOTE, note, column=name))

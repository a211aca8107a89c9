"""QuickBooks balance sheets and profit-and-loss reports, told by their lines and not by the file's name."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from finaudit.readers.cells import Cells
from finaudit.readers.names import fold, quoted
from finaudit.readers.report import Remark, RemarkKind
from finaudit.readers.statements.table import statement_table
from finaudit.readers.table import Table
from finaudit.readers.values.numbers import decimal_mark, parse_numbers
from finaudit.readers.values.periods import Period, parse_period
from scoring.errors import DataError
from scoring.statements.items import item_named

_MAX_LINES = 50_000
_TOTAL = "total (?:for )?"
# Wordings that QuickBooks prints and accountants' own statements do not.
_SIGNATURE = re.compile(
    r"total for (?:assets|income|expenses)|total (?:bank accounts|checking/savings)"
    r"|net (?:other|ordinary) income|(?:accrual|cash) basis .*"
)
_NO_STOCK = r"undeposited funds|payments to deposit|prepa(?:id|yment)|employee (?:cash )?advances?"
_REPORT_NAME = re.compile(
    r"balance sheet|profit (?:and|&) loss|income statement|statement of |(?:accrual|cash) basis"
)


@dataclass(frozen=True)
class _Report:
    """A report's lines, folded, and their amounts by period. QuickBooks leaves nil blank."""

    lines: list[str]
    amounts: np.ndarray

    def find(self, pattern: str) -> int | None:
        """The last such line: an account may share the name of the section that holds it."""
        return max((n for n, line in enumerate(self.lines) if re.fullmatch(pattern, line)), default=None)

    def line(self, pattern: str, absent: float = np.nan) -> np.ndarray:
        number = self.find(pattern)
        return np.full(self.amounts.shape[1], absent) if number is None else self.amounts[number]

    def section(self, name: str, item: str = "") -> np.ndarray:
        """A section's total, under QuickBooks' name for it or any name of its line item; else blank."""
        totals = (
            n for n, line in enumerate(self.lines) if line.startswith("total") and item_named(line) == item
        )
        number = self.find(_TOTAL + name) or max(totals, default=None)
        return np.full(self.amounts.shape[1], np.nan) if number is None else self.amounts[number]

    def accounts(self, pattern: str, start: int | None, stop: int | None, absent: float = 0) -> np.ndarray:
        """The sum of the accounts so named between two lines; a parent's total stands for its children."""
        counted: list[int] = []
        for number in range(len(self.lines))[start:stop]:
            name = re.sub(f"^{_TOTAL}", "", line := self.lines[number])
            if re.search(pattern, name):
                parents = [n for n in counted if self.lines[n] == name] if name != line else [number]
                if parents:
                    counted = [n for n in counted if n < parents[0]] + [number]
        return self.amounts[counted].sum(axis=0) if counted else np.full(self.amounts.shape[1], absent)


def read_quickbooks_statement(table: Table) -> Table | None:
    """One row per period, keyed by the company's name; None if the table is no such report."""
    if len(table) > _MAX_LINES or len(table.columns) < 2:
        return None
    # QuickBooks Desktop indents its lines by spreading them over several columns without a heading.
    indents = next((n for n, heading in enumerate(table.header) if n and heading.strip()), 1)
    labels = zip(*(cells.text().to_pylist() for cells in table.columns[:indents]), strict=True)
    lines = [fold(" ".join(parts)) for parts in labels]
    footers = [fold(finding.message) for finding in table.findings if finding.kind == RemarkKind.FOOTER]
    if not any(map(_SIGNATURE.fullmatch, lines)) and not any(
        re.search("(accrual|cash) basis", f) for f in footers
    ):
        return None
    is_balance_sheet = any(re.fullmatch(f"{_TOTAL}liabilities (?:and|&) equity", line) for line in lines)
    is_income = (
        any(re.fullmatch(f"{_TOTAL}(?:income|expenses?)", line) for line in lines) and "net income" in lines
    )
    if is_balance_sheet == is_income:
        return None

    company, covered = _read_titles(table)
    dated, findings = _period_columns(table.columns[indents:], covered)
    decimal = decimal_mark(cells for cells, _ in dated) or "."
    report = _Report(lines, np.nan_to_num(np.column_stack([parse_numbers(c, decimal) for c, _ in dated])))
    totals = [n for n, line in enumerate(lines) if line.startswith("total")]
    if len(totals) > 1 and report.amounts.any() and not report.amounts[totals].any():
        return None  # Its totals were never calculated, and are worked out as any statement's are.
    amounts = pd.DataFrame(_balance_sheet(report) if is_balance_sheet else _profit_and_loss(report)).round(6)
    periods = [period for _, period in dated]
    about = pd.DataFrame([(p.end.isoformat(), p.months) for p in periods], columns=["period", "months"])
    if company:
        about.insert(0, "company", company)
    if is_balance_sheet:
        note = 'Read as a QuickBooks balance sheet. Its "Net Income" is equity: part of retained earnings.'
    else:
        note = "Read as a QuickBooks profit and loss."
    kept = [finding for finding in table.findings if finding.kind in (RemarkKind.NOTE, RemarkKind.UNUSED)]
    return statement_table(about, amounts, None, [Remark(RemarkKind.NOTE, note), *kept, *findings])


def _read_titles(table: Table) -> tuple[str | None, Period | None]:
    """The company, which is the last name above the dates, and the period that the report covers."""
    company = None
    for title in table.titles:
        if (covered := _period(title)) or fold(title) == "all dates":
            return company, covered
        if not _REPORT_NAME.match(fold(title)):
            company = title.strip()
    return company, None


def _period(text: str) -> Period | None:
    return parse_period(re.sub(r"^as of | \((?:py|pp)\)$", "", fold(text)))


def _period_columns(
    columns: tuple[Cells, ...], covered: Period | None
) -> tuple[list[tuple[Cells, Period]], list[Remark]]:
    dated = [(cells, period) for cells in columns if (period := _period(cells.name))]
    if not dated:
        totals = [cells for cells in columns if fold(cells.name) == "total" or len(columns) == 1]
        if not totals or covered is None:
            raise DataError(
                "The QuickBooks report names no period in its columns or its heading. "
                "Export it by month, quarter or year."
            )
        dated = [(totals[0], covered)]
    used = {cells.name for cells, _ in dated}
    return dated, [
        Remark(
            RemarkKind.UNUSED,
            f"Column {quoted(cells.name)} is not one period, and is left out.",
            column=cells.name,
        )
        for cells in columns
        if cells.name not in used and cells.filled().any()
    ]


def _nil_if_explained(total: np.ndarray, parts: list[np.ndarray]) -> list[np.ndarray]:
    """A section with no accounts is not printed. It is nil only where the others make up the total."""
    explained = np.abs(total - np.nansum(parts, axis=0)) < 0.015
    return [np.where(np.isnan(part) & explained, 0, part) for part in parts]


def _balance_sheet(report: _Report) -> dict[str, np.ndarray]:
    assets, funds = report.line(_TOTAL + "assets"), report.line(_TOTAL + "liabilities (?:and|&) equity")
    liabilities, equity = _nil_if_explained(
        funds, [report.section("liabilities", "total_liabilities"), report.section("equity", "equity")]
    )
    current, ppe, _ = _nil_if_explained(
        assets,
        [
            report.section("current assets", "current_assets"),
            np.fmax(report.section("fixed assets"), report.section("-", "ppe")),
            report.section("other assets"),
        ],
    )
    cash, receivables, _ = _nil_if_explained(
        current,
        [
            report.section("(?:bank accounts|checking/savings)", "cash"),
            report.section("accounts receivable", "receivables"),
            report.section("other current assets"),
        ],
    )
    current_end = report.find(_TOTAL + "current assets") or 0
    inventory, *_ = _nil_if_explained(
        current,
        [
            report.accounts(r"\binventor(?:y|ies)\b|^(?:\d+ )?stocks?\b", 0, current_end, np.nan),
            report.accounts(_NO_STOCK, 0, current_end),
            cash,
            receivables,
        ],
    )
    owed, long_term = _nil_if_explained(
        liabilities,
        [
            report.section("current liabilities", "current_liabilities"),
            report.section("long.term liabilities", "noncurrent_liabilities"),
        ],
    )
    payables, *_ = _nil_if_explained(
        owed,
        [
            report.section("accounts payable", "payables"),
            report.section("credit cards?"),
            report.section("other current liabilities"),
        ],
    )
    liabilities_end = report.find(_TOTAL + "liabilities") or report.find("equity")
    earnings = "retained (?:earnings|profits?)|^(?:net (?:income|profit)|profit for the (?:year|period))$"
    return {
        "cash": cash,
        "receivables": receivables,
        "inventory": inventory,
        "current_assets": current,
        "ppe": ppe,
        "total_assets": assets,
        "payables": payables,
        "current_liabilities": owed,
        "long_term_debt": long_term,
        "noncurrent_liabilities": long_term,
        "total_liabilities": liabilities,
        "retained_earnings": report.accounts(earnings, liabilities_end, None, np.nan),
        "equity": equity,
        "liabilities_and_equity": funds,
    }


def _profit_and_loss(report: _Report) -> dict[str, np.ndarray]:
    operating = "net (?:operating|ordinary) income"
    costs_start, operating_end = report.find(_TOTAL + "income"), report.find(operating)
    depreciation, interest = "depreciation|amorti[sz]ation", r"interest (?:paid|expenses?)\b"
    # QuickBooks files depreciation below its operating income and interest above it; EBIT is the reverse.
    ebit = (
        report.line(operating)
        - report.accounts(depreciation, operating_end, None)
        + report.accounts(interest, costs_start, operating_end)
    )
    gross = report.line("gross profit")
    costs = report.section("(?:cost of goods sold|cogs)", "cost_of_sales")
    revenue, costs = _nil_if_explained(gross, [report.section("income", "revenue"), -costs])
    expenses = -report.section("expenses?", "operating_expenses")
    if report.find("gross profit") is None:
        revenue, costs, expenses = _nil_if_explained(report.line(operating), [revenue, costs, expenses])
    else:
        _, expenses = _nil_if_explained(report.line(operating), [gross, expenses])
    return {
        "revenue": revenue,
        "cost_of_sales": 0 - costs,
        "gross_profit": gross,
        "operating_expenses": 0 - expenses,
        "depreciation": report.accounts(depreciation, costs_start, None, absent=np.nan),
        "ebit": ebit,
        "interest_expense": report.accounts(interest, costs_start, None, absent=np.nan),
        "net_income": report.line("net income"),
    }

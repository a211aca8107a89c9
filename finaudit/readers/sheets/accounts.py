"""A sheet with one company's figures, turned into a row for each period."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from finaudit.readers.cells import Cells
from finaudit.readers.names import quoted
from finaudit.readers.observations.layouts import arrange
from finaudit.readers.observations.mapping import ColumnRole, Layout
from finaudit.readers.observations.roles import names_entities
from finaudit.readers.observations.signs import deducted_liabilities
from finaudit.readers.questions import Answers, concerning
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.sheets.sheet import FileSheet, meanings
from finaudit.readers.statements.titles import year_end_of_title
from finaudit.readers.table import Table
from finaudit.readers.values.conventions import scan_figures
from finaudit.readers.values.numbers import scan
from finaudit.readers.values.periods import parse_period
from scoring.statements.items import ITEMS

PERIOD = "period"
_CASH_FLOWS = ("operating_cash_flow", "operating_cash_outflow")
_MOVING = ("receivables", "inventory", "payables")


@dataclass(frozen=True, eq=False)
class Accounts:
    """`table` has no column of periods; `periods` gives each row's as it is written, or ""."""

    sheet: FileSheet
    table: Table
    periods: list[str]

    @classmethod
    def on(cls, sheet: FileSheet, answers: Answers) -> Self | None:
        """None for a sheet that holds something else, such as a list of companies."""
        if sheet.load or any(map(names_entities, sheet.head.names[1:])):
            return None
        if sheet.shape.layout == Layout.OBSERVATIONS:
            if len(ITEMS.keys() & sheet.columns.keys()) < 2 or {*sheet.roles} - {ColumnRole.OUTCOME} != {
                ColumnRole.PERIOD
            }:
                return None
            table, period = sheet.head, sheet.roles[ColumnRole.PERIOD]
        else:
            decimal = next(iter(answers.get("decimal", ())), None)
            with concerning(f"Sheet {quoted(sheet.name)}"):
                table = arrange(sheet.head, replace(sheet.shape, decimal=decimal, answers=answers))
                if any(finding.kind == RemarkKind.NOTE and finding.column for finding in table.findings):
                    # A total was added up, which a decimal mark that is chosen later could not change.
                    scan_figures(table.columns[1:], decimal, ReadingReport())
            period = PERIOD
        periods = table[period].text().to_pylist() if period in table.names else [sheet.period] * len(table)
        if len(set(periods)) < len(periods) or any(map(names_entities, table.names)):
            return None
        table = replace(table, columns=tuple(cells for cells in table.columns if cells.name != period))
        return cls(sheet, table, periods)._signed() if ITEMS.keys() & meanings(table).keys() else None

    @cached_property
    def items(self) -> dict[str, Cells]:
        return {
            meaning: self.table[name] for meaning, name in meanings(self.table).items() if meaning in ITEMS
        }

    @cached_property
    def amounts(self) -> dict[str, np.ndarray]:
        values = scan(Cells.join(list(self.items.values()))).values
        return dict(zip(self.items, values.reshape(len(self.items), -1), strict=True))

    @cached_property
    def ends(self) -> list[int]:
        """Each period's last day as a number, or 0."""
        return [period.end.toordinal() if (period := parse_period(text)) else 0 for text in self.periods]

    @cached_property
    def year_end(self) -> int | None:
        return year_end_of_title(self.sheet.head)

    @property
    def latest(self) -> int:
        """The row of the last period."""
        return int(np.argmax(self.ends))

    @property
    def size(self) -> float:
        return float(np.nan_to_num(np.abs(list(self.amounts.values()))).max())

    def is_like(self, other: Self) -> bool:
        """Whether most of the line items of the two are the same."""
        shared = len(self.items.keys() & other.items.keys())
        return shared > min(len(self.items), len(other.items)) / 2 and shared > 1

    def _signed(self) -> Self:
        """With creditors positive, which one sheet may print in brackets and the next not."""
        turned = {self.items[item].name for item in deducted_liabilities(self.amounts, 1)}
        moving = {self.items[i].name for i in _MOVING if i in self.items and self._is_cash_flow}
        if not turned and not moving:
            return self
        columns = [_unsigned(cells) if cells.name in turned else cells for cells in self.table.columns]
        columns = [replace(c, name=f"Change in {c.name.lower()}") if c.name in moving else c for c in columns]
        notes = (
            [Remark(RemarkKind.NOTE, "Its negative creditors were read as amounts owed.")] if turned else []
        )
        table = replace(self.table, columns=tuple(columns), findings=(*self.table.findings, *notes))
        return replace(self, table=table)

    @property
    def _is_cash_flow(self) -> bool:
        balances = {item for item in self.items if not ITEMS[item].is_flow} - {*_MOVING, "cash"}
        says = "cash flow" in " ".join([self.sheet.name, *self.table.titles]).casefold()
        return says and not balances and any(item in self.items for item in _CASH_FLOWS)


def _unsigned(cells: Cells) -> Cells:
    """Text stays text, since its decimal mark may not be known yet."""
    texts = [text.translate(dict.fromkeys(map(ord, "()-−–"))) if any(map(str.isdigit, text)) else text
             for text in cells.trimmed().to_pylist()]  # fmt: skip
    written = Cells.from_values(cells.name, cells.rows, texts)
    return replace(written, stored=None if cells.stored is None else np.abs(cells.stored))

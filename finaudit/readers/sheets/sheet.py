"""One sheet of a workbook, and what its tab and titles say of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from finaudit.readers.headings import phrase
from finaudit.readers.journal.columns import named_columns
from finaudit.readers.journal.fields import Field
from finaudit.readers.names import fold
from finaudit.readers.observations.layouts import detect_layout
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole
from finaudit.readers.observations.profiles import SAMPLE_ROWS, ColumnSample, sample
from finaudit.readers.observations.roles import identify
from finaudit.readers.statements.titles import name_in, period_in, period_of_title, scale_texts, unit_in
from finaudit.readers.table import Table
from finaudit.readers.values.currencies import stated_currencies
from scoring.statements.items import recognise

SMALL_CELLS = 20_000
_ASIDE = re.compile(r"\b(?:budgets?|forecasts?|projections?|notes?|workings?|template|example)\b|^plan\b")
_SUPERSEDED = re.compile(r"\b(?:draft|old|superseded)(?: \d+)?$|^(?:draft|copy of)\b|\bcopy$")


def is_aside(text: str) -> bool:
    """Whether a tab or title names something beside the accounts. "Budget Tyres Ltd" is a company."""
    rest = _ASIDE.sub("", phrase(text))
    return rest != phrase(text) and (not name_in(rest) or phrase(text).endswith(("budget", "forecast")))


@dataclass(frozen=True, eq=False)
class FileSheet:
    """A sheet that is not empty.

    Attributes:
        place: Its position in the workbook.
        top: Its table, or only the first rows if `load` is set. None if it is no table, as `fault` says.
        has_items: It holds numbers and names line items.
    """

    name: str
    place: int
    top: Table | None
    fault: str
    has_items: bool
    cells: int
    load: Callable[[], Table] | None = None

    @property
    def head(self) -> Table:
        assert self.top is not None
        return self.top

    @cached_property
    def table(self) -> Table:
        return self.load() if self.load else self.head

    @cached_property
    def aside(self) -> bool:
        """A budget, a forecast or notes."""
        titles = self.top.titles if self.top else ()
        return is_aside(self.name) or any(is_aside(title) and "note" not in fold(title) for title in titles)

    @property
    def superseded(self) -> bool:
        return _SUPERSEDED.search(phrase(self.name)) is not None

    @property
    def holds_books(self) -> bool:
        """A trial balance or a journal, which stands beside the statements that are made from it."""
        return (
            self.top is not None and {Field.DEBIT, Field.CREDIT} <= named_columns(self.top.names, {}).keys()
        )

    @cached_property
    def shape(self) -> ColumnMapping:
        return detect_layout(self.head.take(slice(0, SAMPLE_ROWS)))

    @cached_property
    def roles(self) -> dict[ColumnRole, str]:
        """The columns that say which observation a row is, if the sheet has one on each row."""
        found = identify([ColumnSample(cells) for cells in sample(self.head).columns], {})
        return {role: name for name, (role, _) in found.items()}

    @cached_property
    def columns(self) -> dict[str, str]:
        return meanings(self.head)

    @cached_property
    def period(self) -> str:
        """The period that the whole sheet is for, or "". The title may say more than the tab."""
        tab, title = (period_in(self.name) or ("",))[0], period_of_title(self.head)
        years = re.findall(r"\d{4}", tab)
        return title if not tab or (tab.isdigit() and years and years[0] in title) else tab

    @cached_property
    def unit(self) -> float | None:
        return unit_in(scale_texts(self.head))

    @cached_property
    def currency(self) -> str | None:
        codes = stated_currencies(scale_texts(self.head))
        return codes.pop() if len(codes) == 1 else None


def meanings(table: Table) -> dict[str, str]:
    """The columns under what they stand for, so that "Turnover" on one sheet meets "Sales" on another."""
    items = {name: item for item, name in recognise(table.names).items()}
    return {items.get(name, f" {fold(name)}"): name for name in table.names}

"""How far the section under each heading reaches, and which line is its total."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from finaudit.readers.statements.lines import TOTALS, StatementLines, says_total, subject
from scoring.statements.items import ITEMS, item_named

CURRENT_ASSETS = {"cash", "short_term_investments", "receivables", "inventory"}
_FIXED = {"ppe", "intangibles", "long_term_investments", "depreciation"}
_OWED = {"payables", "provisions", "income_tax", "interest_expense"}
_ASSETS = {*CURRENT_ASSETS, *_FIXED, "current_assets", "fixed_assets", "noncurrent_assets"}
_LATER = {*_OWED, "long_term_debt", "long_term_creditors"}
_LIABILITIES = {*_LATER, "short_term_debt", "current_liabilities", "noncurrent_liabilities"}
_EQUITY = {"issued_capital", "preferred_stock", "retained_earnings", "accumulated_deficit", "net_income"}
#: The line items that may head a section, with those that may stand in it.
MEMBERS: dict[str, set[str]] = {
    **{item: set() for item in (*CURRENT_ASSETS, "payables", "provisions", "long_term_debt", "revenue")},
    **{item: {"depreciation"} for item in ("ppe", "intangibles")},
    "current_assets": CURRENT_ASSETS,
    "fixed_assets": _FIXED,
    "noncurrent_assets": {*_FIXED, "fixed_assets", "receivables", "inventory"},
    "total_assets": _ASSETS,
    "current_liabilities": {*_OWED, "short_term_debt"},
    "long_term_creditors": _LATER - {"provisions"},
    "noncurrent_liabilities": _LATER,
    "total_liabilities": _LIABILITIES,
    "equity": {*_EQUITY, "net_loss", "noncontrolling_interest"},
    "cost_of_sales": {"inventory", "depreciation"},
    "sga": {"depreciation", "interest_expense"},
    "operating_expenses": {"sga", "depreciation", "interest_expense"},
    "interest_expense": set(),
    "operating_cash_flow": set(ITEMS),
}
# Words that name a line item only as a heading, and headings that end a section without being a line item.
_HEADINGS = {"income": "revenue", "bank": "cash", "expenses": "operating_expenses", "creditors": "payables"}
_OTHER = "other"
_OTHERS = re.compile(
    r"other (?:operating )?(?:income|expenses?|assets|costs)|expenditure|purchases|direct expenses"
    r"|(?:financed|represented) by|balance sheet\b.*|notes\b.*|.*(?:investing|financing) activities"
)
_FARTHEST = 2000


@dataclass(frozen=True)
class Section:
    """The lines after `heading` and before `end`, which is the place of `total` if there is one.

    `parts` is set where there is no total, and the lines are sure to be the whole section.
    """

    item: str
    heading: int
    end: int
    total: int | None = None
    parts: tuple[int, ...] = ()

    @property
    def lines(self) -> range:
        return range(self.heading + 1, self.end)


def heading_item(label: str) -> str | None:
    if says_total(label):
        return None
    if item := item_named(label) or _HEADINGS.get(subject(label)):
        return item if item in MEMBERS else _OTHER
    return _OTHER if _OTHERS.fullmatch(subject(label)) else None


def find_sections(lines: StatementLines) -> list[Section]:
    """Inner sections before those that hold them."""
    headed = {line: heading_item(lines.names[line]) for line in range(len(lines)) if not lines.valued[line]}
    finder = _Finder(lines, headed)
    found = []
    for heading, item in reversed(headed.items()):
        if item in MEMBERS and (section := finder.section(heading, item)):
            found.append(section)
            if section.total is not None:
                finder.claimed.add(section.total)
                lines.spans.setdefault(section.total, heading + 1)
    return found


class _Finder:
    def __init__(self, lines: StatementLines, headed: dict[int, str | None]) -> None:
        self.lines, self.headed, self.claimed = lines, headed, set[int]()
        self.subjects = {subject(lines.names[line]) for line in headed} - {""}
        self.starting = defaultdict(list)
        for total, found in lines.sums.items():
            self.starting[found.first].append(total)

    def section(self, heading: int, item: str) -> Section | None:
        lines = self.lines
        below = range(heading + 1, min(len(lines), heading + _FARTHEST))
        if (first := next((line for line in below if lines.counted[line]), None)) is None:
            return None
        if named := [line for line in self.starting[first] if self._names(line, heading, item)]:
            return Section(item, heading, named[-1], named[-1])
        end = next((line for line in below if self._ends(line, heading, item, first)), below.stop)
        closes = end < len(lines) and lines.valued[end] and self._names(end, heading, item)
        if closes and lines.spans.get(end, end) > heading:
            return Section(item, heading, end, end)
        if end <= first:
            return None
        # A heading that is not known may be of a part of this section, or of the next.
        last = max(line for line in range(first, end) if lines.counted[line])
        vague = [
            line
            for line in range(heading + 1, last)
            if not self.headed.get(line, "") and not lines.valued[line] and lines.names[line]
        ]
        if (total := self._unnamed_total(item, first, end, vague)) is not None:
            return Section(item, heading, total, total)
        unsure = next((line for line in vague if line > first), None)
        parts = lines.outermost(first, end)
        whole = unsure is None and self._is_whole(item, parts, end)
        return Section(item, heading, unsure or end, parts=tuple(parts) if whole else ())

    def _names(self, line: int, heading: int, item: str) -> bool:
        """Whether the line's label makes it this section's total."""
        label = self.lines.names[line]
        if says_total(label) and subject(label) == subject(self.lines.names[heading]):
            return True
        return self.lines.item(line) == item and (
            item in TOTALS or says_total(label) or line in self.lines.sums
        )

    def _ends(self, line: int, heading: int, item: str, first: int) -> bool:
        lines = self.lines
        if not lines.valued[line]:
            own = self.headed[line]
            if own is None:
                return bool(lines.names[line]) and self._names(line, heading, item)  # A total left blank.
            return own not in MEMBERS[item] and (own != item or line > first)
        if lines.spans.get(line, line) < heading or self._names(line, heading, item):
            return True
        return lines.counted[line] and lines.item(line) not in (None, item, *MEMBERS[item])

    def _unnamed_total(self, item: str, first: int, end: int, vague: list[int]) -> int | None:
        """The sum that covers the section from its first line, under any label or none."""
        lines = self.lines
        chosen = None
        for line in self.starting[first]:
            label = lines.names[line]
            if line >= end or line in self.claimed or lines.item(line) or subject(label) in self.subjects:
                continue
            found = lines.sums[line]
            deducts = any(
                sign * lines.direction(part) < 0 for part, sign in zip(found.parts, found.signs, strict=True)
            )
            if chosen is not None and (
                not MEMBERS[item]
                or (deducts and item == "current_assets")
                or (vague and vague[0] > first and any(chosen < at < line for at in vague))
            ):
                break
            # Where the heading has no total, this may be the profit or the net assets that follow it.
            if deducts and item in ("revenue", "current_assets") and not says_total(label):
                break
            chosen = line
        if chosen is None:
            return None
        rest = range(chosen + 1, next((at for at in vague if at > chosen), end))
        if any(lines.item(line) in (item, *MEMBERS[item]) or self.headed.get(line) for line in rest):
            return None
        belongs_to_inner = vague and vague[0] < first and vague[-1] > chosen
        return None if belongs_to_inner else chosen

    def _is_whole(self, item: str, parts: list[int], end: int) -> bool:
        """Whether these lines can be added up without counting one twice, or one of another section."""
        lines = self.lines
        if item == "operating_cash_flow" or any(
            says_total(lines.names[p]) and p not in lines.spans for p in parts
        ):
            return False
        *before, last = parts
        if len(before) > 1 and np.allclose(
            np.nan_to_num(lines.total_of(before)), np.nan_to_num(lines.values[last]), rtol=0.02
        ):
            return False
        within = {lines.part_of.get(part) for part in parts if np.nan_to_num(lines.values[part]).any()}
        if len(within - {None}) > 1:
            return False
        if end < len(lines) and not lines.valued[end]:
            return True
        if item in ("revenue", "current_assets") and any(lines.direction(part) < 0 for part in parts):
            return False
        if end == len(lines):
            return int(lines.rows[last] - lines.rows[parts[0]]) == last - parts[0]
        return None not in within or not ITEMS[item].is_flow

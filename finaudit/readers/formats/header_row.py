"""From a grid of cells to a table: find the header, and set aside what stands above it."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import Cells, to_mask
from finaudit.readers.names import distinct, fold, quoted
from finaudit.readers.report import MAX_LISTED, Remark, RemarkKind, RowErrors
from finaudit.readers.table import Table
from finaudit.readers.totals import TOTAL_LABEL
from finaudit.readers.values.currencies import CURRENCY
from finaudit.readers.values.periods import heads_period, parse_period
from scoring.errors import DataError
from scoring.statements.items import item_named

FOOTER_LABEL = (
    r".*:|(?:row|record) count|count|rows|records|number of \w+|page(?: \d+)?|source|notes?"
    r"|(?:printed|generated|prepared|exported|created|run) (?:on|by|at)\b.*"
)
_HEAD_ROWS = 60
_PAGE = re.compile(r"(?i)(?:page|seite|p[aá]gina):? *\d+(?: ?(?:of|/) ?\d+)?")
_AMOUNT = re.compile(
    r"(?:[A-Z]{3} |[^\w\s]|\s)*\d[\d\s.,'’]*(?:[eE][-+]?\d+)?(?: [A-Z]{3}|[^\w\s]|\s)*"
    # With a scale or a side, but not 12m or 2024 Dr, which may head columns.
    r"|(?!\d+ ?[mMbB]$|(?:19|20)\d\d\b)\W*\d[\d\s.,'’]*(?i:k|[mb]n?|[mb]illion|[dc]r)\W*"
)
# The first or last column of an ageing, as 90+ or <30.
_OPEN_RANGE = re.compile(r"\d{2,3} ?\+|[<>≤≥]=? ?\d{1,3}")

_UNIT = re.compile(
    rf"[(\[]?(?:(?:in |[kmt]|mn|bn|{CURRENCY}|%|-|['’]?000['’]?s?|thousands?|millions?"
    r"|days|years|units?) ?){1,4}[)\]]?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Line:
    row: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def amounts(self) -> list[str]:
        figures = (c for c in self.filled if len(c) < 40 and _AMOUNT.fullmatch(c) and not heads_period(c))
        # £'000 is no amount.
        return [c for c in figures if not _UNIT.fullmatch(c) and not _OPEN_RANGE.fullmatch(c)]

    @property
    def is_caption(self) -> bool:
        """A label and its value, or the head of a printed page."""
        return self.filled[0].endswith(":") or any(map(_PAGE.fullmatch, self.filled))

    @property
    def unpaged(self) -> tuple[str, ...]:
        return tuple(cell for cell in self.filled if not _PAGE.fullmatch(cell))

    @property
    def states_units(self) -> bool:
        return (
            not self.cells[0].isalpha()
            and all(map(_UNIT.fullmatch, self.filled))
            and self.filled != ["-"] * len(self.filled)
        )


def table_from_grid(columns: list[Cells], widths: np.ndarray | None = None) -> Table:
    """`widths` is the number of cells that each row of a text file has; a wrong number refuses the file."""
    grid = Table(tuple(columns))
    used = np.flatnonzero(any_filled(columns)) if columns else np.zeros(0, int)
    if not len(used):
        raise DataError("The file is empty.")
    head = [_Line(*line) for line in grid.take(used[:_HEAD_ROWS]).lines()]
    first, last, header = _find_header(head)

    units = head[last + 1 : last + 2] if len(head) > last + 2 and head[last + 1].states_units else []
    body = np.zeros(len(grid), bool)
    body[used[last + 1 + len(units) :]] = True
    repeats = _repeated_headers(columns, head[last].cells) & body
    repeats |= _page_heads(grid, repeats, head[:first]) & body
    body &= ~repeats
    if not body.any():
        raise DataError(f"The file has a header in row {head[first].row}, but no rows below it.")
    if widths is not None:
        _check_widths(grid, widths, body, header, widths[used[last]])

    titles = [(line.row, " ".join(line.filled)) for line in head[:first]]
    findings = [
        Remark(RemarkKind.TITLE, f"Row {row}: {quoted(title)} is above the header.", row)
        for row, title in titles
    ]
    findings += [
        Remark(RemarkKind.TITLE, f"Row {row} repeats the header.", row) for row in grid.rows[repeats].tolist()
    ]
    findings += [Remark(RemarkKind.TITLE, f"Row {line.row} gives the units.", line.row) for line in units]
    kept = [
        (written, replace(cells, name=name))
        for written, name, cells in zip(header, distinct(header), grid.take(body).columns, strict=True)
        if written or cells.filled().any()
    ]
    findings += [
        Remark(
            RemarkKind.NOTE, f"The header repeats {quoted(written)}; this one is called {quoted(cells.name)}."
        )
        for written, cells in kept
        if written and fold(written) != fold(cells.name)
    ]
    return Table(
        tuple(cells for _, cells in kept),
        tuple(written for written, _ in kept),
        (*(title for _, title in titles), *(unit for line in units for unit in dict.fromkeys(line.filled))),
        tuple(findings),
    )


def any_filled(columns: list[Cells]) -> np.ndarray:
    """The rows in which any of the columns has a cell. Only rows still empty are looked at again."""
    filled = columns[0].filled()
    for cells in columns[1:]:
        if not len(empty := np.flatnonzero(~filled)):
            break
        filled[empty] = cells.take(~filled).filled()
    return filled


def _find_header(head: list[_Line]) -> tuple[int, int, list[str]]:
    """The first and last line of the header, and its cells."""
    if len(head) > 1 and head[0].cells[0] in ("EXTF", "DTVF"):  # DATEV describes the file in its first line.
        return 1, 1, head[1].cells
    widest = max(len(line.filled) for line in head)
    data = next((i for i, line in enumerate(head) if line.amounts and len(line.filled) > widest / 2), None)
    above = head[:data]
    spread = [0 if line.is_caption or line.amounts else len(set(line.filled)) for line in above]
    if data is not None and max(spread, default=0) < max(min(2, widest), widest / 3):
        figures = [i for i, cell in enumerate(head[data].cells) if cell in head[data].amounts]
        # A statement of one period has a single header cell, over its amounts.
        over = [i for i, line in enumerate(above) if not line.cells[0] and line.cells[figures[-1]]]
        if over:
            return over[-1], over[-1], head[over[-1]].cells
        # Whole numbers may name columns, as account numbers do. Anything else here is already data.
        if (
            not all(cell.isdecimal() for cell in head[data].amounts)
            or head[data].amounts == head[data].filled
        ):
            raise DataError(f"Row {head[data].row} holds figures, but no row above it names the columns.")
        return data, data, head[data].cells
    index = next(i for i, count in enumerate(spread) if count > 0.7 * max(spread) or not max(spread))
    for upper in (index - 1, index):
        # Only section headings may stand between a header and its figures.
        adjoins = data is not None and 0 <= upper <= data - 2
        adjoins = adjoins and all(
            len(line.filled) == 1 or line.states_units for line in head[upper + 2 : data]
        )
        if adjoins and _stacked(head[upper], head[upper + 1], upper < index):
            return upper, upper + 1, _join(head[upper].cells, head[upper + 1].cells)
    return index, index, head[index].cells


def _stacked(upper: _Line, lower: _Line, lower_is_header: bool) -> bool:
    """Whether two lines are one header, with merged cells in the upper naming groups of the lower."""
    pairs = list(zip(upper.cells, lower.cells, strict=True))
    if lower.row != upper.row + 1 or min(len(upper.filled), len(lower.filled)) < 2 or upper.amounts:
        return False
    if lower.states_units and any(b and not a for a, b in pairs[1:]) and any(map(heads_period, upper.filled)):
        return False  # A year over two columns of £, for details and their totals.
    if all(parse_period(f"{a} {b}") for a, b in pairs[1:] if a) and lower.cells[-1]:
        return True  # "Three months ended" over its date.
    merged_down = any(a and b in ("", a) for a, b in pairs)
    repeats = len(set(lower.filled)) < len(lower.filled)
    return any(b and not a for a, b in pairs) and (
        (merged_down or repeats) if lower_is_header else lower.cells[0] in ("", upper.cells[0])
    )


def _join(upper: list[str], lower: list[str]) -> list[str]:
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        needs_group = (
            lower.count(below) > 1
            or (parse_period(below) and parse_period(f"{group} {below}"))
            or (not item_named(below) and item_named(f"{group} {below}"))
        )
        names.append(f"{group} {below}".strip() if below and needs_group else below or above)
    return names


def _repeated_headers(columns: list[Cells], header: list[str]) -> np.ndarray:
    """Rows that repeat the header, as printed reports and joined files do."""
    same = np.ones(len(columns[0]), bool)
    for cells, name in zip(columns, header, strict=True):
        if name and same.any():
            same[same] = _equal(cells.take(same), name)
    return same


def _equal(cells: Cells, text: str) -> np.ndarray:
    return cells.each(lambda once: to_mask(pc.equal(once.text(), pa.scalar(text))))


def _page_heads(grid: Table, headers: np.ndarray, titles: list[_Line]) -> np.ndarray:
    """A report with numbered pages repeats its titles above each of its headers."""
    found = np.zeros(len(grid), bool)
    if any(len(line.unpaged) < len(line.filled) for line in titles) and headers.any():
        reach = np.arange(1, 2 * len(titles) + 2)
        near = np.unique((np.flatnonzero(headers)[:, None] - reach).clip(0))
        known, lines = {line.unpaged for line in titles}, (_Line(*line) for line in grid.take(near).lines())
        found[near] = [bool(line.filled) and line.unpaged in known for line in lines]
    return found


def _check_widths(
    grid: Table, widths: np.ndarray, body: np.ndarray, header: list[str], header_width: int
) -> None:
    named = max(position for position, name in enumerate(header, 1) if name)
    short, long = body & (widths < named), body & (widths > header_width)
    if long.any():
        spilt = any_filled(list(grid.columns[header_width:]))
        # A blank that spills over hides a shift, unless all rows have it or the last column is never blank.
        regular = body & ~long & ~short
        if not regular.any() or grid.columns[named - 1].filled()[regular].all():
            long &= spilt
    suspect = short | long
    last_sound = grid.rows[body & ~suspect].max(initial=0)
    errors = []
    for width, (row, cells) in zip(widths[suspect], grid.take(suspect).lines(), strict=True):
        line = _Line(row, cells)
        remark = not line.amounts and not any(map(parse_period, line.filled[1:2]))
        footer = row > last_sound > 0 and (remark or re.fullmatch(FOOTER_LABEL, line.filled[0], re.I))
        if footer or (
            width < named and (len(line.filled) == 1 or re.match(TOTAL_LABEL, line.filled[0], re.I))
        ):
            continue
        cause = "It may be cut off" if width < named else "A cell that holds the separator must be in quotes"
        message = f"Row {row} has {width} cells where the header has {named}. {cause}."
        errors.append(Remark(RemarkKind.STRAY, message, row))
        if len(errors) == MAX_LISTED:
            raise RowErrors(errors, int(suspect.sum()))
    if errors:
        raise RowErrors(errors)

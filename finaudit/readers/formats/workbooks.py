"""Spreadsheets: XLSX, XLS and ODS."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from finaudit.readers import limits
from finaudit.readers.cells import Cells
from finaudit.readers.formats.formulas import Results, work_out
from finaudit.readers.formats.header_row import table_from_grid
from finaudit.readers.formats.number_formats import Padding, padded_cells, percentage_columns
from finaudit.readers.formats.sheet_extents import inspect_sheets
from finaudit.readers.names import find_name, listed, quoted
from finaudit.readers.questions import Answers
from finaudit.readers.report import Remark, RemarkKind
from finaudit.readers.sheets.choosing import read_together
from finaudit.readers.sheets.sheet import SMALL_CELLS, FileSheet, is_aside
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.statements.items import recognise

# No sheet can have this name, since spreadsheets forbid square brackets.
TOGETHER = "[Sheets that belong together]"
_HEAD_ROWS, _BATCH_CELLS = 100, 200_000
_MOST_SHEETS = 1000
_TYPED = re.compile(r"[-($£€ ]{0,3}\d[\d,. ]{0,20}\)?")


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def read_workbook(
    stream: IO[bytes],
    sheet: str | None,
    most_rows: int | None,
    answers: Answers,
    archive: zipfile.ZipFile | None = None,
) -> Table:
    """The named sheet or, by default, the largest visible one with numbers and those that belong with it.

    `archive` is the same file, for XLSX and ODS.
    """
    with_formulas = inspect_sheets(archive) if archive else set()
    try:
        stream.seek(0)
        book = _Book(stream, archive, most_rows)
        sheet = None if sheet == TOGETHER else sheet
        wanted = [find_name(sheet, book.names, "sheet")] if sheet else book.visible or book.names
        if not (chosen := book.survey(wanted)):
            raise DataError(f"The sheet {quoted(sheet)} is empty." if sheet else "The workbook is empty.")
        book.formulas = work_out(stream, archive, with_formulas) if archive else {}
        table, used = read_together(book.sheets(chosen), answers)
    except PasswordError as error:
        raise DataError("The workbook is protected by a password. Save a copy without one.") from error
    except (CalamineError, ParseError, LookupError) as error:
        raise DataError(
            "The workbook is damaged, too large or no spreadsheet. Save it again as XLSX."
        ) from error

    findings = []
    others = [name for name in book.names if name not in used]
    if not sheet and len(book.names) > 1:
        what = f"sheets {listed(used)} were read together" if used[1:] else f"sheet {listed(used)} was read"
        findings.append(
            Remark(RemarkKind.NOTE, f"The {what}" + (f", and not {listed(others)}." if others else "."))
        )
    for name in others:
        if name not in book.promise:
            why = "was not chosen" if sheet else "is hidden"
            findings += (
                [] if name in wanted else [Remark(RemarkKind.UNUSED, f"The sheet {quoted(name)} {why}.")]
            )
        elif book.promise[name].has_numbers:
            findings.append(
                Remark(RemarkKind.UNUSED, f"The sheet {quoted(name)} holds numbers, and is not used.")
            )
    return replace(
        table,
        findings=(*table.findings, *findings),
        sheet=TOGETHER if used[1:] else used[0],
        sheets=(TOGETHER, *book.names) if used[1:] else tuple(book.names),
    )


class _Promise(NamedTuple):
    has_numbers: bool
    has_items: bool
    cells: int


class _Book:
    """An open workbook. Of its large sheets, only the most promising is kept in memory."""

    def __init__(self, stream: IO[bytes], archive: zipfile.ZipFile | None, most_rows: int | None) -> None:
        self.stream, self.archive, self.most_rows = stream, archive, most_rows
        # The merged cells of ODS cannot be read; its keys are filled like a text file's.
        self.merges = archive is None or "content.xml" not in archive.namelist()
        self.workbook = CalamineWorkbook.from_filelike(stream)
        metadata = [m for m in self.workbook.sheets_metadata if m.typ == SheetTypeEnum.WorkSheet]
        self.names = [m.name for m in metadata]
        self.visible = [m.name for m in metadata if m.visible == SheetVisibleEnum.Visible]
        self.promise: dict[str, _Promise] = {}
        self.formulas: dict[str, tuple[Results, Remark]] = {}
        self._kept: dict[str, CalamineSheet] = {}
        self._tops: dict[str, list[list[Any]]] = {}
        self._cells_read = 0

    def survey(self, names: list[str]) -> str | None:
        """The most promising of these sheets; None if all are empty."""
        chosen = None
        for name in names:
            sheet = self._sheet(name)
            if sheet.end is None:
                continue
            self.promise[name] = _promise(sheet)
            self._kept[name] = sheet
            loser, chosen = (chosen, name) if self._beats(name, chosen) else (name, chosen)
            limits.check_shape(*_size(self._kept[chosen or name]))
            if loser and self.promise[loser].cells > SMALL_CELLS:
                self._tops[loser] = list(
                    islice(_lines(self._kept.pop(loser), self.merges, {}, {}), _HEAD_ROWS)
                )
            limits.check_cells(sum(self.promise[kept].cells for kept in self._kept))
        if sum(promise.has_numbers for promise in self.promise.values()) > _MOST_SHEETS:
            raise DataError(f"More than {_MOST_SHEETS:,} sheets hold numbers. Choose one, or split the file.")
        return chosen

    def sheets(self, chosen: str) -> list[FileSheet]:
        """The chosen sheet, and then the others with numbers or with its columns, in their order."""
        names = sorted(self.promise, key=lambda name: name != chosen)
        names = [name for at, name in enumerate(names) if at < _MOST_SHEETS or self.promise[name].has_numbers]
        self._padded = padded_cells(self.stream, self.archive, names)
        self._percentages = percentage_columns(self.archive, names)
        found = []
        for name in names:
            top, fault = None, ""
            try:
                top = self._table(name) if name in self._kept else self._top(name)
            except DataError as error:  # A cover or a page of notes is no table.
                if name == chosen and sum(promise.has_items for promise in self.promise.values()) < 2:
                    raise
                fault = str(error)
            has_numbers, has_items, cells = self.promise[name]
            whole = None if name in self._kept else partial(self._table, name)
            found.append(
                FileSheet(name, self.names.index(name), top, fault, has_numbers and has_items, cells, whole)
            )
        return found

    def _beats(self, name: str, other: str | None) -> bool:
        def rank(name: str) -> tuple[bool, bool, bool, int]:
            has_numbers, has_items, cells = self.promise[name]
            return has_numbers, has_items, not is_aside(name), cells

        return other is None or rank(name) > rank(other)

    def _sheet(self, name: str) -> CalamineSheet:
        return self._kept.get(name) or self.workbook.get_sheet_by_name(name, load_merged_cells=self.merges)

    def _top(self, name: str) -> Table:
        return table_from_grid(_columns(iter(self._tops[name]), len(self._tops[name][0])))

    def _table(self, name: str) -> Table:
        sheet = self._sheet(name)
        self._cells_read += self.promise[name].cells
        limits.check_shape(*_size(sheet))
        limits.check_cells(self._cells_read)
        results, *notes = self.formulas.get(name, ({},))
        lines = islice(_lines(sheet, self.merges, self._padded[name], results), self.most_rows)
        columns = enumerate(_columns(lines, sheet.width), sheet.start[1] if sheet.start else 0)
        table = table_from_grid(
            [replace(c, is_percentage=at in self._percentages[name]) for at, c in columns]
        )
        complete = self.most_rows is None or _size(sheet)[0] < self.most_rows
        return replace(table, complete=complete, findings=(*table.findings, *notes))


def _size(sheet: CalamineSheet) -> tuple[int, int]:
    """The rows below the first, and the columns."""
    row, column = sheet.end or (0, 0)
    return row, column + 1


def _promise(sheet: CalamineSheet) -> _Promise:
    head = sheet.to_python(nrows=_HEAD_ROWS)
    numbers = any(type(cell) in (int, float) or _TYPED.fullmatch(str(cell)) for row in head for cell in row)
    items = recognise({cell[:200] for row in head for cell in row if isinstance(cell, str)})
    return _Promise(
        numbers and sheet.width > 1 and sheet.height > 1, len(items) > 2, sheet.width * sheet.height
    )


def _lines(sheet: CalamineSheet, merges: bool, padded: Padding, results: Results) -> Iterator[list[Any]]:
    """Each row from the sheet's first, with a cell that is merged downwards repeated in its rows."""
    left = sheet.start[1] if sheet.start else 0
    starts: dict[int, list[tuple[int, int]]] = {}
    merged = sheet.merged_cell_ranges if merges else []
    for (top, column), (bottom, _) in merged:
        if bottom > top and 0 <= column - left < sheet.width:
            starts.setdefault(top, []).append((column - left, bottom))
    running: dict[int, tuple[int, Any]] = {}
    lines: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    if not starts and not padded and not results:
        yield from lines
    for position, cells in enumerate(lines):
        for column, value in results.get(position, {}).items():
            if 0 <= column - left < len(cells):
                cells[column - left] = value
        for column, digits in padded.get(position, {}).items():
            if 0 <= (at := column - left) < len(cells) and type(cells[at]) in (int, float):
                cells[at] = f"{cells[at]:0{digits}.0f}" if cells[at] % 1 == 0 else cells[at]
        running = {column: run for column, run in running.items() if run[0] >= position}
        running |= {column: (bottom, cells[column]) for column, bottom in starts.get(position, ())}
        for column, (_, value) in running.items():
            cells[column] = value
        yield cells


def _columns(lines: Iterator[list[Any]], width: int) -> list[Cells]:
    """The sheet's columns, converted in batches so that few cells are Python objects at a time.

    The first batch is short, since the header's words keep its numbers from being converted at once.
    """
    parts: list[list[Cells]] = [[] for _ in range(width)]
    count = 0
    while batch := list(islice(lines, _BATCH_CELLS // width if count else _HEAD_ROWS)):
        rows = np.arange(count + 1, count + len(batch) + 1)
        count += len(batch)
        for pieces, values in zip(parts, zip(*batch, strict=True), strict=True):
            errors = CellError in set(map(type, values))
            shown = [cell.value if type(cell) is CellError else cell for cell in values] if errors else values
            pieces.append(Cells.from_values("", rows, shown))
    rows = np.arange(1, count + 1)
    return [replace(Cells.join(parts.pop(0)), rows=rows) for _ in range(width)]

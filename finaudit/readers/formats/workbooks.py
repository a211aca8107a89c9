"""Spreadsheets: XLSX, XLS and ODS."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import IO, Any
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
from finaudit.readers.formats.header_row import table_from_grid
from finaudit.readers.formats.number_formats import Padding, padded_cells, percentage_columns
from finaudit.readers.names import find_name, listed, quoted
from finaudit.readers.report import Finding, Kind
from finaudit.readers.statements.sheets import join_periods, join_statements, names_period
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.statements.items import recognise

# No sheet can have this name, since spreadsheets forbid square brackets.
TOGETHER = "[Sheets that belong together]"
_HEAD_ROWS, _BATCH_CELLS = 100, 200_000
_STATEMENT_CELLS, _MOST_SHEETS = 20_000, 200


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def read_workbook(
    stream: IO[bytes], sheet: str | None, most_rows: int | None, archive: zipfile.ZipFile | None = None
) -> Table:
    """The named sheet or, by default, the largest visible one with numbers and the statements beside it.

    `archive` is the same file, for XLSX and ODS.
    """
    # The merged cells of ODS cannot be read; its keys are filled like a text file's.
    merges = archive is None or "content.xml" not in archive.namelist()
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        metadata = [m for m in workbook.sheets_metadata if m.typ == SheetTypeEnum.WorkSheet]
        names = [m.name for m in metadata]
        visible = [m.name for m in metadata if m.visible == SheetVisibleEnum.Visible]
        sheet = None if sheet == TOGETHER else sheet
        wanted = [find_name(sheet, names, "sheet")] if sheet else visible or names
        sheets = _worth_reading(workbook, wanted, merges)
        if not sheets:
            raise DataError(f"The sheet {quoted(sheet)} is empty." if sheet else "The workbook is empty.")
        padded = padded_cells(stream, archive, [one.name for one in sheets])

        def table_of(one: CalamineSheet) -> Table:
            lines = islice(_lines(one, merges, padded[one.name]), most_rows)
            complete = most_rows is None or _size(one)[0] < most_rows
            shares, left = percentage_columns(archive, one.name), one.start[1] if one.start else 0
            columns = enumerate(_columns(lines, one.width), left)
            grid = [replace(cells, is_percentage=column in shares) for column, cells in columns]
            return replace(table_from_grid(grid), complete=complete)

        chosen, *beside = sheets
        tables = {chosen.name: table_of(chosen)}
        for other in beside:
            with suppress(DataError):  # A cover or a page of notes is no table.
                tables[other.name] = table_of(other)
    except PasswordError as error:
        raise DataError("The workbook is protected by a password. Save a copy without one.") from error
    except (CalamineError, ParseError, LookupError) as error:
        raise DataError(
            "The workbook is damaged, too large or no spreadsheet. Save it again as XLSX."
        ) from error

    joined = (join_periods(tables) or join_statements(tables)) if len(tables) > 1 else None
    table, used = joined or (tables[chosen.name], [chosen.name])
    others = [name for name in names if name not in used]
    if not sheet and len(names) > 1:
        what = f"sheets {listed(used)} were read together" if used[1:] else f"sheet {listed(used)} was read"
        note = f"The {what}, and not {listed(others)}." if others else f"The {what}."
        table = replace(table, findings=(*table.findings, Finding(Kind.NOTE, note)))
    return replace(
        table,
        sheet=TOGETHER if used[1:] else chosen.name,
        sheets=(TOGETHER, *names) if used[1:] else tuple(names),
        complete=all(tables[name].complete for name in used),
    )


def _worth_reading(workbook: CalamineWorkbook, names: list[str], merges: bool) -> list[CalamineSheet]:
    """The most promising sheet, and then those that may belong with it. No sheet if all are empty."""
    chosen = None
    kept: list[CalamineSheet] = []
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
        if sheet.end is not None:
            chosen = max(chosen or sheet, sheet, key=_promise)
            limits.check_shape(*_size(chosen))
            if len(kept) < _MOST_SHEETS and (_is_small(sheet) or names_period(name)):
                kept.append(sheet)
                limits.check_cells(sum(one.width * one.height for one in kept))
    if chosen is None:
        return []
    beside = (one for one in kept if one is not chosen and chosen in kept)
    return [chosen, *beside]


def _size(sheet: CalamineSheet) -> tuple[int, int]:
    """The rows below the first, and the columns."""
    row, column = sheet.end or (0, 0)
    return row, column + 1


def _is_small(sheet: CalamineSheet) -> bool:
    return sheet.width * sheet.height <= _STATEMENT_CELLS


def _promise(sheet: CalamineSheet) -> tuple[bool, bool, int]:
    head = sheet.to_python(nrows=_HEAD_ROWS)
    numbers = sum(any(type(cell) in (int, float) for cell in row) for row in head)
    items = recognise({cell[:200] for row in head for cell in row if isinstance(cell, str)})
    return numbers > 0 and sheet.width > 1 and sheet.height > 1, len(items) > 2, sheet.width * sheet.height


def _lines(sheet: CalamineSheet, merges: bool, padded: Padding) -> Iterator[list[Any]]:
    """Each row from the sheet's first, with a cell that is merged downwards repeated in its rows."""
    left = sheet.start[1] if sheet.start else 0
    starts: dict[int, list[tuple[int, int]]] = {}
    merged = sheet.merged_cell_ranges if merges else []
    for (top, column), (bottom, _) in merged:
        if bottom > top and 0 <= column - left < sheet.width:
            starts.setdefault(top, []).append((column - left, bottom))
    running: dict[int, tuple[int, Any]] = {}
    lines: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    if not starts and not padded:
        yield from lines
    for position, cells in enumerate(lines):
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

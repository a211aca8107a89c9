"""Formulas that were never calculated. Programs that write XLSX save 0, or nothing, as each result."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

import formualizer

from finaudit.readers.formats.number_formats import sheet_parts
from finaudit.readers.formats.sheet_extents import column_number
from finaudit.readers.report import Remark, RemarkKind
from scoring.results.words import counted

# Values by row and then column, counted from 0.
Results = dict[int, dict[int, Any]]

UNCALCULATED = "#UNCALCULATED!"
_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^<>]{0,300})(?<!/)>\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<>]*>[^<]*</(?:\w+:)?f>)\s*"
    rb"(?:<(?:\w+:)?v>([^<]*)<)?"
)
_ADDRESS = re.compile(rb'\br="([A-Z]{1,3})(\d{1,9})"')
_NO_NUMBER = re.compile(rb'\bt="(?!n")')
_ZERO = re.compile(rb"-?0(?:\.0*)?")
_BLOCK_BYTES = 4 * 1024**2
# The engine loads the whole workbook, and takes about 4 KB for each formula.
_MOST_FORMULAS, _MOST_BYTES, _MOST_MILLISECONDS = 200_000, 200 * 1024**2, 60_000


@dataclass(frozen=True)
class _Formula:
    """One with 0 or no saved result. `trusted` is a 0 among results that were plainly calculated."""

    sheet: str
    row: int
    column: int
    trusted: bool


def work_out(
    stream: IO[bytes], archive: zipfile.ZipFile, parts: set[str]
) -> dict[str, tuple[Results, Remark]]:
    """For each sheet that has any, the results that replace the saved ones, and a note that says so.

    `parts` hold formulas. A formula that cannot be worked out gives `UNCALCULATED`, which is no number.
    """
    if not parts:
        return {}
    flagged = re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read("xl/workbook.xml")) is not None
    sheets = {sheet: part for sheet, part in sheet_parts(archive).items() if part in parts}
    doubtful, count = list[_Formula](), 0
    for sheet, part in sheets.items():
        saved = list(_saved_results(archive, part))
        count += len(saved)
        unset = [
            (row, column, result) for row, column, result in saved if not result or _ZERO.fullmatch(result)
        ]
        calculated = len(unset) < len(saved)
        if flagged or len(unset) > len(saved) / 2 or not all(result for *_, result in unset):
            doubtful += [_Formula(sheet, row, at, calculated and bool(result)) for row, at, result in unset]
    small = count <= _MOST_FORMULAS and sum(part.file_size for part in archive.infolist()) <= _MOST_BYTES
    values = _evaluate(stream, doubtful) if doubtful and small else [None] * len(doubtful)
    results: dict[str, Results] = defaultdict(lambda: defaultdict(dict))
    for formula, value in zip(doubtful, values, strict=True):
        if isinstance(value, float):
            value = float(f"{round(value, 9):.15g}")  # A spreadsheet shows no dust either.
        failed = value is None or isinstance(value, dict | list)
        if not (formula.trusted and (failed or value == 0)):
            results[formula.sheet][formula.row][formula.column] = UNCALCULATED if failed else value
    return {sheet: (cells, _note(cells)) for sheet, cells in results.items()}


def _saved_results(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[int, int, bytes]]:
    """The row, column and saved result of each formula, but for those known to give no number."""
    rest = b""
    with archive.open(part) as stream:
        while block := stream.read(_BLOCK_BYTES):
            whole, _, rest = (rest[-_BLOCK_BYTES:] + block).rpartition(b"row>")
            for attributes, result in _FORMULA.findall(whole):
                if not _NO_NUMBER.search(attributes) and (address := _ADDRESS.search(attributes)):
                    yield int(address[2]) - 1, column_number(address[1]) - 1, result.strip()


def _evaluate(stream: IO[bytes], formulas: list[_Formula]) -> list[Any]:
    """The engine follows no link and runs no macro."""
    settings = formualizer.EvaluationConfig()
    settings.enable_parallel, settings.max_eval_time_ms = False, _MOST_MILLISECONDS
    stream.seek(0)
    # It has no one error for a workbook that it alone cannot follow.
    with suppress(Exception):
        config = formualizer.WorkbookConfig(eval_config=settings)
        book = formualizer.Workbook.from_bytes(stream.read(), config=config)
        return list(book.evaluate_cells([(f.sheet, f.row + 1, f.column + 1) for f in formulas]))
    return [None] * len(formulas)


def _note(results: Results) -> Remark:
    cells = [(row, value) for row, values in results.items() for value in values.values()]
    note = f"{counted(len(cells), 'formula')} had no saved result, or 0, and had to be worked out."
    if failed := [row + 1 for row, value in cells if value == UNCALCULATED]:
        note += (
            f" That failed for {len(failed):,}, the first in row {failed[0]}. "
            "Open the workbook in a spreadsheet program and save it."
        )
    return Remark(RemarkKind.NOTE, note)

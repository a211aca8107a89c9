"""The one writer of CSV and XLSX. Text stays text: no cell that a user wrote can become a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import chain, islice
from math import isfinite
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from finaudit.errors import UserError

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
# A CSV text cell that matches gets an apostrophe in front, which the readers take off again.
FORMULA = re.compile(r"^('*[=+\-@\t\r])")
XLSX_ROWS = 1_048_575  # Excel's limit, less the header
XLSX_LETTERS = 32_767  # in one cell, counted in UTF-16


@dataclass(frozen=True)
class Computed:
    """A cell with a formula of FinAudit's own, never with a user's text. A CSV file has only its value."""

    formula: str
    value: Decimal


@dataclass(frozen=True)
class Sheet:
    """A table to write. `rows` is read once, so it may be a generator.

    Cells are text, numbers (`Decimal` too), booleans, dates, datetimes, `Computed` or None. `formats` gives
    Excel number formats (`0.0%`, `#,##0.00`) by heading.
    """

    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]
    formats: Mapping[str, str] = field(default_factory=dict)


def write(file: IO[bytes], kind: str, sheet: Sheet) -> None:
    """Write the sheet as `csv` or `xlsx`."""
    if kind == "xlsx":
        write_xlsx(file, sheet)
    else:
        file.writelines(csv_chunks(sheet))


def csv_chunks(sheet: Sheet) -> Iterator[bytes]:
    """UTF-8 with a byte-order mark, without which Excel garbles every accent."""
    yield "\ufeff".encode()
    rows = chain([sheet.header], sheet.rows)
    while batch := list(islice(rows, 2000)):
        text = io.StringIO()
        csv.writer(text).writerows([_csv_cell(value) for value in row] for row in batch)
        yield text.getvalue().encode()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) else value
    if isinstance(value, Computed):
        return value.value
    return None if value != value else value


def write_xlsx(file: IO[bytes], *sheets: Sheet) -> None:
    """Write a formatted workbook in constant memory. Rows past Excel's limit go on to further sheets."""
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "remove_timezone": True}) as book:
        book.use_zip64()
        for sheet in sheets:
            rows = iter(sheet.rows)
            first = list(islice(rows, 200))
            while True:
                _add_worksheet(book, sheet, first, islice(rows, max(XLSX_ROWS - len(first), 0)))
                if not (first := list(islice(rows, 200))):
                    break


def _add_worksheet(
    book: Any, sheet: Sheet, first: list[Sequence[Any]], rest: Iterable[Sequence[Any]]
) -> None:
    title = re.sub(r"[\[\]:*?/\\']", " ", sheet.title)[:26].strip() or "Sheet"
    taken = title.lower() in (other.name.lower() for other in book.worksheets())
    page = book.add_worksheet(f"{title} {len(book.worksheets()) + 1}" if taken else title)
    heading = book.add_format({"bold": True, "font_color": "white", "bg_color": "#16263d"})
    day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm"))
    styles = [book.add_format({"num_format": sheet.formats.get(name, "General")}) for name in sheet.header]
    for column, name in enumerate(sheet.header):
        longest = max((len(row[column]) for row in first if isinstance(row[column], str)), default=14)
        page.set_column(column, column, min(max(longest, len(name) + 2) + 2, 60))
        _write_text(page, 0, column, name, heading)
    page.freeze_panes(1, 0)

    line = 0
    for line, row in enumerate(chain(first, rest), 1):
        for column, value in enumerate(row):
            if value is None or value == "":
                continue
            if isinstance(value, bool):
                page.write_boolean(line, column, value)
            elif isinstance(value, int | float | Decimal):
                if isfinite(value):
                    page.write_number(line, column, value, styles[column])
            elif isinstance(value, Computed):
                page.write_formula(line, column, value.formula, styles[column], value.value)
            elif isinstance(value, date):
                page.write_datetime(line, column, value, day if type(value) is date else moment)
            else:
                _write_text(page, line, column, str(value), None)
    page.autofilter(0, 0, line, len(sheet.header) - 1)


def _write_text(page: Any, line: int, column: int, text: str, style: Any) -> None:
    text = _fitting_a_cell(text)
    if text.startswith("<r>"):  # XlsxWriter would take it for its own rich-text markup
        page.write_rich_string(line, column, text[0], text[1], text[2:])
    else:
        page.write_string(line, column, text, style)


def _fitting_a_cell(text: str) -> str:
    """Longer text is cut, and says so at its start, where a reader of the sheet sees it."""
    if len(text) <= XLSX_LETTERS // 2 or len(units := text.encode("utf-16-le")) <= 2 * XLSX_LETTERS:
        return text
    notice = f"[Cut short: its {len(text):,} characters do not fit a cell. A CSV file keeps them all.] "
    return notice + units[: 2 * (XLSX_LETTERS - len(notice))].decode("utf-16-le", "ignore")


def output_kind(path: Path) -> str:
    """`csv` or `xlsx`, if a file of that name can be written."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in CONTENT_TYPES:
        raise UserError(f"The output file must end in .csv or .xlsx, and {path.name} does not.")
    if not path.absolute().parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist, so {path.name} cannot be written.")
    return kind


def save_frame(frame: "pd.DataFrame", path: Path, formats: Mapping[str, str] | None = None) -> None:
    import pyarrow as pa

    columns = [pa.array(column, from_pandas=True) for _, column in frame.items()]
    save_tables([pa.table(columns, names=[str(name) for name in frame.columns])], path, formats)


def save_tables(blocks: Iterable["pa.Table"], path: Path, formats: Mapping[str, str] | None = None) -> None:
    """Write a command's result, of a block or more. Its CSV is for scripts, so it has no byte-order mark."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    first = next(rest := iter(blocks))
    header, blocks = first.column_names, chain([first], rest)
    if output_kind(path) == "xlsx":
        batches = (batch for block in blocks for batch in block.to_batches(10_000))
        rows = (row for batch in batches for row in zip(*(c.to_pylist() for c in batch), strict=True))
        with path.open("wb") as file:
            write_xlsx(file, Sheet(path.stem, header, rows, formats or {}))
        return

    def plain(column: Any) -> Any:
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if pa.types.is_timestamp(column.type):
            whole_days = pc.all(pc.equal(column, pc.floor_temporal(column, unit="day"))).as_py()
            return column.cast(pa.date32() if whole_days else pa.timestamp("s"), safe=False)
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            return pc.replace_substring_regex(column, FORMULA.pattern, r"'\1")
        return column

    with path.open("wb") as file:
        file.write(b"".join(islice(csv_chunks(Sheet("", header, [])), 1, None)).rstrip(b"\r\n") + b"\n")
        for block in blocks:
            table = pa.table([plain(column) for column in block.columns], names=header)
            pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False))

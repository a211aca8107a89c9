"""How far a workbook's sheets reach, measured before they are loaded.

A sheet is loaded as a full rectangle, with each cell's text written out. So one far-off cell in a small
file could take all memory, and so could one long text that many cells share.
"""

import re
import string
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers import limits
from scoring.errors import DataError

_BLOCK_BYTES = 4 * 1024**2
_SPARSE_CELLS = 20_000_000
_ODS_CELLS = ("table:table-cell", "table:covered-table-cell")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3}\d{1,9})"[^>/]*>')
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si ?/>")
_SHARED_USE = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})""")
_SHORT_TEXT_BYTES = 300


@dataclass
class _Extent:
    rows: int = 0
    columns: int = 0
    written: int = 0

    def reach(self, row: int, column: int, cells: int) -> None:
        self.rows, self.columns = max(self.rows, row), max(self.columns, column)
        self.written += cells
        limits.check_shape(self.rows - 1, self.columns)
        if self.rows * self.columns > max(_SPARSE_CELLS, 50 * self.written):
            raise DataError(
                f"A sheet reaches to row {self.rows:,} and column {self.columns:,} but holds very little. "
                "Delete the cells outside its table."
            )


def inspect_sheets(archive: zipfile.ZipFile) -> set[str]:
    """Refuse sheets that are past the limits, and name the parts that hold formulas.

    Reading each part to its end also proves the size that the archive declares for it.
    """
    if "xl/workbook.bin" in archive.namelist():
        raise DataError("Binary workbooks (XLSB) cannot be read. Save the file as XLSX.")
    _measure_shared_text(archive)
    with_formulas = set()
    for part in archive.infolist():
        if part.filename == "content.xml":
            _measure_ods(archive)
        elif _measure_xlsx(archive, part):
            with_formulas.add(part.filename)
    return with_formulas


def blocks(archive: zipfile.ZipFile, part: str | zipfile.ZipInfo) -> Iterator[bytes]:
    """A part in pieces that overlap, so that each cell's tag is whole in one of them."""
    tail = b""
    with archive.open(part) as stream:
        while block := stream.read(_BLOCK_BYTES):
            yield tail + block
            tail = block[-200:]


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def walk_ods(archive: zipfile.ZipFile, visit: Callable[[str, range, range, str], None]) -> None:
    """Tell `visit` the sheet, rows, columns and text of each filled cell, which may repeat both ways."""
    sheet, rows, columns, filled = "", range(0), range(0), False
    text: list[str] = []
    packed, letters, expanded = archive.getinfo("content.xml").compress_size, 0, 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, rows, columns, filled, letters
        if name == "table:table":
            sheet, rows = attributes.get("table:name", ""), range(0)
        elif name == "table:table-row":
            rows, columns = _after(rows, attributes.get("table:number-rows-repeated")), range(0)
        elif name in _ODS_CELLS:
            columns = _after(columns, attributes.get("table:number-columns-repeated"))
            filled = any(attribute.startswith("office:") for attribute in attributes)
            letters = len(attributes.get("office:string-value", ""))
            text.clear()
        elif name == "text:p":  # The last paragraph is the cell's own. A comment comes before it.
            letters += sum(map(len, text)) + 1
            text.clear()
        elif name == "text:s":
            letters += abs(int(attributes.get("text:c", 1)))

    def end(name: str) -> None:
        nonlocal expanded
        if name in _ODS_CELLS and filled:
            visit(sheet, rows, columns, "".join(text).strip())
            expanded += (letters + sum(map(len, text))) * len(rows) * len(columns)
            limits.check_unpacked(packed, expanded)

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = text.append
    try:
        with archive.open("content.xml") as stream:
            parser.ParseFile(stream)
    except DataError:
        raise
    except (expat.ExpatError, ValueError, LookupError, OverflowError) as error:
        raise DataError("The workbook is damaged. Save it again as XLSX.") from error


def _after(places: range, repeated: str | None) -> range:
    return range(places.stop, places.stop + int(repeated or 1))


def _measure_ods(archive: zipfile.ZipFile) -> None:
    extents: dict[str, _Extent] = defaultdict(_Extent)
    walk_ods(archive, lambda sheet, rows, columns, _: extents[sheet].reach(rows.stop, columns.stop, 1))


def _measure_shared_text(archive: zipfile.ZipFile) -> None:
    """XLSX stores each distinct text once, and its cells name it by number."""
    parts, expanded = archive.infolist(), 0
    shared = b"".join(archive.read(p) for p in parts if p.filename.lower().endswith("sharedstrings.xml"))
    lengths = np.diff(np.fromiter((end.end() for end in _SHARED_END.finditer(shared)), int), prepend=0)
    if lengths.max(initial=0) <= _SHORT_TEXT_BYTES:
        return
    packed = sum(part.compress_size for part in parts)
    for text in (text for part in parts for text in blocks(archive, part)):
        used = np.fromiter(map(int, _SHARED_USE.findall(text)), int)
        expanded += int(lengths[used[used < len(lengths)]].sum())
        limits.check_unpacked(packed, expanded)


def _measure_xlsx(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bool:
    """Returns whether the part is a sheet with formulas."""
    extent, has_formulas = _Extent(), False
    for text in blocks(archive, part):
        if "worksheets/" in part.filename and (found := _FILLED_CELL.findall(text)):
            addresses = pa.array(found, pa.string())
            rows = pc.ascii_ltrim(addresses, string.ascii_uppercase).cast(pa.int64())
            letters = pc.ascii_rtrim(addresses, string.digits).unique().cast(pa.binary()).to_pylist()
            extent.reach(pc.max(rows).as_py(), max(map(column_number, letters)), len(found))
            has_formulas = has_formulas or b"</f>" in text or b":f>" in text
    return has_formulas

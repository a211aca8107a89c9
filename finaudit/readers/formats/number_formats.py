"""Numbers that a sheet shows with leading zeros or as percentages. As keys, `00123` and `123` differ.

The library that loads sheets gives values without their formats, so each kind of workbook is asked again.
"""

import io
import re
import zipfile
from collections import defaultdict
from contextlib import suppress
from itertools import product
from typing import IO
from xml.etree import ElementTree

import xlrd

from finaudit.readers.formats.sheet_extents import blocks, column_number, walk_ods

# The digits shown in a cell, by row and then column, counted from 0.
Padding = dict[int, dict[int, int]]

_ZEROS = re.compile("0{2,30}")
_STYLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^>]*? s="(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})\d{1,9}"([^<>/]{0,200})><(?!/)')
_NO_NUMBER = re.compile(rb' t="(?!n")')
_STYLE = re.compile(rb' s="(\d{1,9})"')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_SHOWN_WITH_ZERO = re.compile(rb'value-type="float"[^<>]*>\s*<text:p>0\d')


def padded_cells(stream: IO[bytes], archive: zipfile.ZipFile | None, sheets: list[str]) -> dict[str, Padding]:
    """Each sheet's cells with a format such as `00000`. `archive` is the same file, for XLSX and ODS."""
    padded: dict[str, Padding] = {sheet: defaultdict(dict) for sheet in sheets}
    if archive is None:
        _in_xls(stream, padded)
    elif "content.xml" in archive.namelist():
        _in_ods(archive, padded)
    else:
        _in_xlsx(archive, padded)
    return padded


def percentage_columns(archive: zipfile.ZipFile | None, sheets: list[str]) -> dict[str, set[int]]:
    """Each XLSX sheet's columns, counted from 0, whose first numbers are all shown as percentages."""
    formats = _xlsx_formats(archive) if archive else []
    styles = {style for style, code in enumerate(formats) if "%" in _LITERAL.sub("", code)}
    if not (archive and styles):
        return {sheet: set() for sheet in sheets}
    parts = sheet_parts(archive)
    return {sheet: _styled_columns(next(blocks(archive, parts[sheet]), b""), styles) for sheet in sheets}


def _styled_columns(block: bytes, styles: set[int]) -> set[int]:
    used = defaultdict(set)
    for letters, attributes in _FILLED_CELL.findall(block):
        if not _NO_NUMBER.search(attributes):
            used[letters].add(int(style[1]) if (style := _STYLE.search(attributes)) else 0)
    return {column_number(letters) - 1 for letters, own in used.items() if own <= styles}


def _xlsx_formats(archive: zipfile.ZipFile) -> list[str]:
    """The number format of each style."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {f.get("numFmtId", ""): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = _BUILT_IN | own
    return [codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf")]


def _in_xlsx(archive: zipfile.ZipFile, padded: dict[str, Padding]) -> None:
    digits = _digits(_xlsx_formats(archive))
    parts = sheet_parts(archive) if digits else {}
    for sheet, cells in padded.items() if digits else ():
        for block in blocks(archive, parts[sheet]):
            for letters, row, style in _STYLED_CELL.findall(block):
                if int(style) in digits:
                    cells[int(row) - 1][column_number(letters) - 1] = digits[int(style)]


def _in_xls(stream: IO[bytes], padded: dict[str, Padding]) -> None:
    stream.seek(0)
    # The values have been read by now. xlrd has no one error for a file that it alone cannot follow.
    with suppress(Exception):
        book = xlrd.open_workbook(
            file_contents=stream.read(),
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
        digits = _digits([book.format_map[xf.format_key].format_str or "" for xf in book.xf_list])
        for name, cells in padded.items() if digits else ():
            sheet = book.sheet_by_name(name)
            for row in range(sheet.nrows):
                styles = enumerate(cell.xf_index for cell in sheet.row(row))
                cells[row] = {column: digits[style] for column, style in styles if style in digits}


def _in_ods(archive: zipfile.ZipFile, padded: dict[str, Padding]) -> None:
    """An ODS cell holds the text that it shows beside its value."""

    def look(sheet: str, rows: range, columns: range, shown: str) -> None:
        if sheet in padded and re.fullmatch(r"0\d{1,29}", shown):
            for row, column in product(rows, columns):
                padded[sheet][row][column] = len(shown)

    if any(map(_SHOWN_WITH_ZERO.search, blocks(archive, "content.xml"))):
        walk_ods(archive, look)


def _digits(formats: list[str]) -> dict[int, int]:
    """For each style that pads numbers, the digits that it shows."""
    return {style: len(code) for style, code in enumerate(formats) if _ZEROS.fullmatch(code)}


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The part of an XLSX archive that holds each sheet."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {element.get("Id"): element.get("Target", "") for element in relations}
    named = ((element.get("name", ""), targets.get(element.get(_RELATION), "")) for element in sheets)
    return {name: target[1:] if target.startswith("/") else f"xl/{target}" for name, target in named}

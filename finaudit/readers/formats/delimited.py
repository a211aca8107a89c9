"""Text with separators: CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from finaudit.readers import limits
from finaudit.readers.cells import Cells, may_hold, to_mask
from finaudit.readers.formats.encodings import NOT_A_TABLE, to_utf8
from finaudit.readers.formats.header_row import table_from_grid
from finaudit.readers.questions import Answers
from finaudit.readers.table import Table
from finaudit.readers.threads import ahead
from scoring.errors import DataError

_SEPARATORS = "\t;|,"
_HEAD_BYTES = 512 * 1024
_BLOCK_BYTES = 4 * 1024**2  # Also the longest row. Larger blocks are slower.
# A column is coded if its first block has at most this share of different texts.
_REPEATING = 0.6
# With more than this share among its first rows, the rest is not even counted.
_VARIED, _GLANCE = 0.95, 2_000
_FEW_ROWS = 20
_OPEN_QUOTE = "opens a quotation mark that is never closed, so the rows after it cannot be told apart."


def read_delimited(data: bytes, answers: Answers, *, complete: bool = True) -> Table:
    """Unless `complete`, `data` is the start of a longer file and its last row is dropped."""
    data, notes = to_utf8(data, answers)
    data = data.rstrip(b"\x1a")
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    if re.match(r"\s*(<[?!a-zA-Z]|%PDF|[\[{]\s*[\[{\"])", head):
        raise DataError(NOT_A_TABLE)
    if (nul := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, nul) + 1
        raise DataError(f"Line {line} holds a NUL character, so the file is damaged or is not text.")
    separator, width = _dialect(head)
    if separator is None:  # Columns lined up with spaces.
        separator, data = "\t", re.sub(rb"(?<=\S)  +(?=\S)", b"\t", data)
        width = max(line.count(b"\t") for line in data[:_HEAD_BYTES].splitlines() or [b""]) + 1
    elif re.search(rf'{re.escape(separator)} +"[^"{separator}\r\n]', head):
        data = re.sub(re.escape(separator).encode() + rb' +"(?!")', separator.encode() + b'"', data)
    limits.check_shape(max(data.count(end) if end in data else 0 for end in (b"\n", b"\r")) - 1, width)

    quoting = not _quotes_are_text(data, separator)
    quotes = data.count(b'"') if complete and quoting and width > 1 and b'"' in data else 0
    arrays, ragged = _parse(data, separator, width, quoting)
    del data
    columns, widths = _grid(arrays, ragged, separator)
    if not complete:
        columns, widths = [cells.take(slice(0, len(cells) - 1)) for cells in columns], widths[:-1]
    elif quotes:
        _check_quotes(columns, separator, width, odd=quotes % 2 == 1)
    table = table_from_grid(columns, widths)
    return replace(table, complete=complete, findings=(*table.findings, *notes))


def _quotes_are_text(data: bytes, separator: str) -> bool:
    """Exports with bars or tabs, such as the French FEC, quote nothing: 27" is just a screen's size.

    That shows where a cell opens a quotation mark and its line, which has all its cells, does not close it.
    """
    if separator not in "|\t" or b'"' not in data:
        return False
    cut = separator.encode()
    if not (opened := re.search(rb'"(?<![^%b\n]")[^"\r\n]*[\r\n]' % re.escape(cut), data)):
        return False
    start = data.rfind(b"\n", 0, opened.start()) + 1
    following = islice(filter(None, data[start : start + _HEAD_BYTES].splitlines()), 2)
    lines = [data[:_HEAD_BYTES].splitlines()[0], *following]
    return len({line.count(cut) for line in lines if line}) == 1


def _dialect(head: str) -> tuple[str | None, int]:
    """The separator that cuts the most rows into the same number of cells, and that number."""
    best: tuple[float, int, str | None] = (0, 1, None)
    for separator in _SEPARATORS:
        rows = _split(
            head.replace('"', "") if _quotes_are_text(head.encode(), separator) else head, separator, 100
        )
        counts = Counter(len(row) for row in rows if len(row) > 1)
        for width, count in counts.items():
            # Decimal commas also cut rows evenly, but leave the true separator inside the cells.
            others = set(_SEPARATORS) - {separator}
            clean = any(len(row) == width and not others & set("".join(row)) for row in rows)
            score = (count + counts.total() / 2) * (1.5 if clean else 1)
            best = max(best, (score, width, separator), key=lambda candidate: candidate[:2])
    return best[2], best[1]


def _split(text: str, separator: str, most: int) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(islice(csv.reader(io.StringIO(text, newline=""), delimiter=separator), most))
    except csv.Error:  # A huge cell ends the sample early.
        return rows
    return rows


def _parse(
    data: bytes, separator: str, width: int, quoting: bool
) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
    """The columns of the rows that have `width` cells, and the text of the others by their position."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        blocks = pyarrow.csv.open_csv(
            pa.BufferReader(data if data.endswith((b"\n", b"\r")) else data + b"\n"),
            # Only one thread knows the number of each ragged row.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if quoting else False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        return _columns(ahead(blocks), width), ragged
    except pa.ArrowInvalid as error:
        raise DataError(
            f"The text cannot be cut into rows. It is damaged, or a cell {_OPEN_QUOTE}"
        ) from error


def _grid(
    arrays: list[pa.ChunkedArray], ragged: dict[int, str], separator: str
) -> tuple[list[Cells], np.ndarray]:
    """Every row, empty ones too, padded to one width; and the number of cells that each really has.

    `arrays` is emptied, so that no more than one column is held twice.
    """
    regular, width = len(arrays[0]), len(arrays)
    widths, rows = np.full(regular + len(ragged), width, "int32"), np.arange(1, regular + len(ragged) + 1)
    lines = [_ragged_row(text, separator, position + 1) for position, text in ragged.items()]
    widths[list(ragged)] = [len(line) for line in lines]
    limits.check_shape(len(widths) - 1, int(widths.max()))
    before = np.array(list(ragged), int) - np.arange(len(ragged))
    arrays += [pa.chunked_array([pa.repeat("", regular)]) for _ in range(widths.max() - width)]
    columns = []
    for i in range(len(arrays)):
        cells = pa.array([line[i] if i < len(line) else "" for line in lines], pa.string())
        columns.append(_cells(rows, arrays.pop(0), before, cells))
    return columns, widths


def _columns(blocks: Iterable[pa.RecordBatch], width: int) -> list[pa.ChunkedArray]:
    """Columns that repeat themselves are coded block by block, so that their text is never held whole."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    for block in blocks:
        for before, text in zip(chunks, block.columns, strict=True):
            if before:
                before.append(text.dictionary_encode() if pa.types.is_dictionary(before[0].type) else text)
            elif len(text):
                before.append(_coded_if_repeating(text))
    return [pa.chunked_array(column or [pa.array([], pa.string())]) for column in chunks]


def _coded_if_repeating(text: pa.Array) -> pa.Array:
    if len(text[:_GLANCE].unique()) > _VARIED * _GLANCE:
        return text
    coded = text.dictionary_encode()
    return coded if len(coded.dictionary) <= _REPEATING * len(text) else text


def _cells(rows: np.ndarray, array: pa.ChunkedArray, before: np.ndarray, ragged: pa.Array) -> Cells:
    """The column, with the cells of ragged rows put in `before` those positions."""
    if not pa.types.is_dictionary(array.type):
        return Cells("", rows, _insert(array, before, ragged))
    texts = [chunk.dictionary for chunk in array.chunks]
    *starts, end = accumulate(map(len, texts), initial=0)
    codes = np.concatenate([c.indices.to_numpy() + at for c, at in zip(array.chunks, starts, strict=True)])
    codes = np.insert(codes, before, end + np.arange(len(ragged))) if len(ragged) else codes
    return Cells("", rows, pa.chunked_array([pa.concat_arrays([*texts, ragged])]), codes=codes)


def _insert(array: pa.ChunkedArray, before: np.ndarray, cells: pa.Array) -> pa.ChunkedArray:
    if len(cells) > _FEW_ROWS:
        order = np.insert(np.arange(len(array)), before, len(array) + np.arange(len(cells)))
        return pa.chunked_array([*array.chunks, cells]).take(order)
    # A title and a footer are no reason to copy a million rows.
    edges = [0, *before, len(array)]
    chunks = [
        chunk for i, (a, b) in enumerate(pairwise(edges)) for chunk in (*array[a:b].chunks, cells[i : i + 1])
    ]
    return pa.chunked_array([chunk for chunk in chunks if len(chunk)], pa.string())


def _ragged_row(text: str, separator: str, row: int) -> list[str]:
    lines = _split(text, separator, 1)
    if not lines or (text.count('"') % 2 and "\n" in text.strip()):
        raise DataError(f"Row {row} {_OPEN_QUOTE}" if '"' in text else f"Row {row} is too long to be read.")
    return lines[0]


def _check_quotes(columns: list[Cells], separator: str, width: int, *, odd: bool) -> None:
    """Refuse a cell that has swallowed whole rows, which would otherwise vanish unseen."""
    for cells in (cells for cells in columns if may_hold(cells.texts, "\n")):
        broken = cells.take(to_mask(pc.match_substring(cells.written, "\n")))
        breaks, cuts = (pc.count_substring(broken.written, part).to_numpy() for part in ("\n", separator))
        swallowed = cuts >= width - 1 if odd else (cuts == breaks * (width - 1)) & (width > 3)
        if swallowed.any():
            raise DataError(f"Row {broken.rows[swallowed][0]} {_OPEN_QUOTE}")

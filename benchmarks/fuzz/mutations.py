"""Ways to spoil a file: in its cells, its JSON, the parts of its archive, or its bytes."""

import csv
import gzip
import io
import json
import re
import zipfile
from contextlib import suppress
from datetime import datetime
from random import Random
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from benchmarks.fuzz.samples import zipped

Grid = list[list[str]]

CELLS = [
    "", "", " ", "-", "0", "-0", "1", "2.5", "1,234", "1.234,5", "(3)", "5%", "$", "n/a", "nan", "inf",
    "-inf", "1.2m", "(350k)", "1e308bn", "300 Cr", "12 Dr", "1e308", "-1e308", "1e-320", "1e999", "9" * 18,
    "9" * 30, "9" * 5000, "0." + "1" * 40, "٣", "²", "１２",
    "2024", "0000", "9999", "0001-01-01", "9999-12-31", "2024-02-30", "03/04/2024", "Q5 2024", "FY99",
    "45000", "Dec 2024", "2024-13", "25:61", "2024-03-31 02:30+99:99", "1677-09-21",
    "Total", "Total for", "Total assets", "Net Income", "Date", "Amount", "Debit", "Account", "id", "yes",
    "=1+1", '"', "\n", "\0", "\ufeff", "é", "İ", "🙂", "\\", "a@b.co", "<@>",
    "(" * 3000, "a," * 3000, " " * 20_000 + "x", "a@" * 5000, "1 " * 5000, "x" * 100_000,
]  # fmt: skip
VALUES: list[Any] = [
    None,
    True,
    -1,
    1e308,
    10**400,
    float("nan"),
    float("inf"),
    [],
    {},
    [[]],
    {"a": 1},
    "\ud800",
]
NUMBERS = [b"0", b"-1", b"", b"16384", b"1048576", b"2147483647", b"99999999999999999999", b"1e308", b"NaN"]


def spoil_cells(text: str, rng: Random) -> Grid:
    rows = list(csv.reader(io.StringIO(text)))
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3, 6])):
        at, column = rng.randrange(len(rows)), rng.randrange(max(1, *map(len, rows)))
        cell = rng.choice(CELLS if rng.random() < 0.8 else rng.choice(rows) or CELLS)
        match rng.randrange(10):
            case 0:
                rows[at:at] = [list(rng.choice(rows)) for _ in range(rng.choice([1, 2, 50]))]
            case 1:
                rows = rows[:at] + rows[at + rng.choice([1, 99]) :] or rows
            case 2:
                rows = [row[:column] + row[column + 1 :] for row in rows]
            case 3:
                rows = [row + row[column : column + 1] for row in rows]
            case 4 | 5:
                for row in rows[rng.choice([1, at]) :]:
                    row[column : column + 1] = [cell]
            case _:
                rows[at][column : column + 1] = [cell]
    return rows


def as_text(rows: Grid, separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def in_any_format(rows: Grid, rng: Random) -> bytes:
    match rng.randrange(12):
        case 0 | 1 | 2:
            return _workbook(rows)
        case 3:
            return _parquet(rows)
        case 4:
            return gzip.compress(as_text(rows).encode(), mtime=0)
        case 5:
            return zipped({"client.csv": as_text(rows).encode()})
        case 6:
            encoding = rng.choice(["utf-16", "utf-8-sig", "cp1252", "shift_jis"])
            return as_text(rows, rng.choice(";\t|")).encode(encoding, "replace")
    return as_text(rows).encode()


def _typed(cell: str) -> Any:
    for convert in (float, datetime.fromisoformat):
        with suppress(ValueError):
            return convert(cell)
    return cell or None


def _workbook(rows: Grid) -> bytes:
    file, options = io.BytesIO(), {"nan_inf_to_errors": True, "remove_timezone": True, "in_memory": True}
    with xlsxwriter.Workbook(file, options | {"default_date_format": "yyyy-mm-dd"}) as book:
        book.set_properties({"created": datetime(2025, 1, 1)})
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, map(_typed, row))
    return file.getvalue()


def _parquet(rows: Grid) -> bytes:
    file, columns = io.BytesIO(), []
    for place in range(len(rows[0])):
        cells = ["".join(row[place : place + 1]) for row in rows[1:]]
        try:
            columns.append(pa.array(list(map(_typed, cells))))
        except (pa.ArrowException, TypeError, OverflowError):
            columns.append(pa.array(cells))
    pq.write_table(pa.table(columns, names=rows[0]), file)
    return file.getvalue()


def spoil_json(content: bytes, rng: Random) -> bytes:
    document = json.loads(content)
    for _ in range(rng.randint(1, 2)):
        node = document
        while node:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if isinstance(node[key], dict | list) and node[key] and rng.random() < 0.95:
                node = node[key]
            elif isinstance(node[key], dict | list) or node is not document or rng.random() < 0.2:
                if rng.random() < 0.2:
                    del node[key]
                else:
                    node[key] = json.loads(json.dumps(rng.choice(rng.choice([VALUES, CELLS]))))
                break
    return json.dumps(document).encode()


def spoil_bytes(content: bytes, rng: Random) -> bytes:
    """An archive is mostly spoiled inside, since its checksums would catch nearly all other damage."""
    if content.startswith(b"PK") and rng.random() < 0.7:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = rng.choice([name for name in members if "worksheets/" in name] * 12 + list(members))
        return zipped(members | {name: spoil_bytes(members[name], rng)})
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(data) + 1)
        match rng.randrange(8):
            case 0:
                del data[at : at + rng.choice([1, 20, len(data)])]
            case 1:
                data[at:at] = data[at : at + rng.randint(1, 40)] * rng.choice([1, 2000])
            case 2:
                data[at:at] = rng.choice(CELLS).encode()
            case 3 | 4 if numbers := list(re.finditer(rb"\d+", bytes(data))):
                data[slice(*rng.choice(numbers).span())] = rng.choice(NUMBERS)
            case _:
                data[at : at + 1] = bytes([rng.choice([rng.randrange(256), 0, 255, *b',\n"<'])])
    return bytes(data)

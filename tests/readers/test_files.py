import gzip
from pathlib import Path

import pandas as pd
import pytest

from finaudit.readers import files, limits
from finaudit.readers.files import open_table
from finaudit.readers.report import RemarkKind
from scoring.errors import DataError
from tests.readers.saved import ods, workbook, zipped
from tests.readers.views import figures, keys, rows_of

CLEAN = "company,year,Revenue,Cash\n00123,2024,1200.5,7\n123,2024,-80,\nNA,2024,3,9\n"
KEYS, FIGURES = ["00123", "123", "NA"], {"Revenue": [1200.5, -80, 3], "Cash": [7, None, 9]}


SAME = {
    "tabs in utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "separator line": "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "spaces": CLEAN.replace(",", " , ").replace(" 1200.5 ", ' "1,200.50"'),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("Cash,", "Cash"),
    "excel-proof keys": CLEAN.replace("00123", '="00123"'),
    "titles and footers": f"Acme, Inc.\nYear:,2024\n\n{CLEAN}\nPrepared by, J Smith\nRows:,3\n",
    "units row": CLEAN.replace("Cash\n", "Cash\n,,$,-\n"),
    "header on each page": CLEAN.replace("NA,", "\ncompany,year,Revenue,Cash\nNA,"),
    "groups above the header": ",,Income,Balance\n" + CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(**{"client.csv": CLEAN}),
    "xls": Path(__file__).with_name("clean.xls").read_bytes(),
    "ods": ods(CLEAN),
    "parquet": pd.DataFrame({"company": KEYS, "year": 2024} | FIGURES).to_parquet(),
    "xlsx": workbook(
        Cover=[["Read me"], ["first"]],
        Data=[
            [],
            [None, "company", "year", "Revenue", "Cash"],
            [None, "00123", 2024, 1200.5, 7],
            [None, 123, 2024, "(80)", "#N/A"],
            [None, "NA", "2024", 3, 9],
        ],
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_of_a_file_gives_the_same_values(load, form):
    result = load(SAME[form])
    assert (keys(result), figures(result)) == (KEYS, FIGURES)
    assert result.period_labels.tolist() == ["2024"] * 3


def test_accents_stored_apart_make_no_second_entity(load):
    assert keys(load("id,year,x\nMüller,2023,1\nMu\u0308ller,2024,2\n")) == ["Müller", "Müller"]


def test_rows_are_numbered_as_in_a_spreadsheet(load):
    result = load('Title\n\nid,x,y\n"A\nLtd",1,2\n\nB,oops,4\nC,5,6\nUnaudited\n')
    assert result.rows.tolist() == [4, 6, 7]
    assert [rows_of(result, kind) for kind in (RemarkKind.TITLE, RemarkKind.STRAY, RemarkKind.FOOTER)] == [
        [1],
        [6],
        [8],
    ]


def test_repeated_header_names_keep_both_columns(load):
    assert figures(load("id,Other, other \nA,1,2\n")) == {"Other": [1], "other (2)": [2]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        ("\n,,\n", "empty"),
        (bytes(range(256)) * 9, "binary"),
        ("<html><table></table></html>", "not a table"),
        ("id,x\n", "no rows below"),
        ("A,2024,1.5\nB,2024,2.5\n", "Row 1 holds figures"),
        (CLEAN + "Z,2024\n", "Row 5 has 2 cells"),
        (CLEAN + "Z,2024,1,200,5\n", "Row 5 has 5 cells"),
        (CLEAN + "Z,2024,1,200,\n", "Row 5 has 5 cells"),
        (CLEAN.replace(",7", ',"7'), "Row 2 opens a quotation mark"),
        (CLEAN.replace("00123", '"00123'), "Row 2 opens a quotation mark"),
        (CLEAN + "123,FY2024,1,1\n", 'Row 5 repeats the key "123" and the period 2024 of row 3'),
        (CLEAN + ",2024,1,1\n", "Row 5.*belongs to no entity"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged or cut off"),
        (SAME["xlsx"][:900], "damaged or cut off"),
        (gzip.compress(gzip.compress(b"a,b")), "archive inside an archive"),
        (zipped(a="", b=""), "choose one file"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_bad_file_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(DataError, match=cause):
        load(content)


def test_limits_are_above_what_users_bring():
    limits.check_shape(1_000_001, 110)
    limits.check_shape(100_001, 810)
    with pytest.raises(DataError, match="150,000,000 cells"):
        limits.check_shape(1_000_000, 151)


@pytest.mark.parametrize("form", ["bars", "gzip", "xlsx", "ods", "parquet"])
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_UPLOAD_BYTES"])
def test_file_past_a_limit_is_refused(load, monkeypatch, form, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(DataError, match="limit"):
        load(SAME[form])


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(a=data)])
def test_bomb_is_refused_before_its_end_is_reached(load, monkeypatch, pack):
    monkeypatch.setattr(limits, "RATIO_FREE_BYTES", 1000)
    bomb = bytearray(pack(b"0" * 20_000_000))
    bomb[-1000:-900] = b"\xff" * 100  # Unpacking it all would end in "damaged".
    with pytest.raises(DataError, match="200 times its size"):
        load(bytes(bomb))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_preview_reads_only_whole_first_rows(save, monkeypatch, pack):
    monkeypatch.setattr(files, "PREVIEW_BYTES", 30)
    table = open_table(save(pack(b"id,x\n" + b"ABCD,12345\n" * 9)), preview=True)
    assert (table.complete, table["x"].text().to_pylist()) == (False, ["12345"] * 2)


def test_a_row_past_the_limit_is_refused_wherever_it_lies(table):
    with pytest.raises(DataError, match="Row 3 holds more than the limit of 4 MB"):
        table(f"id,x,note\nA,1,a\nB,2,{'x' * 6 * 1024**2}\nC,3,c\n")


def test_an_outlook_file_is_told_what_to_export(table):
    with pytest.raises(DataError, match="Export the mail as an mbox"):
        table(b"!BDN" + bytes(600))

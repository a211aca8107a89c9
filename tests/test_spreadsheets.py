import csv
import io
from datetime import date
from functools import partial

import openpyxl
import pandas as pd
import pytest

from finaudit import spreadsheets
from finaudit.spreadsheets import Sheet, csv_chunks, save_frame, write_xlsx

TEXTS = ["=1+1", "+1", "-1", "@SUM(A1)", "{=1+1}", "<r><t>x</t></r>", "http://example.com", "00123", "'=1"]
IN_CSV = ["'=1+1", "'+1", "'-1", "'@SUM(A1)", *TEXTS[4:8], "''=1"]


def test_csv_guards_text_and_leaves_negative_numbers():
    content = b"".join(csv_chunks(Sheet("", ["=a", "b"], [[text, -1.5] for text in TEXTS])))
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    assert rows == [["'=a", "b"], *([text, "-1.5"] for text in IN_CSV)]


def test_xlsx_keeps_text_numbers_and_dates_as_they_are():
    file = io.BytesIO()
    write_xlsx(file, Sheet("a/b", ["a", "b", "c"], [[text, -1.5, date(2025, 3, 4)] for text in TEXTS]))
    rows = list(openpyxl.load_workbook(file).active.iter_rows(min_row=2))
    assert [(row[0].value, row[0].data_type) for row in rows] == [(text, "s") for text in TEXTS]
    assert {(row[1].value, row[2].value.date()) for row in rows} == {(-1.5, date(2025, 3, 4))}


def test_rows_past_excels_limit_go_on_to_another_sheet(monkeypatch):
    monkeypatch.setattr(spreadsheets, "XLSX_ROWS", 300)
    file = io.BytesIO()
    write_xlsx(file, Sheet("Lines", ["n"], ([n] for n in range(700))))
    book = openpyxl.load_workbook(file)
    assert [n for sheet in book for (n,) in sheet.iter_rows(min_row=2, values_only=True)] == list(range(700))
    assert len(book.worksheets) == 3


@pytest.mark.parametrize(("name", "texts"), [("out.csv", IN_CSV), ("out.xlsx", TEXTS)])
def test_a_commands_result_follows_the_same_rules(tmp_path, name, texts):
    save_frame(pd.DataFrame({"key": pd.Categorical(TEXTS), "amount": -1.5}), tmp_path / name)
    read = pd.read_csv if name.endswith("csv") else partial(pd.read_excel, engine="openpyxl")
    frame = read(tmp_path / name, dtype={"key": str})
    assert (frame.key.tolist(), set(frame.amount)) == (texts, {-1.5})


@pytest.mark.parametrize(
    "text", ["x" * 32_768, "<r>" + "x" * 40_000, "😀" * 20_000], ids=["plain", "tag", "wide"]
)
def test_text_that_is_too_long_for_a_cell_says_that_it_was_cut(text):
    file = io.BytesIO()
    write_xlsx(file, Sheet("Notes", ["long", "longest whole"], [[text, "y" * 32_767]]))
    cut, whole = (cell.value for cell in openpyxl.load_workbook(file).active[2])
    assert cut.startswith(f"[Cut short: its {len(text):,} characters")
    assert text.startswith(cut.partition("] ")[2])
    assert (len(cut.encode("utf-16-le")) // 2, len(whole)) in [(32_766, 32_767), (32_767, 32_767)]

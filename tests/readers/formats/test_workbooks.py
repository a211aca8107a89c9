import datetime as dt

import pytest

from finaudit.readers.files import open_table
from scoring.errors import DataError
from tests.readers.saved import workbook
from tests.readers.views import figures, keys


def test_merged_cells_cover_their_rows(load):
    rows = [["company", "date", "Assets", None, "Debts", None], [None, None, "Gross", "Net", "Gross", "Net"]]
    rows += [["A", dt.date(2023, 12, 31), 1, 2, 3, 4], [None, dt.date(2024, 12, 31), 5, 6, 7, 8]]
    result = load(workbook(S=rows, merge=["A1:A2", "B1:B2", "C1:D1", "E1:F1", "A3:A4"]))
    assert keys(result) == ["A", "A"]
    assert figures(result) == {
        "Assets Gross": [1, 5],
        "Assets Net": [2, 6],
        "Debts Gross": [3, 7],
        "Debts Net": [4, 8],
    }


def test_sheet_can_be_chosen(save):
    path = save(workbook(Small=[["id", "y"], ["A", 1]], Large=[["id", "x"], ["B", 2], ["C", 3]]))
    assert (open_table(path).sheet, open_table(path, sheet="small ").sheet) == ("Large", "Small")
    with pytest.raises(DataError, match=r'no sheet "Smal"\. Did you mean "Small"'):
        open_table(path, sheet="Smal")

import io
from pathlib import Path

import pytest
from openpyxl import Workbook

from tests.readers.saved import ods, workbook
from tests.readers.views import figures, keys

ROWS = [["company", "Cash"], [123, 1], [45, 2], ["123", 3]]
SAVED = {
    "xlsx": workbook(first_column_format="00000", Cover=[["Clients"]], Figures=ROWS),
    "xls": Path(__file__).with_name("padded.xls").read_bytes(),
    "ods": ods("company,Cash 123=00123,1=1 45=00045,2=2 123,3=3"),
}


@pytest.mark.parametrize("kind", SAVED)
def test_keys_keep_the_zeros_that_their_format_shows(load, kind):
    result = load(SAVED[kind])
    assert (keys(result), figures(result)) == (["00123", "00045", "123"], {"Cash": [1, 2, 3]})


def test_a_column_formatted_as_percentages_is_known_for_one(load):
    formats = {
        "built in": ["0%", "0.00%"],
        "custom": ["0.0%;(0.0%)", "0.0%"],
        "literal": ['0.0"%"', r"0.0\%"],
        "mixed": ["0%", "General"],
    }
    book = Workbook()
    book.active.append([None, "company", *formats])
    for row, key in enumerate("AB"):
        book.active.append([None, key, *[0.117 + row] * 4])
        for cell, codes in zip(book.active[row + 2][2:], formats.values(), strict=True):
            cell.number_format = codes[row]
    book.save(saved := io.BytesIO())
    result = load(saved.getvalue())
    assert result.dataset.percentages == ("built in", "custom")
    assert figures(result) == dict.fromkeys(formats, pytest.approx([0.117, 1.117]))

from pathlib import Path

import pytest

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

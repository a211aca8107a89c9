import pytest

from finaudit.readers.observations.mapping import ColumnRole
from finaudit.readers.observations.profiles import ColumnSample
from finaudit.readers.observations.roles import describe
from finaudit.readers.table import Table


@pytest.mark.parametrize(
    ("heading", "cells", "role"),
    [
        ("Bank account", ["14199207", "98955230", "05060842"], ColumnRole.LEFT_OUT),
        ("Bank account", ["14199207", "-2300", "88"], ColumnRole.FIGURE),
        ("Telephone", ["1200", "950", "3100"], ColumnRole.FIGURE),
        ("Telephone", ["1132496000", "2079460000", "1214960000"], ColumnRole.LEFT_OUT),
        ("ZIP", ["94105", "10001", "10001"], ColumnRole.LEFT_OUT),
        ("Tax ID", ["941234567", "131234567", "131234599"], ColumnRole.LEFT_OUT),
    ],
)
def test_a_number_that_identifies_is_no_figure(heading, cells, role):
    column = ColumnSample(Table.from_records([{heading: cell} for cell in cells])[heading])
    assert describe(column, exported=False, companies=True)[0] == role

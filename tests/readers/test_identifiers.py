import pytest

from finaudit.readers.observations.mapping import Role
from finaudit.readers.observations.profiles import Profile
from finaudit.readers.observations.roles import describe
from finaudit.readers.table import Table


@pytest.mark.parametrize(
    ("heading", "cells", "role"),
    [
        ("Bank account", ["14199207", "98955230", "05060842"], Role.LEFT_OUT),
        ("Bank account", ["14199207", "-2300", "88"], Role.FIGURE),
        ("Telephone", ["1200", "950", "3100"], Role.FIGURE),
        ("Telephone", ["1132496000", "2079460000", "1214960000"], Role.LEFT_OUT),
        ("ZIP", ["94105", "10001", "10001"], Role.LEFT_OUT),
        ("Tax ID", ["941234567", "131234567", "131234599"], Role.LEFT_OUT),
    ],
)
def test_a_number_that_identifies_is_no_figure(heading, cells, role):
    column = Profile(Table.from_records([{heading: cell} for cell in cells])[heading])
    assert describe(column, exported=False, companies=True)[0] == role

from tests.readers.saved import workbook
from tests.readers.views import keys


def test_keys_keep_the_zeros_that_their_format_shows(load):
    content = workbook(
        first_column_format="00000",
        Cover=[["Clients"]],
        Figures=[["company", "Cash"], [123, 1], [45, 2], ["123", 3]],
    )
    assert keys(load(content)) == ["00123", "00045", "123"]

import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finaudit.readers.questions import Unsettled
from finaudit.readers.values.dates import parse_dates, parse_times
from tests.readers.views import cells


def test_day_and_month_are_never_guessed():
    with pytest.raises(Unsettled, match='Row 3, column "Amount": "03/04/2024"'):
        parse_dates(cells("01/01/2024", "03/04/2024"))
    assert parse_dates(cells("03/04/2024"), "mdy")[0] == dt.datetime(2024, 3, 4)
    assert parse_dates(cells("03/04/2024", "13/04/2024"), "mdy")[0] == dt.datetime(2024, 4, 3)


def test_times_of_day():
    written = cells(
        "Tue, 5 Mar 2024 14:05:09 -0800 (PST)", "3/25/2024 12:30 AM", 45382.5, "2024-03-05T01:00:00Z"
    )
    assert parse_dates(written, utc=True).astype(str).tolist() == [
        "2024-03-05T22:05:09",
        "2024-03-25T00:30:00",
        "2024-03-31T12:00:00",
        "2024-03-05T01:00:00",
    ]
    assert parse_times(cells("2:05 PM", "00:00:30", 0.25)).astype(int).tolist() == [50700, 30, 21600]


@given(
    st.lists(st.dates(dt.date(1950, 1, 1), dt.date(2049, 12, 31)), min_size=1, max_size=5),
    st.sampled_from(
        ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%Y%m%d"]
    ),
)
def test_any_date_in_any_format_comes_back(dates, pattern):
    order = "mdy" if pattern.startswith("%m") else "dmy"
    parsed = parse_dates(cells(*(date.strftime(pattern) for date in dates)), order)
    assert parsed.astype("datetime64[D]").tolist() == dates

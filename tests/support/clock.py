from datetime import UTC, datetime, timedelta
from unittest.mock import patch


def later(**by):
    """Within the block `timezone.now` is ahead, as in `later(days=8)`. Leaving it sets the clock back."""

    class Fast(datetime):
        @classmethod
        def now(cls, tz=UTC):
            return datetime.now(tz) + timedelta(**by)

    return patch("django.utils.timezone.datetime", Fast)


def an_hour_fast():
    return later(hours=1)

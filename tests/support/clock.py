from datetime import UTC, datetime, timedelta
from unittest.mock import patch


class _Fast(datetime):
    @classmethod
    def now(cls, tz=UTC):
        return datetime.now(tz) + timedelta(hours=1)


def an_hour_fast():
    """Within the block `timezone.now` is an hour ahead, so leaving it sets the clock back."""
    return patch("django.utils.timezone.datetime", _Fast)

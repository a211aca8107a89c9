from functools import cache
from zoneinfo import available_timezones

from django import forms
from django.conf import settings


@cache
def _zones() -> list[tuple[str, str]]:
    """Finding them opens every file of the zone database."""
    return [(name, name) for name in sorted(available_timezones())]


class UploadForm(forms.Form):
    file = forms.FileField()
    zone = forms.ChoiceField(
        label="Time zone where the people work",
        choices=_zones,
        initial=settings.TIME_ZONE,
        help_text="For times in UTC or with no zone. It decides what is out of hours.",
    )
    date_order = forms.ChoiceField(
        label="Order of dates",
        choices=[
            ("", "As the file shows"),
            ("dmy", "Day first (31/12/2024)"),
            ("mdy", "Month first (12/31/2024)"),
        ],
        required=False,
        help_text="Needed only if every date could be read either way.",
    )

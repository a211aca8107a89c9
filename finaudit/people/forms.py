from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.conf import settings

from finaudit.people.services import MAIL
from finaudit.portfolios.imports.forms import FieldsForm, UploadForm
from finaudit.readers.messages.fields import Field


@cache
def _zones() -> list[tuple[str, str]]:
    """Finding them opens every file of the zone database."""
    return [(name, name) for name in sorted(available_timezones())]


def _zone() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Time zone where the people work",
        choices=_zones,
        initial=settings.TIME_ZONE,
        help_text="For times in UTC or with no zone. It decides what is out of hours.",
    )


class MailUpload(UploadForm):
    zone = _zone()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        earlier = self.portfolio.imports.filter(kind=MAIL).order_by("pk").values_list("options__zone").last()
        self.initial["zone"] = earlier[0] if earlier else settings.TIME_ZONE

    def arguments(self) -> dict[str, Any]:
        return {"file": self.cleaned_data["file"], "options": {"zone": self.cleaned_data["zone"]}}


class MailPreview(FieldsForm):
    zone, decimal = _zone(), None  # type: ignore[assignment]

    FIELDS = Field

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["zone"].required = False

"""The forms of ledgers."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from finaudit.accounts.models import User
from finaudit.cases.models import Engagement
from finaudit.portfolios.imports.forms import EntityUploadForm, FieldsForm
from finaudit.portfolios.models import Import, Portfolio
from finaudit.readers.journal.fields import Field
from scoring.errors import DataError


def engagement_field(user: User, portfolio: Portfolio) -> forms.Field:
    open_ones = Engagement.objects.visible_to(user).unsealed().filter(portfolio=portfolio)
    return forms.ModelChoiceField(open_ones, empty_label=None)


class LedgerUpload(EntityUploadForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["engagement"] = field = engagement_field(self.user, self.portfolio)
        self.order_fields(["entity_key", "engagement"])
        if not field.queryset.exists():  # type: ignore[attr-defined]
            self.obstacle = "ledger/_no_engagement.html"

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        return arguments | {"engagement_id": arguments["about"].pop("engagement").pk}


class SettingsForm(forms.Form):
    """The settings of a ledger's tests."""

    def __init__(self, engagement: Engagement, settings: Mapping[str, str], data: QueryDict | None) -> None:
        from finaudit.books.entry_tests.catalogue import SETTINGS

        super().__init__(data, initial=dict(settings))
        self.declared = SETTINGS
        for key, setting in SETTINGS.items():
            example, hint = setting.default, setting.hint
            if key == "materiality" and engagement.materiality:
                example, hint = f"{engagement.materiality:,}", "Without it, the engagement's is used."
            widget = forms.TextInput({"placeholder": example})
            self.fields[key] = forms.CharField(
                label=setting.label, help_text=hint, required=False, widget=widget
            )

    def clean(self) -> None:
        for key, setting in self.declared.items():
            try:
                setting.read({key: self.cleaned_data.get(key, "")})
            except DataError as error:
                self.add_error(key, str(error))

    @property
    def settings(self) -> dict[str, str]:
        sent = {key: text for key, text in self.cleaned_data.items() if key in self.data}
        return {key: text for key, text in {**self.initial, **sent}.items() if text}


class LedgerPreview(FieldsForm):
    FIELDS = Field

    def __init__(self, upload: Import, data: QueryDict | None = None, files: Any = None) -> None:
        super().__init__(upload, data, files)
        engagement = Engagement.objects.get(pk=upload.engagement_id or 0)
        self.tests = SettingsForm(engagement, upload.about.get("settings", {}), data)

    def clean(self) -> None:
        if not self.tests.is_valid():
            raise ValidationError("Correct the settings of the tests, at the foot of the page.")

    def about(self) -> dict[str, Any]:
        return self.upload.about | {"settings": self.tests.settings}

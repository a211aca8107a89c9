"""A trial balance's upload, and the corrections in its preview."""

from calendar import month_name
from dataclasses import asdict
from datetime import date
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.safestring import SafeString

from finaudit.portfolios.column_forms import Choices, chosen, options
from finaudit.portfolios.imports.forms import EntityUploadForm, FieldsForm
from finaudit.portfolios.models import Import
from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.trial_balance.fields import AmountColumn, AmountSide, Field, Holds
from finaudit.trial_balances.models import Account
from finaudit.trial_balances.services import previewed

ITEMS: Choices = (("", "Choose…"), *((item.value, item.label) for item in AccountItem))
HOLDS: Choices = tuple((each.value, each.label) for each in Holds)
SIDES: Choices = tuple((each.value, each.label) for each in AmountSide)
SHOWN_AMOUNTS = 130


class TrialBalanceUpload(EntityUploadForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["second_file"].help_text = "With each account’s type, fewer need mapping."


class MappingForm(FieldsForm):
    period_end = forms.DateField(
        label="Date of the balances",
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text="Only if the file does not say.",
    )
    year_end = forms.TypedChoiceField(
        label="The financial year ends in",
        coerce=int,
        required=False,
        choices=[("", "As before, or December"), *((n, month_name[n]) for n in range(1, 13))],
    )

    FIELDS = Field

    def __init__(self, upload: Import, data: QueryDict | None = None, files: Any = None) -> None:
        super().__init__(upload, data, files)
        if given := self.initial.get("period_end"):  # As text it would count as changed every time.
            self.initial["period_end"] = date.fromisoformat(given)
        if "trial" in upload.about:  # Its balances were read when it was received.
            self.fields.clear()
        self.trial = previewed(upload) if "trial" in upload.preview else None
        self.items, sent = dict(upload.about.get("items", {})), data or QueryDict()
        for place, account in enumerate(self.trial.accounts if self.trial else ()):
            if (item := chosen(sent, f"item-{place}", ITEMS, account.item)) not in ("", account.item):
                self.items[account.label] = item
        known, fields = self.proposed.get("amounts", {}), self.proposed.get("columns", {}).values()
        names = [name for name in upload.preview.get("names", []) if name not in fields]
        self.amounts, self.changed_amounts = {}, {}
        for place, name in enumerate(sorted(names, key=lambda name: name not in known)[:SHOWN_AMOUNTS]):
            was = known.get(name, asdict(AmountColumn(Holds.UNUSED.value)))
            self.amounts[name] = now = was | {
                "holds": chosen(sent, f"holds-{place}", HOLDS, was["holds"]),
                "side": chosen(sent, f"side-{place}", SIDES, was["side"]),
                "period": sent.get(f"period-{place}", was["period"]).strip().replace("\0", "")[:100],
            }
            if now != was:
                self.changed_amounts[name] = now

    def amount_lines(self) -> list[tuple[str, SafeString, SafeString, str]]:
        return [
            (name, options(HOLDS, each["holds"]), options(SIDES, each["side"]), each["period"])
            for name, each in self.amounts.items()
        ]

    def lines(self) -> list[tuple[int, Account, SafeString]]:
        """Those that came unmapped stay in front, so that no account changes its page."""
        if not self.trial:
            return []
        accounts, first = self.trial.accounts, self.upload.preview["trial"]["fields"]["accounts_json"]
        places = sorted(
            range(len(accounts)), key=lambda at: bool(first[at]["item"] or not any(accounts[at].balances))
        )
        return [
            (at, accounts[at], options(ITEMS, self.items.get(accounts[at].label, accounts[at].item)))
            for at in places
        ]

    def corrected(self, changes: dict[str, Any]) -> tuple[dict[str, Any] | None, dict[str, Any]]:
        if changes.get("period_end"):
            changes["period_end"] = changes["period_end"].isoformat()
        if "sheet" in changes:
            changes["amounts"] = {}
        elif self.changed_amounts:
            changes["amounts"] = self.amounts
        new_options, choices = super().corrected(changes)
        if new_options is None and self.about() != self.upload.about:  # Other items give other statements.
            new_options = self.upload.options
        return new_options, choices

    def about(self) -> dict[str, Any]:
        return self.upload.about | ({"items": self.items} if self.items else {})

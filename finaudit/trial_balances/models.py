from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from finaudit.books.accounts.statements import statement_of
from finaudit.portfolios.models import Import, MemberQuerySet, Portfolio

MOST_ACCOUNTS, MOST_BALANCES = 5000, 300_000


@dataclass(frozen=True)
class Account:
    """`balances` has one for each period, debits positive. `item` is blank while it is unmapped."""

    label: str
    kind: str
    balances: list[Decimal]
    item: str
    basis: str
    number: str = ""

    @property
    def is_unmapped(self) -> bool:
        return not self.item and any(self.balances)


@dataclass(frozen=True)
class Statement:
    """One period. `months` is the part of the financial year that its income covers."""

    end: date
    months: int
    debits: Decimal
    credits: Decimal
    unmapped: Decimal
    items: dict[str, Decimal]


class TrialBalance(models.Model):
    """A company's balances as they were received, with the item of each account."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="trial_balances")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    entity_key = models.TextField()
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    year_end = models.PositiveSmallIntegerField()
    period_ends = models.JSONField()
    accounts_json = models.JSONField()
    upload = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    objects = MemberQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Trial balance of {self.entity_key}"

    def get_absolute_url(self) -> str:
        return reverse("trial_balances:trial-balance", args=[self.portfolio_id, self.pk])

    def contents(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("year_end", "period_ends", "accounts_json")}

    def remap(self, items: Mapping[str, str]) -> None:
        """Give accounts other items, by their labels. Nothing is stored."""
        self.accounts_json = [
            each | {"item": item, "basis": "saved"}
            if (item := items.get(each["label"], each["item"])) != each["item"]
            else each
            for each in self.accounts_json
        ]
        for stale in ("accounts", "statements"):
            vars(self).pop(stale, None)

    @property
    def is_imported(self) -> bool:
        return bool(self.upload and self.upload.state in (Import.State.APPLIED, Import.State.UNCHANGED))

    @cached_property
    def accounts(self) -> list[Account]:
        return [Account(**a | {"balances": [*map(Decimal, a["balances"])]}) for a in self.accounts_json]

    @cached_property
    def statements(self) -> list[Statement]:
        return [self._statement(at, date.fromisoformat(end)) for at, end in enumerate(self.period_ends)]

    @property
    def latest_end(self) -> date:
        return date.fromisoformat(max(self.period_ends))

    @property
    def unmapped(self) -> list[str]:
        return [account.label for account in self.accounts if account.is_unmapped]

    @property
    def unbalanced(self) -> list[str]:
        return [
            f"On {each.end}, debits are {each.debits:,f} and credits {each.credits:,f}."
            for each in self.statements
            if each.debits != each.credits
        ]

    def _statement(self, at: int, end: date) -> Statement:
        held = [(account.item, account.balances[at]) for account in self.accounts]
        month = end.month - (end.day <= 7)  # a year of 52 or 53 weeks may end a few days late
        return Statement(
            end,
            months=(month - self.year_end - 1) % 12 + 1,
            debits=sum((balance for _, balance in held if balance > 0), Decimal()),
            credits=sum((-balance for _, balance in held if balance < 0), Decimal()),
            unmapped=sum((balance for item, balance in held if not item), Decimal()),
            items=statement_of(held),
        )


class SavedMapping(models.Model):
    """The items of one company's accounts, for its later trial balances."""

    portfolio = models.ForeignKey(Portfolio, models.CASCADE, related_name="account_mappings", db_index=False)
    entity_key = models.TextField()
    year_end = models.PositiveSmallIntegerField(default=12)
    items = models.JSONField(default=dict, help_text="By the account's folded label.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["portfolio", "entity_key"], name="one_saved_mapping")]

    def __str__(self) -> str:
        return f"Account mapping of {self.entity_key}"

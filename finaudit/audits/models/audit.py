"""One client's year: its accounts, and each set of balances that they have had. Debits are positive."""

import datetime
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Self

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.audits.models.money import MoneyField
from finaudit.books.accounts.signs import AccountSign
from finaudit.books.accounts.statements import statement_of
from finaudit.cases.models import Engagement
from finaudit.ledger.models import Ledger
from finaudit.portfolios.models import Entity
from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.names import fold
from finaudit.trial_balances.models import TrialBalance

if TYPE_CHECKING:
    from finaudit.audits.models.materiality import Materiality


@dataclass(frozen=True)
class AreaTotal:
    """`prior_balance` is None where last year is not known."""

    area: AccountItem
    accounts: int
    balance: Decimal
    prior_balance: Decimal | None


class ClientAuditQuerySet(models.QuerySet["ClientAudit"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(engagement__in=Engagement.objects.visible_to(user))


class ClientAudit(models.Model):
    """What makes an engagement the audit of one entity's accounts for one year. They share their id."""

    engagement = models.OneToOneField(Engagement, models.PROTECT, primary_key=True, related_name="audit")
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="audits")
    year_end = models.DateField()
    balances = models.ForeignKey("Balances", models.PROTECT, null=True, related_name="+")
    ledger = models.ForeignKey(Ledger, models.PROTECT, null=True, related_name="+")
    previous = models.OneToOneField("self", models.PROTECT, null=True, related_name="following")
    ranked_against = MoneyField(null=True, help_text="The materiality, set or assumed, behind the ranks.")

    objects = ClientAuditQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Audit of {self.entity} to {self.year_end}"

    def get_absolute_url(self) -> str:
        return reverse("audits:accounts", args=[self.pk])

    @cached_property
    def materiality(self) -> "Materiality | None":
        """The one in force."""
        return self.materialities.order_by("pk").last()

    @property
    def areas(self) -> list[AreaTotal]:
        """Those that have accounts, in the order of the statements. It reads no account."""
        return self.balances.areas if self.balances else []

    @property
    def decimals(self) -> int:
        return self.balances.decimals if self.balances else 2

    @property
    def first_accounts(self) -> models.QuerySet["Account"]:
        return self.accounts.exclude(rank=None).order_by("rank")[:4]

    def changes_since(self, moment: datetime.datetime) -> models.QuerySet["BalanceChange"]:
        """What later trial balances have changed, as since a sign-off. Filter it by `area`."""
        return BalanceChange.objects.filter(balances__audit=self, balances__created_at__gt=moment)


class Balances(models.Model):
    """One trial balance as the audit took it. The accounts hold the latest."""

    audit = models.ForeignKey(ClientAudit, models.PROTECT, related_name="all_balances")
    trial = models.ForeignKey(TrialBalance, models.PROTECT, related_name="+")
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    derived = models.BooleanField(default=False, help_text="Whether they were added up from the journal.")
    decimals = models.PositiveSmallIntegerField(default=2)
    totals = models.JSONField(help_text="By area: its number of accounts, this year and last year.")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @cached_property
    def areas(self) -> list[AreaTotal]:
        held = ((area, self.totals[area]) for area in AccountItem if area in self.totals)
        return [
            AreaTotal(area, count, Decimal(now), None if prior is None else Decimal(prior))
            for area, (count, now, prior) in held
        ]

    @property
    def is_compared(self) -> bool:
        return any(each.prior_balance is not None for each in self.areas)

    @cached_property
    def statement(self) -> dict[str, Decimal]:
        """Line items such as `pretax_income` and `equity`, before any adjustment."""
        return statement_of((each.area, each.balance) for each in self.areas)


class AccountQuerySet(models.QuerySet["Account"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(audit__engagement__in=Engagement.objects.visible_to(user))

    def matching(self, text: str, area: str) -> Self:
        found = self.filter(folded__contains=fold(text)) if text.strip() else self
        return found.filter(area=area) if area else found

    def rewrite(self, accounts: list["Account"], fields: list[str]) -> None:
        """Store these fields, and add the accounts that are new. It is far quicker than `bulk_update`."""
        Account.objects.bulk_create(
            accounts, 500, update_conflicts=True, unique_fields=["pk"], update_fields=fields
        )


class Account(models.Model):
    """It keeps its row through later trial balances. One that they no longer name has a nil balance."""

    audit = models.ForeignKey(ClientAudit, models.PROTECT, related_name="accounts", db_index=False)
    label = models.TextField(help_text="Its number and name, as the trial balance has them.")
    number = models.TextField(blank=True)
    name = models.TextField(blank=True)
    folded = models.TextField(help_text="The label, for searching.")
    place = models.PositiveIntegerField(help_text="In the order of the trial balance.")
    area = models.CharField(max_length=30, choices=[(area.value, area.label) for area in AccountItem])
    balance = MoneyField()
    prior_balance = MoneyField(null=True)
    stated_prior = MoneyField(null=True, help_text="The client's comparative, if the audited one differs.")
    rank = models.PositiveIntegerField(null=True)
    reasons = models.JSONField(
        default=list, help_text="Pairs of a sign and a sentence, the weightiest first."
    )
    postings = models.JSONField(null=True, help_text="What the journal holds for it, by month.")
    explanation = models.TextField(max_length=5_000, blank=True)
    explained_change = MoneyField(null=True, help_text="The movement at the time of the explanation.")
    explained_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    explained_at = models.DateTimeField(null=True)
    version = models.PositiveIntegerField(default=0, help_text="Of the explanation.")

    objects = AccountQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(area__in=[area.value for area in AccountItem]), name="account_area_known"
            )
        ]
        indexes = [
            models.Index(fields=["audit", "rank"], name="account_rank"),
            models.Index(fields=["audit", "place"], name="account_place"),
            models.Index(fields=["audit", "area", "place"], name="account_area"),
        ]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("audits:account", args=[self.audit_id, self.pk])

    @property
    def movement(self) -> Decimal:
        """What there is to explain: the whole balance, where last year is not known."""
        return self.balance - (self.prior_balance or 0)

    @property
    def moved_since_explained(self) -> bool:
        return bool(self.explanation) and self.explained_change != self.movement

    @property
    def change(self) -> Decimal | None:
        return None if self.prior_balance is None else self.balance - self.prior_balance

    @property
    def signs(self) -> list[tuple[AccountSign, str]]:
        return [(AccountSign(sign), sentence) for sign, sentence in self.reasons]


class BalanceChange(models.Model):
    """What a later trial balance did to an account within an area. A move to another area makes two."""

    balances = models.ForeignKey(Balances, models.PROTECT, related_name="changes", db_index=False)
    account = models.ForeignKey(Account, models.PROTECT, related_name="changes")
    area = models.CharField(max_length=30)
    before = MoneyField()
    after = MoneyField()

    class Meta:
        indexes = [models.Index(fields=["balances", "area"], name="balance_change_area")]

    def __str__(self) -> str:
        return f"{self.account}: {self.before} to {self.after}"


class Postings(models.Model):
    """The journal summed by account, so that ranking the accounts again reads no line."""

    audit = models.OneToOneField(ClientAudit, models.PROTECT, primary_key=True, related_name="+")
    accounts = models.JSONField()

    def __str__(self) -> str:
        return f"Postings of {self.audit}"

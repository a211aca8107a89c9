"""A list of vendors or customers as it was examined, and what auditors made of its parties.

Only the source files hold whole bank numbers.
"""

from decimal import Decimal
from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from finaudit.accounts.models import User
from finaudit.cases.books import books_of
from finaudit.cases.models import Case, Engagement, Evidence
from finaudit.cases.services.misstatements import Line
from finaudit.errors import UserError
from finaudit.ledger.models import Sample, Verdict
from finaudit.portfolios.models import Entity
from finaudit.portfolios.search.searchable_text import fold
from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.report import ReadingReport

UNMARKED = "none"


class PartyListQuerySet(models.QuerySet["PartyList"]):
    def published(self) -> Self:
        return self.filter(published=True)

    def visible_to(self, user: User) -> Self:
        return self.published().filter(engagement__in=Engagement.objects.visible_to(user))


class PartyList(models.Model):
    """Its results never change. Examining the file again makes another."""

    engagement = models.ForeignKey(Engagement, models.PROTECT, related_name="party_lists")
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="party_lists")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    import_id = models.BigIntegerField()
    published = models.BooleanField(default=False)
    name = models.CharField(max_length=255)
    file = models.FileField(max_length=255)
    sha256 = models.CharField(max_length=64)
    staff_name = models.CharField(max_length=255, blank=True)
    staff_file = models.FileField(max_length=255, blank=True)
    mapping = models.JSONField()
    settings = models.JSONField()
    decimals = models.PositiveSmallIntegerField()
    summary = models.JSONField(help_text="Counts, signs, notes, and what it was held against.")
    ageing = models.JSONField(null=True, help_text="Null without balances. Amounts are exact text.")
    report_json = models.JSONField()

    objects = PartyListQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("parties:list", args=[self.pk])

    @property
    def report(self) -> ReadingReport:
        return ReadingReport.from_json(self.report_json)

    @property
    def source(self) -> str:
        """That of a misstatement made of its difference from the control account."""
        return f"party-list:{self.pk}"

    @property
    def samples(self) -> models.QuerySet[Sample]:
        return Sample.objects.filter(of_list__party_list=self)

    @property
    def has_work(self) -> bool:
        """What a misstatement, a case or a sample rests on stays in the audit file."""
        return (
            self.parties.exclude(verdict="").exists()
            or Attachment.objects.filter(party__party_list=self).exists()
            or self.samples.exists()
            or self.engagement.cases.filter(misstatements__source__regex=f"^{self.source}(:|$)").exists()
        )

    def correction(self, overstated: Decimal) -> list[Line]:
        """Of balances: against the first account of revenue or, for vendors, of costs. It can be edited."""
        if not (books := books_of(Case(engagement=self.engagement, entity=self.entity))):
            return []
        own, others = AccountItem.RECEIVABLES, [AccountItem.REVENUE]
        if self.summary["of"] == "vendors":
            own, others, overstated = (
                AccountItem.PAYABLES,
                [AccountItem.COST_OF_SALES, AccountItem.OPERATING_EXPENSES],
                -overstated,
            )
        first = books.find(books.offered(area)[0] for area in (own, *others)).values()
        control, other = ([each.label for each in first if each.area in areas] for areas in ([own], others))
        agreed = self.ageing["control"]["accounts"] if self.ageing else []
        if not (other and (agreed or control)):
            raise UserError("No account suggests itself for the correction. Record it in the case.")
        return [Line([*agreed, *control][0], -overstated), Line(other[0], overstated)]

    def exact(self, minor: int) -> Decimal:
        return Decimal(minor).scaleb(-self.decimals)


class PartyQuerySet(models.QuerySet["Party"]):
    def matching(self, find: str = "", sign: str = "", mark: str = "") -> Self:
        rows = self.filter(folded__contains=fold(find.strip())) if find.strip() else self
        rows = rows.filter(signs__contains=f"|{fold(sign)}|") if sign else rows
        if mark in (UNMARKED, *Verdict.values):
            rows = rows.filter(verdict="" if mark == UNMARKED else mark)
        return rows.order_by("rank")


class Party(models.Model):
    """It is known by its rank. Amounts are minor units, and positive on the list's usual side."""

    party_list = models.ForeignKey(PartyList, models.PROTECT, related_name="parties", db_index=False)
    rank = models.PositiveIntegerField()
    row = models.PositiveIntegerField(null=True, help_text="Null for one that was paid and is not listed.")
    key = models.TextField(blank=True)
    name = models.TextField(blank=True)
    folded = models.TextField()
    bank = models.CharField(max_length=8, blank=True, help_text="Masked.")
    amount = models.BigIntegerField(help_text="The largest of its turnover, its balance and its payments.")
    balance = models.BigIntegerField(null=True)
    settled = models.BigIntegerField(null=True, help_text="Cash after the period end, up to the balance.")
    details = models.JSONField(help_text="Pairs of a heading and a text.")
    signs = models.TextField(help_text="The signs' folded names between bars, for filtering.")
    reasons = models.JSONField(help_text="Pairs of a sign and a sentence, the weightiest first.")
    verdict = models.CharField(max_length=9, choices=Verdict, blank=True)
    note = models.TextField(max_length=5_000, blank=True)
    marked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    marked_at = models.DateTimeField(null=True)
    version = models.PositiveIntegerField(default=0, help_text="Of the mark.")

    objects = PartyQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["party_list", "rank"], name="one_party_per_rank"),
            models.CheckConstraint(
                condition=Q(verdict__in=["", *Verdict.values]), name="party_verdict_known"
            ),
        ]
        indexes = [models.Index(fields=["party_list", "verdict", "rank"], name="party_verdict")]

    def __str__(self) -> str:
        return f"{self.key} {self.name}".strip()

    def get_absolute_url(self) -> str:
        return reverse("parties:party", args=[self.party_list_id, self.rank])

    @property
    def source(self) -> str:
        """That of a misstatement made of it."""
        return f"party-list:{self.party_list_id}:{self.rank}"

    @property
    def amount_value(self) -> Decimal:
        return self.party_list.exact(self.amount)

    @property
    def balance_value(self) -> Decimal | None:
        return None if self.balance is None else self.party_list.exact(self.balance)

    @property
    def settled_value(self) -> Decimal | None:
        return None if self.settled is None else self.party_list.exact(self.settled)


class Attachment(models.Model):
    """That a party was attached to a case. The case holds its own copy, as evidence."""

    party = models.ForeignKey(Party, models.PROTECT, related_name="attachments")
    evidence = models.ForeignKey(Evidence, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"{self.party} in {self.evidence}"


class ListSample(models.Model):
    """That a sample is of a list's balances. Each item's key is its party's rank."""

    sample = models.OneToOneField(Sample, models.PROTECT, primary_key=True, related_name="of_list")
    party_list = models.ForeignKey(PartyList, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"{self.sample} of {self.party_list}"

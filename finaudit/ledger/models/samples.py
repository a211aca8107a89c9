"""A sample as it was drawn, and what each of its items showed."""

from decimal import Decimal
from typing import Any, Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from finaudit.accounts.models import User
from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.books.sampling.projection import Examined, Projection, SampleDesign, project
from finaudit.cases.models import Engagement
from finaudit.ledger.models.ledgers import EngagementWork, Ledger
from finaudit.portfolios.models import Entity


class SampleQuerySet(EngagementWork["Sample"]):
    def standing(self) -> Self:
        return self.filter(withdrawn_at=None)

    def unfinished(self) -> Self:
        return self.standing().filter(pk__in=SampleItem.objects.filter(audited=None).values("sample"))


class Sample(models.Model):
    """Over a ledger's lines, a list's balances or the portfolio's entities."""

    engagement = models.ForeignKey(Engagement, models.PROTECT, related_name="samples")
    ledger = models.ForeignKey(Ledger, models.PROTECT, null=True, related_name="samples")
    name = models.CharField(max_length=120)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    plan_json = models.JSONField()
    design_json = models.JSONField()
    population = models.TextField(help_text="What was sampled, in words.")
    population_file = models.FileField(max_length=255)
    population_sha256 = models.CharField(max_length=64)
    decimals = models.PositiveSmallIntegerField(null=True, help_text="Null where items have no amount.")
    withdrawn_because = models.CharField(max_length=500, blank=True, db_default="")
    withdrawn_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    withdrawn_at = models.DateTimeField(null=True)

    objects = SampleQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("ledger:sample", args=[self.pk])

    @property
    def drawn_from(self) -> Any:
        """The ledger or the list of parties, either of which has an `entity`; None for entities."""
        link = None if self.ledger else getattr(self, "of_list", None)
        return link.party_list if link else self.ledger

    @property
    def plan(self) -> Plan:
        return Plan.from_json(self.plan_json)

    @property
    def design(self) -> SampleDesign:
        return SampleDesign(**self.design_json)

    @property
    def has_amounts(self) -> bool:
        return self.decimals is not None

    def exact(self, minor: int) -> Decimal:
        return Decimal(minor).scaleb(-(self.decimals or 0))

    def projection(self, items: list["SampleItem"]) -> Projection | None:
        """None if it is targeted or withdrawn, and until every item is recorded: unseen is not correct."""
        seen = [Examined(item.book, item.audited, item.weight) for item in items if item.audited is not None]
        if self.plan.method is SamplingMethod.TOP or self.withdrawn_at or len(seen) < len(items):
            return None
        return project(self.plan, self.design, seen)


class SampleItem(models.Model):
    """Amounts are minor units without their sign. With no amount an item is worth 1, or 0 if misstated."""

    sample = models.ForeignKey(Sample, models.PROTECT, related_name="items", db_index=False)
    number = models.PositiveIntegerField()
    key = models.TextField(help_text="The line's row in the file, or the entity's key.")
    label = models.TextField()
    entity = models.ForeignKey(Entity, models.PROTECT, null=True, related_name="+")
    entry_row = models.PositiveIntegerField(null=True)
    stratum = models.TextField(blank=True)
    weight = models.FloatField()
    book = models.BigIntegerField()
    audited = models.BigIntegerField(null=True)
    note = models.TextField(blank=True, max_length=2_000)
    examiner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    examined_at = models.DateTimeField(null=True)
    version = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["sample", "number"], name="one_item_per_number"),
            models.CheckConstraint(condition=Q(audited__gte=0), name="audited_amount_not_negative"),
        ]

    def __str__(self) -> str:
        return self.label

    @property
    def misstated(self) -> bool:
        return self.audited not in (None, self.book)

    @property
    def book_value(self) -> Decimal:
        return self.sample.exact(self.book)

    @property
    def audited_value(self) -> Decimal | None:
        return None if self.audited is None else self.sample.exact(self.audited)

    @property
    def misstatement(self) -> Decimal | None:
        return None if self.audited is None else self.sample.exact(self.book - self.audited)

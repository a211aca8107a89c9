"""An error that a case found, with the entry that would correct it."""

from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.models.areas import AREAS
from finaudit.cases.models.case import Assertion, Case


class Misstatement(models.Model):
    """With lines, `amount` is the total of their debits. It is negative if profit is understated."""

    class Kind(models.TextChoices):
        FACTUAL = "factual", "Factual"
        JUDGEMENTAL = "judgemental", "Judgemental"
        PROJECTED = "projected", "Projected"

    case = models.ForeignKey(Case, models.PROTECT, related_name="misstatements")
    description = models.TextField(max_length=2_000)
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.FACTUAL)
    assertion = models.CharField(max_length=16, choices=Assertion, blank=True)
    amount = models.DecimalField(max_digits=15, decimal_places=2)
    overstates = models.DecimalField(
        max_digits=15, decimal_places=2, help_text="By how much it overstates profit before tax."
    )
    corrected = models.BooleanField(default=False)
    booked = models.BooleanField(default=False, help_text="The latest trial balance holds the correction.")
    source = models.CharField(max_length=60, blank=True, help_text="The finding that it was made from.")
    recorded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    recorded_at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField(default=1)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(condition=~Q(amount=0), name="misstatement_has_an_amount"),
            models.CheckConstraint(condition=Q(booked=False) | Q(corrected=True), name="booked_is_corrected"),
        ]

    def __str__(self) -> str:
        return self.description

    @property
    def size(self) -> Decimal:
        return abs(self.amount)

    @property
    def correction(self) -> str:
        return "Corrected, and booked" if self.booked else "Corrected" if self.corrected else "Uncorrected"


class MisstatementLine(models.Model):
    """One line of the correcting entry, debits positive. `account` and `area` are as they were then."""

    misstatement = models.ForeignKey(Misstatement, models.CASCADE, related_name="lines")
    account_id = models.PositiveBigIntegerField(help_text="The id that the client's books know it by.")
    account = models.TextField()
    area = models.CharField(max_length=30, choices=AREAS)
    amount = models.DecimalField(max_digits=15, decimal_places=2)

    class Meta:
        ordering = ["pk"]
        constraints = [models.CheckConstraint(condition=~Q(amount=0), name="misstatement_line_has_an_amount")]

    def __str__(self) -> str:
        return f"{'Dr' if self.debit else 'Cr'} {self.account} {abs(self.amount):,.2f}"

    @property
    def debit(self) -> Decimal | None:
        return self.amount if self.amount > 0 else None

    @property
    def credit(self) -> Decimal | None:
        return -self.amount if self.amount < 0 else None

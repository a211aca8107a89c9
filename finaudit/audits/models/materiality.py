"""Materiality (ISA 320) and the threshold of what is clearly trivial (ISA 450). A revision is a new row."""

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from finaudit.accounts.models import User, name_in
from finaudit.audits.models.audit import ClientAudit
from finaudit.audits.models.money import MoneyField


class Benchmark(models.TextChoices):
    PROFIT = "pretax_income", "Profit before tax"
    REVENUE = "revenue", "Revenue"
    ASSETS = "total_assets", "Total assets"
    EQUITY = "equity", "Equity"
    EXPENSES = "expenses", "Expenses"


class Materiality(models.Model):
    """The percentages of `performance` and `trivial` are of `overall`."""

    audit = models.ForeignKey(ClientAudit, models.PROTECT, related_name="materialities")
    benchmark = models.CharField(max_length=20, choices=Benchmark)
    benchmark_amount = MoneyField()
    percentage = models.DecimalField(max_digits=5, decimal_places=2)
    performance_percentage = models.DecimalField(max_digits=5, decimal_places=2)
    trivial_percentage = models.DecimalField(max_digits=5, decimal_places=2)
    overall = MoneyField()
    performance = MoneyField()
    trivial = MoneyField()
    rationale = models.TextField(max_length=5_000)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    author_name = models.TextField(help_text="The name and email at the time.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(overall__gte=F("performance"), performance__gt=F("trivial"), trivial__gte=0),
                name="materiality_in_order",
            )
        ]

    def __str__(self) -> str:
        return (
            f"{self.overall:,f}, {self.percentage.normalize():f}% of {self.get_benchmark_display().lower()}"
        )

    @property
    def who(self) -> str:
        return name_in(self.author_name)

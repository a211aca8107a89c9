"""Materiality (ISA 320) and the threshold of what is clearly trivial (ISA 450). A revision is a new row."""

from collections.abc import Mapping
from decimal import Decimal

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

    def amount_in(self, statement: Mapping[str, Decimal]) -> Decimal:
        parts = _EXPENSES if self == Benchmark.EXPENSES else [self.value]
        return sum((statement.get(part, Decimal()) for part in parts), Decimal("0.00"))

    @property
    def usual(self) -> tuple[Decimal, ...]:
        """The lowest and the highest percentage in common practice."""
        return tuple(map(Decimal, _USUAL[self][:2]))

    @property
    def suits(self) -> str:
        return _USUAL[self][2]


_EXPENSES = ["cost_of_sales", "operating_expenses", "depreciation", "interest_expense"]
_USUAL = {
    Benchmark.PROFIT: ("5", "10", "A business with steady profits"),
    Benchmark.REVENUE: ("0.5", "2", "Small or uneven profits, or a loss"),
    Benchmark.ASSETS: ("1", "2", "Property and investment companies"),
    Benchmark.EQUITY: ("1", "5", "Funds and holding companies"),
    Benchmark.EXPENSES: ("0.5", "2", "Charities, public bodies and start-ups"),
}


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
        return f"{self.overall:,.0f}, {self.basis}"

    @property
    def basis(self) -> str:
        return f"{self.percentage.normalize():f}% of {self.get_benchmark_display().lower()}"

    @property
    def is_usual(self) -> bool:
        lowest, highest = Benchmark(self.benchmark).usual
        return lowest <= self.percentage <= highest

    @property
    def who(self) -> str:
        return name_in(self.author_name)

"""The text of annual reports. A version's schema says which imports' reports count in it."""

import zlib
from typing import Self

from django.db import models

from finaudit.portfolios.data.schema import Schema
from finaudit.portfolios.models.files import Import
from finaudit.portfolios.models.portfolio import MemberQuerySet, Portfolio


class AnnualReportQuerySet(MemberQuerySet["AnnualReport"]):
    def under(self, schema: Schema) -> Self:
        """Oldest first. Of two for one entity and period, the later has replaced the other."""
        return self.filter(upload_id__in=schema.reports).order_by("pk")


class AnnualReport(models.Model):
    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="reports", db_index=False)
    upload = models.ForeignKey(Import, models.CASCADE, related_name="reports")
    key = models.TextField(help_text="The entity's.")
    period_end = models.DateField(null=True)
    document = models.TextField(
        blank=True, help_text="Its name in the import's file. Blank for a table's cell."
    )
    sha256 = models.CharField(max_length=64)
    profile = models.BinaryField(help_text="As `Profile.to_bytes` gives it.")
    packed_text = models.BinaryField(help_text="A table's cell, or the part of a document that was measured.")

    objects = AnnualReportQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["portfolio", "key"], name="report_of_entity")]

    def __str__(self) -> str:
        return self.document or f"Report of {self.key}"

    @property
    def text(self) -> str:
        return zlib.decompress(self.packed_text).decode()

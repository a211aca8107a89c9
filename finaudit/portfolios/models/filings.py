"""What companies filed, and what they later revised. Both count only while their import is applied."""

from typing import Any, Self

from django.db import models
from django.db.models import Q

from finaudit.portfolios.models.files import Import
from finaudit.portfolios.models.portfolio import MemberQuerySet, Portfolio
from finaudit.readers.filings.wording import period_in_words


def _in_force(field: str) -> Q:
    states = (Import.State.APPLIED, Import.State.PURGED)
    return Q(**{f"{field}__version__isnull": False, f"{field}__state__in": states})


class FilingQuerySet(MemberQuerySet["Filing"]):
    def published(self) -> Self:
        return self.filter(_in_force("upload"))


class Filing(models.Model):
    """Every statement of one filing, so that one imported later can turn out to be the first report."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="filings", db_index=False)
    upload = models.ForeignKey(Import, models.CASCADE, related_name="filings")
    key = models.TextField(help_text="The entity's.")
    reference = models.TextField(help_text="Such as the SEC's accession number.")
    form = models.TextField(blank=True)
    filed = models.DateField()
    name = models.TextField(blank=True)
    sic = models.TextField(blank=True)
    statements = models.JSONField(help_text="Each has its end, months and role, and its line items.")

    objects = FilingQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["portfolio", "key"], name="filing_of_entity")]

    def __str__(self) -> str:
        return f"{self.form} of {self.name}".strip()


class RevisionQuerySet(MemberQuerySet["Revision"]):
    def published(self) -> Self:
        return self.filter(_in_force("upload")).exclude(_in_force("withdrawn_by"))

    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user).published()


class Revision(models.Model):
    """A figure that a later filing gave differently. The observation keeps it as first reported."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="revisions", db_index=False)
    upload = models.ForeignKey(Import, models.CASCADE, related_name="revisions")
    withdrawn_by = models.ForeignKey(
        Import, models.SET_NULL, null=True, related_name="+", help_text="It brought an earlier filing."
    )
    key = models.TextField(help_text="The entity's.")
    period_end = models.DateField()
    period_months = models.PositiveSmallIntegerField(help_text="0 for a balance.")
    item = models.TextField()
    first = models.FloatField(help_text="As first reported.")
    revised = models.FloatField()
    form = models.TextField(blank=True, help_text="Of the filing that revised it.")
    filed = models.DateField()
    size = models.FloatField(help_text="The change as a share of total assets; 0 where those are unknown.")
    large = models.BooleanField()

    objects = RevisionQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["portfolio", "key"], name="revision_of_entity"),
            models.Index(fields=["portfolio", "size", "id"], name="large_revision", condition=Q(large=True)),
            models.Index(fields=["portfolio", "id"], name="revision_order"),
        ]

    def __str__(self) -> str:
        return f"{self.line}, {self.period}"

    @property
    def line(self) -> str:
        from scoring.statements.items import ITEMS

        return ITEMS[self.item].label

    @property
    def period(self) -> str:
        return period_in_words(self.period_end, self.period_months)

    @property
    def change(self) -> float:
        return self.revised - self.first

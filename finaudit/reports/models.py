"""A portfolio's reports side by side. A job renews this after each change of the data."""

from django.db import models

from finaudit.portfolios.models import AnnualReport, Entity, Portfolio


class Comparison(models.Model):
    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="report_comparisons")
    is_current = models.BooleanField(default=False)
    topics = models.JSONField(help_text="Their names.")
    medians = models.JSONField(help_text="Of each measure.")
    report_count = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"Comparison of {self.report_count:,} reports"


class Standing(models.Model):
    """One report among the others."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="standings", db_index=False)
    report = models.ForeignKey(AnnualReport, models.CASCADE, related_name="standings")
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="+")
    place = models.PositiveIntegerField(null=True, help_text="In the list, which has each entity's latest.")
    disclosures = models.JSONField(help_text="Their labels.")
    rewritten = models.FloatField(null=True)
    industry = models.TextField(blank=True)
    distance = models.FloatField(null=True, help_text="From the industry's topics.")
    reads_like = models.TextField(blank=True, help_text="Another industry, that of its nearest peers.")
    shares = models.JSONField(help_text="Of its main topics: the name, its own share and the industry's.")
    peers = models.JSONField(help_text="The nearest on topics: entity, industry and likeness.")

    class Meta:
        indexes = [models.Index(fields=["comparison", "place"], name="standing_order")]

    def __str__(self) -> str:
        return str(self.report)

"""The scores of a ranking, as rows to filter, sort and page through."""

from datetime import date
from typing import Any, Self

from django.db import models
from django.db.models import Q, Subquery

from finaudit.portfolios.models import Entity, MemberQuerySet, Portfolio
from finaudit.risk.case_states import CaseMark
from finaudit.risk.columns import likeliest_of
from finaudit.risk.models.runs import Ranking
from scoring.concerns.signs import OF_STATEMENTS
from scoring.results.bands import Band

ANY_BAND = {band.value: band.label for band in Band}
#: Those of a row that has a score.
BAND_CHOICES = {name: label for name, label in ANY_BAND.items() if name != Band.NOT_ASSESSED}


class ScoreQuerySet(MemberQuerySet["Score"]):
    portfolio_path = "ranking__portfolio"

    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user).filter(ranking__is_current=True)

    def assessed(self) -> Self:
        return self.exclude(band=Band.NOT_ASSESSED.value)

    def of(self, portfolio: Portfolio) -> Self:
        """Every observation's score in the current ranking, riskiest first."""
        current = Ranking.objects.filter(portfolio=portfolio, is_current=True).values("pk")[:1]
        return self.filter(ranking=Subquery(current)).order_by("position")

    def latest_of(self, portfolio: Portfolio) -> Self:
        """The score of each entity's latest observation, unless that is not assessed."""
        return self.of(portfolio).filter(is_latest=True).assessed()

    def listed_in(self, portfolio: Portfolio) -> Self:
        """What the ranking shows by default: latest observations, less those whose outcome is known."""
        return self.of(portfolio).filter(is_listed=True)


_PLACES = ("position", "name_position", "change_position")
_FILTERS = ("is_listed", "band", "period_end", "entity")


class Score(models.Model):
    """One observation in one ranking. One that is not assessed has no score or rank, and stands last."""

    ranking = models.ForeignKey(Ranking, models.PROTECT, related_name="scores", db_index=False)
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="scores", db_index=False)
    period_end: "models.DateField[date | None, date | None]" = models.DateField(null=True)
    period_label = models.TextField(blank=True)
    score = models.FloatField(null=True)
    expected_loss = models.FloatField(null=True)
    exposure = models.FloatField(null=True)
    predicted = models.FloatField(null=True, help_text="The value of a numeric outcome.")
    classes = models.JSONField(null=True, help_text="The probability of each, where there are several.")
    band = models.CharField(max_length=12, choices=ANY_BAND)
    reasons = models.JSONField(help_text="Up to three, each with `text` and `code`. None in the low band.")
    outcome = models.TextField(blank=True, help_text="In words, where it is known.")
    previous_score = models.FloatField(null=True)
    previous_band = models.CharField(max_length=12, choices=ANY_BAND, blank=True)

    # As in `scoring.results.explanations.Beside`.
    industry = models.TextField(blank=True, default="")
    coverage = models.FloatField(null=True)
    distress = models.FloatField(null=True)
    misstatement = models.FloatField(null=True)
    pressure = models.FloatField(null=True)
    traces = models.FloatField(null=True)
    distress_reason = models.TextField(blank=True, default="")
    misstatement_reason = models.TextField(blank=True, default="")

    is_latest = models.BooleanField()
    is_listed = models.BooleanField()
    rank = models.PositiveIntegerField(null=True, help_text="Among the listed; if not listed, in its period.")
    period_rank = models.PositiveIntegerField(null=True)
    # Its place among all of the ranking's scores in each order, so that any page is one index seek.
    position = models.PositiveIntegerField()
    name_position = models.PositiveIntegerField()
    change_position = models.PositiveIntegerField()
    distress_position = models.PositiveIntegerField(null=True)
    misstatement_position = models.PositiveIntegerField(null=True)

    objects = ScoreQuerySet.as_manager()

    # As the user who asked sees it. Set by `filters.with_cases`.
    mark: CaseMark | None = None

    class Meta:
        # The columns after the one that is sought let a filter pass over rows, and a sort order them,
        # without reading them.
        indexes = [
            models.Index(
                fields=["entity", "ranking", "is_listed", "period_end", "band", *_PLACES], name="score_entity"
            ),
            models.Index(fields=["ranking", "position", "entity"], name="score_position"),
            models.Index(
                fields=["ranking", "position", *_FILTERS], name="score_listed", condition=Q(is_listed=True)
            ),
            models.Index(fields=["ranking", "period_end", "position", "band", "entity"], name="score_period"),
            models.Index(fields=["ranking", "name_position", *_FILTERS], name="score_name"),
            models.Index(fields=["ranking", "change_position", *_FILTERS], name="score_change"),
            models.Index(fields=["ranking", "band", "position", "is_listed", "entity"], name="score_band"),
            # Scores of one band move together, so they may all stand at the far end of the changes.
            models.Index(
                fields=["ranking", "band", "change_position", "is_listed", "period_end"],
                name="score_band_change",
            ),
            models.Index(fields=["ranking", "industry", "position", *_FILTERS], name="score_industry"),
            *(
                models.Index(
                    fields=["ranking", f"{concern}_position", *_FILTERS],
                    name=f"score_{concern}",
                    condition=Q(**{f"{concern}_position__isnull": False}),
                )
                for concern in OF_STATEMENTS
            ),
        ]

    def __str__(self) -> str:
        return f"Score of {self.entity} {self.period_label}".strip()

    @property
    def likeliest(self) -> str:
        return likeliest_of(self.classes)

    @property
    def old_figures(self) -> bool:
        until = self.ranking.old_until
        return bool(self.is_latest and until and self.period_end and self.period_end <= until)

    @property
    def case(self) -> str:
        return self.mark.state if self.mark else ""

    @property
    def change(self) -> float | None:
        return None if self.previous_score is None or self.score is None else self.score - self.previous_score


class Tally(models.Model):
    """The scores of a ranking that agree in the fields `BY`, counted and added up, so that no page need."""

    BY = ("is_listed", "period_end", "band", "industry")
    SUMS = ("rows", "expected_loss", "exposure", "with_exposure")

    ranking = models.ForeignKey(Ranking, models.CASCADE, related_name="tallies")
    is_listed = models.BooleanField()
    period_end = models.DateField(null=True)
    band = models.CharField(max_length=12)
    industry = models.TextField(blank=True, default="")
    rows = models.PositiveIntegerField()
    expected_loss = models.FloatField(default=0)
    exposure = models.FloatField(default=0)
    with_exposure = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.rows:,} scores in the {self.band} band"

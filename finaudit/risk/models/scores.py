"""The scores of a ranking, as rows to filter, sort and page through."""

from datetime import date
from functools import cached_property
from typing import Any, Self

from django.db import models
from django.db.models import Case, Q, Value, When

from finaudit.portfolios.models import Entity, MemberQuerySet, Portfolio
from finaudit.query_hints import Mostly
from finaudit.risk.case_states import CaseMark
from finaudit.risk.columns import likeliest_of
from finaudit.risk.models.runs import Ranking
from finaudit.risk.orders import FIRST, LAST, end_of
from scoring.concerns.signs import OF_STATEMENTS
from scoring.results.bands import Band

ANY_BAND = {band.value: band.label for band in Band}
#: Those of a row that has a score.
BAND_CHOICES = {name: label for name, label in ANY_BAND.items() if name != Band.NOT_ASSESSED}
LISTED, ALL = "", "all"
"""The names of two lists in which scores are ranked. Each period's end names another."""


def in_list(name: str) -> Q:
    return {LISTED: Q(is_listed=True), ALL: Q()}.get(name, Q(period_end=name))


def band_of(priority: float | None, cutoffs: dict[str, float]) -> str:
    if priority is None:
        return Band.NOT_ASSESSED.value
    return next((band for band in ("high", "medium") if priority >= cutoffs[band]), "low")


def band_under(cutoffs: dict[str, float]) -> Case:
    """`band_of`, for the database to work out."""
    reached = (When(priority__gte=cutoffs[band], then=Value(band)) for band in ("high", "medium"))
    return Case(*reached, When(priority=None, then=Value(Band.NOT_ASSESSED.value)), default=Value("low"))


class OrderKey(models.TextField):
    """One of `finaudit.risk.orders`, which every database must compare byte by byte."""

    def db_type(self, connection: Any) -> str:
        return 'text COLLATE "C"' if connection.vendor == "postgresql" else "text"


class ScoreQuerySet(MemberQuerySet["Score"]):
    portfolio_path = "ranking__portfolio"

    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user).filter(ranking__is_current=True)

    def assessed(self) -> Self:
        return self.filter(priority__isnull=False)

    def with_bands(self, ranking: Ranking) -> Any:
        return self.annotate(band=band_under(ranking.cutoffs))  # type: ignore[no-redef]

    def in_bands(self, ranking: Ranking, *bands: str) -> Self:
        """Neighbouring bands, as a stretch of the order by risk, which an index can seek."""
        ends = [FIRST, end_of(ranking.cutoffs["high"]), end_of(ranking.cutoffs["medium"]), end_of(), LAST]
        places = [list(ANY_BAND).index(band) for band in bands]
        # SQLite seeks by one bound on each side, which must be a page's cursor where there is one.
        return self.filter(
            Mostly(position__gt=ends[min(places)]), Mostly(position__lte=ends[max(places) + 1])
        )

    def of(self, portfolio: Portfolio, *bands: str) -> Any:
        """Every observation's score in the current ranking, or in these bands of it, riskiest first."""
        if (ranking := Ranking.objects.current_of(portfolio)) is None:
            return self.none().with_bands(Ranking(cutoffs={"high": 1, "medium": 1}))
        scores = ranking.scores.with_bands(ranking).order_by("position")
        return scores.in_bands(ranking, *bands) if bands else scores

    def latest_of(self, portfolio: Portfolio, *bands: str) -> Any:
        """The score of each entity's latest observation, unless that is not assessed."""
        return self.of(portfolio, *bands).filter(is_latest=True).assessed()

    def listed_in(self, portfolio: Portfolio, *bands: str) -> Any:
        """What the ranking shows by default: latest observations, less those whose outcome is known."""
        return self.of(portfolio, *bands).filter(is_listed=True)


_FILTERS = ("is_listed", "priority", "period_end", "entity")


class Score(models.Model):
    """One observation in one ranking. One that is not assessed has no score or rank, and stands last.

    Nothing in the row depends on another entity's, so its band and its rank are not stored.
    """

    ranking = models.ForeignKey(Ranking, models.PROTECT, related_name="scores", db_index=False)
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="scores", db_index=False)
    period_end: "models.DateField[date | None, date | None]" = models.DateField(null=True)
    period_label = models.TextField(blank=True)
    score = models.FloatField(null=True)
    expected_loss = models.FloatField(null=True)
    exposure = models.FloatField(null=True)
    predicted = models.FloatField(null=True, help_text="The value of a numeric outcome.")
    classes = models.JSONField(null=True, help_text="The probability of each, where there are several.")
    priority = models.FloatField(null=True, help_text="What the order and the bands go by.")
    reasons = models.JSONField(help_text="Up to three, unless its band was low. See `with_reasons`.")
    outcome = models.TextField(blank=True, help_text="In words, where it is known.")
    previous_score = models.FloatField(null=True)
    revision = models.PositiveIntegerField(default=0, help_text="Of the ranking, when it was written.")
    band_before = models.CharField(max_length=12, choices=ANY_BAND, blank=True)
    # For back-tests: how this run had judged it when its outcome arrived.
    open_score = models.FloatField(null=True)
    open_band = models.CharField(max_length=12, choices=ANY_BAND, blank=True, default="")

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
    # Where it stands in each order, so that any page is one index seek.
    position = OrderKey(default="")
    name_position = OrderKey(default="")
    change_position = OrderKey(default="")
    distress_position = OrderKey(null=True)
    misstatement_position = OrderKey(null=True)

    objects = ScoreQuerySet.as_manager()

    # As the user who asked sees it. Set by `filters.with_cases`.
    mark: CaseMark | None = None

    class Meta:
        # The columns after the one that is sought let a filter pass over rows, and a sort order them,
        # without reading them.
        indexes = [
            models.Index(
                fields=["entity", "ranking", "is_listed", "period_end", "priority", "position"],
                name="score_entity",
            ),
            models.Index(fields=["ranking", "position", "entity"], name="score_position"),
            models.Index(
                fields=["ranking", "position", *_FILTERS], name="score_listed", condition=Q(is_listed=True)
            ),
            models.Index(fields=["ranking", "period_end", "position", "entity"], name="score_period"),
            models.Index(fields=["ranking", "name_position", *_FILTERS], name="score_name"),
            models.Index(fields=["ranking", "change_position", *_FILTERS], name="score_change"),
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

    @cached_property
    def band(self) -> str:
        return band_of(self.priority, self.ranking.cutoffs)

    @cached_property
    def previous_band(self) -> str:
        """Before the ranking was last published or revised."""
        if self.revision == self.ranking.revision:
            return self.band_before
        return band_of(self.priority, self.ranking.previous_cutoffs)

    @property
    def own_list(self) -> str:
        return LISTED if self.is_listed else str(self.period_end or ALL)

    @cached_property
    def rank(self) -> int | None:
        """In its own list. `places.with_ranks` finds many at once."""
        from finaudit.risk.places import with_ranks

        return with_ranks([self], self.own_list)[0].rank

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


class Ruler(models.Model):
    """Marks along one list of a ranking, from which `places` counts."""

    ranking = models.ForeignKey(Ranking, models.CASCADE, related_name="rulers", db_index=False)
    name = models.CharField(max_length=10, blank=True)
    marks = models.JSONField(help_text="In order, keys with the number of rows before each.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ranking", "name"], name="one_ruler")]

    def __str__(self) -> str:
        return f"Ruler of the list “{self.name}”"

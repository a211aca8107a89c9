"""The ranking's search, filters and order. The page and its exports share them."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from django import forms
from django.db.models import Q, QuerySet, Sum
from django.db.models.lookups import Exact

from finaudit.errors import Conflict, UserError
from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.search.entities import Matches
from finaudit.query_hints import looked_up
from finaudit.risk.case_states import case_states
from finaudit.risk.explaining import with_reasons
from finaudit.risk.models import ALL, ANY_BAND, Ranking, Score, ScoreQuerySet, band_under, in_list
from finaudit.risk.places import with_ranks
from scoring.concerns.signs import OF_STATEMENTS

# A band of up to so many rows is looked up and sorted. A larger one fills a page soon in any order.
FEW_IN_BAND = 2_000
SORTS = {"rank": "position", "entity": "name_position", "change": "change_position"} | {
    concern.value: f"{concern}_position" for concern in OF_STATEMENTS
}


class RankingFilter(forms.Form):
    q = forms.CharField(
        label="Search",
        max_length=200,
        required=False,
        widget=forms.SearchInput({"placeholder": "Name or key", "data-key": "/"}),
    )
    period = forms.ChoiceField(label="Show", required=False)
    band = forms.ChoiceField(choices=[("", "Any"), *ANY_BAND.items()], required=False)
    industry = forms.ChoiceField(required=False)
    case = forms.ChoiceField(required=False)
    sort = forms.ChoiceField(required=False, widget=forms.HiddenInput)

    def __init__(self, ranking: Ranking, user: Any, query: Mapping[str, Any]) -> None:
        super().__init__(query)
        self.ranking, self.user = ranking, user
        default = "Latest of each entity" if ranking.periods else "Entities to review"
        everything = "All periods" if ranking.periods else "All entities"
        self.fields["period"].choices = [("", default), (ALL, everything), *ranking.periods]  # type: ignore[attr-defined]
        self.fields["case"].choices = case_states().CHOICES  # type: ignore[attr-defined]
        sorts = ["entity", *(column.sort for column in ranking.columns if column.sort)]
        self.fields["sort"].choices = [(sign + name, name) for name in sorts for sign in ("", "-")]  # type: ignore[attr-defined]
        if "industry" in ranking.model_columns:
            names = ranking.tallies.exclude(industry="").values_list("industry", flat=True).distinct()
            self.fields["industry"].choices = [("", "Any"), *((name, name) for name in sorted(names))]  # type: ignore[attr-defined]
        else:
            self.fields["industry"].widget = forms.HiddenInput()
        if not self.is_valid():
            raise UserError(f"The ranking cannot be filtered by that {' and '.join(self.errors)}.")

    @classmethod
    def of(cls, portfolio: Portfolio, user: Any, query: Mapping[str, Any]) -> Self:
        ranking = Ranking.objects.current_of(portfolio)
        if ranking is None:
            raise Conflict("This portfolio has no ranking yet.")
        ranking.portfolio = portfolio
        return cls(ranking, user, query)

    @property
    def chosen(self) -> dict[str, str]:
        return {name: value for name, value in self.cleaned_data.items() if value}

    @property
    def tallied(self) -> Q:
        """The part of the filter, less the band, that applies to tallies as it does to scores."""
        period, industry = self.cleaned_data["period"], self.cleaned_data["industry"]
        when = in_list(period)
        return when & Q(industry=industry) if industry else when

    @cached_property
    def matches(self) -> Matches:
        by_name = "entity" in self.cleaned_data["sort"]
        return Matches.of(self.ranking.portfolio, self.cleaned_data["q"], by_name=by_name)

    def in_any_band(self) -> ScoreQuerySet:
        scores = self.matches.narrow(self.ranking.scores.filter(self.tallied), "entity")
        return case_states().by_case(scores, self.user, self.cleaned_data["case"])

    def scores(self) -> ScoreQuerySet:
        scores = self._in_band(self.in_any_band(), self.cleaned_data["band"])
        if (place := self._order.lstrip("-")).startswith(OF_STATEMENTS):  # Their indexes are partial.
            scores = scores.filter(**{f"{place}__isnull": False})
        return scores.with_bands(self.ranking).order_by(self._order)

    def _in_band(self, scores: ScoreQuerySet, band: str) -> ScoreQuerySet:
        if not band:
            return scores
        ranking = self.ranking
        if self._order.lstrip("-") == "position":
            return scores.in_bands(ranking, band)
        size = ranking.tallies.filter(self.tallied, band=band).aggregate(size=Sum("rows", default=0))["size"]
        if size > FEW_IN_BAND:
            return scores.filter(Exact(band_under(ranking.cutoffs), band))
        few = ranking.scores.filter(self.tallied).in_bands(ranking, band)
        return scores.filter(pk__in=looked_up(few.values("pk")))

    def places(self) -> QuerySet[Any]:
        """Only where each score stands, which an index can tell. `scores_at` reads the rows of one page."""
        return self.scores().values_list(self._order.lstrip("-"), named=True)

    def scores_at(self, places: list[Any]) -> list[Score]:
        """Each with its entity, its case, and its `rank` within what is shown."""
        found = self.ranking.scores.filter(**{f"{self._order.lstrip('-')}__in": [at for (at,) in places]})
        scores = list(found.select_related("entity").order_by(self._order))
        return with_cases(with_reasons(with_ranks(scores, self.cleaned_data["period"])), self.user)

    @property
    def _order(self) -> str:
        sort = self.cleaned_data["sort"]
        return "-" * sort.startswith("-") + SORTS[sort.lstrip("-") or "rank"]


def with_cases(scores: list[Score], user: Any) -> list[Score]:
    marks = case_states().marks(user, [score.entity_id for score in scores])
    for score in scores:
        score.mark = marks.get(score.entity_id)
    return scores

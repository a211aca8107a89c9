"""The ranking's search, filters and order. The page and its exports share them."""

from collections.abc import Callable, Mapping
from typing import Any, Self

from django import forms
from django.db.models import F, Q, QuerySet

from finaudit.errors import Conflict, UserError
from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.search import entities as search
from finaudit.risk.models import BAND_CHOICES, Ranking, Score, ScoreQuerySet

CaseFilter = Callable[[Any, Any, str], Any]

ALL = "all"
SORTS = {"rank": "position", "entity": "name_position", "change": "change_position"}
_case_filters: list[tuple[list[tuple[str, str]], CaseFilter]] = []


def register_case_filter(choices: list[tuple[str, str]], narrow: CaseFilter) -> None:
    """Cases lie in a layer above. `narrow(scores, user, value)` is always applied, also to a blank value."""
    _case_filters.append((choices, narrow))


class RankingFilter(forms.Form):
    q = forms.CharField(
        label="Search",
        max_length=200,
        required=False,
        widget=forms.SearchInput({"placeholder": "Name or key", "data-key": "/"}),
    )
    period = forms.ChoiceField(label="Show", required=False)
    band = forms.ChoiceField(choices=[("", "Any"), *BAND_CHOICES.items()], required=False)
    case = forms.ChoiceField(required=False)
    sort = forms.ChoiceField(
        choices=[(sign + name, name) for name in SORTS for sign in ("", "-")],
        required=False,
        widget=forms.HiddenInput,
    )

    def __init__(self, ranking: Ranking, user: Any, query: Mapping[str, Any]) -> None:
        super().__init__(query)
        self.ranking, self.user = ranking, user
        default = "Latest of each entity" if ranking.periods else "Entities to review"
        everything = "All periods" if ranking.periods else "All entities"
        cases = [choice for choices, _ in _case_filters for choice in choices]
        self.fields["period"].choices = [("", default), (ALL, everything), *ranking.periods]  # type: ignore[attr-defined]
        self.fields["case"].choices = cases  # type: ignore[attr-defined]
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
    def rank_field(self) -> str:
        """Ranks count within what is shown."""
        return {"": "rank", ALL: "position"}.get(self.cleaned_data["period"], "period_rank")

    def scores(self) -> ScoreQuerySet:
        text, period, band, case, sort = (self.cleaned_data[name] for name in self.fields)
        scores = self.ranking.scores.all()
        if period != ALL:
            scores = scores.filter(Q(period_end=period) if period else Q(is_listed=True))
        if band:
            scores = scores.filter(band=band)
        scores = search.narrow(scores, self.ranking.portfolio, text, "entity", by_name="entity" in sort)
        for _, narrow in _case_filters:
            scores = narrow(scores, self.user, case)
        return scores.order_by(self._order)

    def places(self) -> QuerySet[Any]:
        """Only where each score stands, which an index can tell. `scores_at` reads the rows of one page."""
        return self.scores().values_list(self._order.lstrip("-"), named=True)

    def scores_at(self, places: list[Any]) -> list[Score]:
        """Each with its entity, and its `shown_rank`."""
        found = self.ranking.scores.filter(**{f"{self._order.lstrip('-')}__in": [at for (at,) in places]})
        return list(
            found.annotate(shown_rank=F(self.rank_field)).select_related("entity").order_by(self._order)
        )

    @property
    def _order(self) -> str:
        sort = self.cleaned_data["sort"]
        return "-" * sort.startswith("-") + SORTS[sort.lstrip("-") or "rank"]

"""SQLite plans by the shape that migrations describe, so a small table shows the plan for a million rows."""

from itertools import product

from django.db import connection
from django.db.models import Sum

from finaudit.risk.case_states import hidden_by_default
from finaudit.risk.filters import SORTS, RankingFilter
from finaudit.risk.models import Ranking


def test_every_filter_and_order_follows_an_index_without_sorting_the_ranking(portfolio, viewer):
    both = ["distress", "misstatement"]
    ranking = Ranking(pk=1, portfolio=portfolio, periods=[["2024-12-31", "2024"]], model_columns=both)
    for period, band, sort in product(["", "all", "2024-12-31"], ["", "high"], SORTS):
        scores = RankingFilter(ranking, viewer, {"period": period, "band": band, "sort": sort}).scores()
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET LOCAL enable_sort = off")  # It then sorts only where it must.
        plan = scores[:50].explain()
        assert "FOR ORDER BY" not in plan
        assert "Sort Key: risk_score" not in plan


def test_what_a_filter_hides_or_picks_is_looked_up_by_entity(portfolio, viewer):
    if connection.vendor == "postgresql":
        return  # `looked_up` leaves its planner no choice.
    ranking = Ranking(pk=1, portfolio=portfolio, periods=[["2024-12-31", "2024"]])
    for period, case in product(["", "all", "2024-12-31"], ["", "any", "dismissed"]):
        chosen = RankingFilter(ranking, viewer, {"period": period, "case": case})
        hidden = hidden_by_default(ranking.scores.filter(chosen.tallied), viewer)
        scores = chosen.in_any_band() if case else hidden
        assert "score_entity (entity_id=?" in scores.values("band").annotate(Sum("exposure")).explain()

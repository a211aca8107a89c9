"""SQLite plans by the shape that migrations describe, so a small table shows the plan for a million rows."""

from itertools import product

import pytest
from django.db import connection
from django.db.models import Sum

from finaudit.risk.case_states import hidden_by_default
from finaudit.risk.filters import SORTS, RankingFilter
from finaudit.risk.models import Ranking

CUTOFFS = {"high": 0.9, "medium": 0.5}


def test_every_filter_and_order_follows_an_index_without_sorting_the_ranking(portfolio, viewer, monkeypatch):
    monkeypatch.setattr("finaudit.risk.filters.FEW_IN_BAND", -1)
    both = ["distress", "misstatement"]
    ranking = Ranking(
        pk=1, portfolio=portfolio, periods=[["2024-12-31", "2024"]], model_columns=both, cutoffs=CUTOFFS
    )
    for period, band, sort in product(["", "all", "2024-12-31"], ["", "high", "low"], SORTS):
        scores = RankingFilter(ranking, viewer, {"period": period, "band": band, "sort": sort}).scores()
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET LOCAL enable_sort = off")  # It then sorts only where it must.
        plan = scores[:50].explain()
        assert "FOR ORDER BY" not in plan
        assert "Sort Key: risk_score" not in plan


def test_what_a_filter_hides_or_picks_is_looked_up_by_entity(portfolio, viewer):
    if connection.vendor == "postgresql":
        return  # `looked_up` leaves its planner no choice.
    ranking = Ranking(pk=1, portfolio=portfolio, periods=[["2024-12-31", "2024"]], cutoffs=CUTOFFS)
    for period, case in product(["", "all", "2024-12-31"], ["", "any", "dismissed"]):
        chosen = RankingFilter(ranking, viewer, {"period": period, "case": case})
        hidden = hidden_by_default(ranking.scores.filter(chosen.tallied), viewer)
        scores = chosen.in_any_band() if case else hidden
        assert (
            "score_entity (entity_id=?"
            in scores.with_bands(ranking).values("band").annotate(Sum("exposure")).explain()
        )


@pytest.mark.parametrize("side", ["gt", "lt"])
def test_a_deep_page_of_a_band_is_sought_by_its_cursor(portfolio, viewer, side):
    if connection.vendor == "postgresql":
        return  # It seeks by the narrowest bounds.
    chosen = RankingFilter(
        Ranking(pk=1, portfolio=portfolio, periods=[], cutoffs=CUTOFFS), viewer, {"band": "low"}
    )
    sql, values = chosen.places().filter(**{f"position__{side}": "cursor"}).query.sql_with_params()
    steps = connection.cursor().execute(f"EXPLAIN {sql}", values).fetchall()
    [seek] = [at for at, step in enumerate(steps) if step[1] == "SeekGT"]
    loaded = [step[2] for step in steps[seek : seek + 8] if step[1] == "Variable"]
    loaded += [step[2] for step in steps[seek - 5 : seek] if step[1] == "Variable"]
    assert "cursor" in [values[number - 1] for number in loaded]

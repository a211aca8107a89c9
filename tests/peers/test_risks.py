from collections import Counter

import pytest

from finaudit.peers import maps
from finaudit.peers.views.portfolio import profiles_of
from finaudit.risk.models import Score
from finaudit.risk.services import set_capacity

pytestmark = pytest.mark.usefixtures("ranked")


def test_a_thinned_map_keeps_the_top_of_the_ranking(load, companies, portfolio, monkeypatch):
    monkeypatch.setattr("finaudit.peers.building.MAP_POINTS", 5)
    monkeypatch.setattr(maps, "RISKIEST", 20)
    points = maps.map_points(load(companies))
    top = dict(Score.objects.listed_in(portfolio).values_list("entity", "band")[:20])
    assert len(top) == 20
    assert len(points) < 90
    assert top.items() <= {(point.entity_id, point.band) for point in points}


def test_each_group_counts_its_members_in_the_high_band(segmentation, portfolio):
    high = set(Score.objects.latest_of(portfolio).filter(band="high").values_list("entity", flat=True))
    expected = Counter(member.number for member in segmentation.members() if member.entity_id in high)
    assert high
    assert +Counter({each.group.number: each.high_risk for each in profiles_of(segmentation)}) == expected


def test_predicted_against_actual_shows_every_entity_that_failed(segmentation, companies, viewer, client_for):
    for colour in ("risk", "industry", "outcome"):
        traces = (
            client_for(viewer).get(segmentation.get_absolute_url(), {"colour": colour}).context["map"]["data"]
        )
        assert sum(len(trace["x"]) for trace in traces) == 90
    failed = sum(len(trace["x"]) for trace in traces if trace["name"].endswith("risk, outcome yes"))
    assert failed == (companies["Failed"] == 1).sum() > 0


def test_new_bands_are_counted_while_small_changes_are_gathered(
    segmentation, load, companies, portfolio, manager, run_jobs, monkeypatch
):
    monkeypatch.setattr("finaudit.portfolios.gathering.ROWS_AN_HOUR", 50)
    assert load(companies[companies.Failed.isna()][:1].assign(Cash=1.0)) == segmentation
    set_capacity(user=manager, run=portfolio.runs.latest("pk"), capacity=30)
    run_jobs()
    high = Score.objects.latest_of(portfolio, "high").count()
    assert sum(each.high_risk for each in profiles_of(segmentation)) == high >= 30

import csv
import io
import json
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from django.urls import reverse

from finaudit.cases.services.opening import open_cases
from finaudit.errors import UserError
from finaudit.peers import evidence, services
from finaudit.peers.comparison import compare
from tests.api.calling import Caller
from tests.portfolios.loading import load_frame


@pytest.fixture
def shop(portfolio, auditor, run_jobs):
    """Shop 0 sells 100 in 2023 and 26 in 2024, when the other retailers sell 10, 20 and 40."""
    sales = [100, 1, 2, 3, 4, 5, 6, 7, 26, 10, 20, 40, 50, 60, 70, 80]
    table = pd.DataFrame(
        {
            "company": [f"S{number}" for number in range(8)] * 2,
            "year": [2023] * 8 + [2024] * 8,
            "sic": (["5311", "5411", "5912", "5651"] + ["7372"] * 4) * 2,
            "takings": np.array(sales, dtype=float),
            "failed": [0, 0, 1, 0, 0, 0, 0, 0] + [None] * 8,
        }
    )
    load_frame(portfolio, auditor, table, outcome="failed", industry="sic")
    portfolio.refresh_from_db()
    services.request_segmentation(user=auditor, portfolio=portfolio, k=1)
    run_jobs()
    return portfolio.entities.get(key="S0")


def test_peers_are_the_other_entities_of_the_same_period(shop):
    (by_group,) = compare(shop).standings
    assert (by_group.value, by_group.peers, by_group.median) == (26, 7, 50)
    assert by_group.percentile == pytest.approx(100 * 2 / 7)
    assert (by_group.low, by_group.high) == pytest.approx(
        np.quantile([10, 20, 40, 50, 60, 70, 80], [0.1, 0.9])
    )

    by_industry = compare(shop, basis="industry")
    assert (by_industry.peers_name, by_industry.standings[0].median) == ("Retail", 20)

    (earlier,) = compare(shop, period_end=by_industry.history[1].period_end).standings
    assert (earlier.value, earlier.median, earlier.percentile) == (100, 4, 100)


def test_neighbours_are_other_entities_once_each_with_their_outcomes(shop, viewer, client_for):
    keys = [each.entity.key for each in compare(shop).neighbours()]
    assert keys[:2] == ["S2", "S3"]
    assert len(set(keys) - {"S0"}) == 6
    other = shop.portfolio.entities.get(key="S1")
    first_year = compare(other, period_end=compare(other).history[1].period_end)
    assert next((each.entity.key, each.outcome) for each in first_year.neighbours()) == ("S2", "yes")
    assert "failed: " in client_for(viewer).get(reverse("peers:entity-summary", args=[shop.pk])).text


@pytest.mark.parametrize(("threshold", "result"), [("29", "Over threshold"), ("30", "Within threshold")])
def test_the_review_holds_the_difference_against_the_threshold(shop, threshold, result, viewer, client_for):
    asked = {"basis": "industry", "threshold": threshold}
    _, content, description = evidence.review_workbook(shop, asked)
    row = list(openpyxl.load_workbook(io.BytesIO(content)).active.values)[1]
    assert row[:7] == ("takings", 20, 26, 6, 0.3, int(threshold) / 100, result)
    assert f"more than {threshold}%" in description

    download = client_for(viewer).get(
        reverse("peers:entity-review", args=[shop.pk]), asked | {"format": "csv"}
    )
    assert list(csv.reader(io.StringIO(download.getvalue().decode())))[1][6] == result


@pytest.mark.parametrize("asked", [{"threshold": "-1"}, {"threshold": "nan"}, {"period": "1999-12-31"}])
def test_a_review_that_cannot_be_made_is_refused(shop, asked):
    with pytest.raises(UserError, match=r"threshold|period"):
        evidence.review_workbook(shop, asked)


def test_a_case_freezes_plain_data(shop):
    frozen = json.loads(json.dumps(evidence.freeze(shop), allow_nan=False))
    assert (frozen["size"], frozen["period"], frozen["rows"][0]["median"]) == (8, "2024", 50)


def test_the_review_on_screen_is_what_gets_attached_to_a_case(shop, auditor, client_for):
    client = client_for(auditor)
    engagement = shop.portfolio.engagements.get()
    (case,) = open_cases(user=auditor, engagement=engagement, entities=[shop]).cases
    attach = reverse("cases:attach-review", args=[shop.pk]) + "?threshold=40"
    assert attach in client.get(reverse("peers:entity", args=[shop.pk]), {"threshold": 40}).text
    client.post(attach, {"case": case.pk})
    assert "1 of 1 figures differ by more than 40%" in case.evidence.get().description


@pytest.fixture
def trader(portfolio, auditor, run_jobs):
    """It has 400 of receivables on revenue of 1,000, and each peer has a fifth of its revenue."""
    revenue = np.array([1000.0, *range(100, 1200, 100)])
    items = {"revenue": 1, "cost_of_sales": 0.6, "total_assets": 2, "total_liabilities": 1}
    items |= {"current_assets": 0.5, "current_liabilities": 0.25, "cash": 0.1, "inventory": 0.1}
    table = pd.DataFrame({name: share * revenue for name, share in items.items()})
    table = table.assign(company=[f"T{n}" for n in range(12)], year=2024, receivables=revenue / 5)
    table.loc[0, ["receivables", "current_assets", "cash"]] = 400, 900, 300
    load_frame(portfolio, auditor, table)
    portfolio.refresh_from_db()
    services.request_segmentation(user=auditor, portfolio=portfolio, k=1)
    run_jobs()
    return portfolio.entities.get(key="T0")


def test_the_review_gives_the_amounts_that_the_peers_ratios_imply(trader, viewer, client_for):
    rows = list(openpyxl.load_workbook(io.BytesIO(evidence.review_workbook(trader, {})[1])).active.values)
    amounts = {row[-4]: row[-3:] for row in rows[1:] if row[-4]}
    assert amounts["Receivables"] == (200, 400, 200)
    assert amounts["Current assets"] == (500, 900, 400)
    assert amounts["Gross profit"] == (400, 400, 0)
    assert "total_assets" not in [row[0] for row in rows]
    page = client_for(viewer).get(reverse("peers:entity", args=[trader.pk])).text
    assert "Receivable days of 73, on own revenue" in page


def test_the_most_unusual_figures_are_of_different_families(trader):
    assert [each.figure.label for each in compare(trader).most_unusual(2)] == [
        "Current ratio",
        "Receivable days",
    ]


def test_a_small_group_gives_way_to_the_industry_unless_it_is_asked_for(portfolio, auditor, run_jobs):
    sizes, industries = [*range(100, 104), *range(26)], ["Retail"] * 18 + ["Mining"] * 12
    table = pd.DataFrame({"company": [f"C{n}" for n in range(30)], "size": sizes, "trade": industries})
    load_frame(portfolio, auditor, table, period=None, industry="trade")
    portfolio.refresh_from_db()
    services.request_segmentation(user=auditor, portfolio=portfolio, k=2)
    run_jobs()
    large, small = (portfolio.entities.get(key=key) for key in ("C0", "C4"))
    found = compare(large)
    assert (found.peers_in_words, found.widened) == ("the 17 others in the industry “Retail”", True)
    assert found.standings[0].median == 8
    assert evidence.freeze(large)["compared_with"] in evidence.review_workbook(large, {})[2]
    assert Caller(auditor).get(f"entities/{large.pk}/peers/")["peer_count"] == 17
    assert (compare(large, basis="group").peer_count, compare(small).peer_count) == (3, 25)


def test_none_of_an_entitys_observations_in_a_period_is_its_peer(portfolio, auditor, run_jobs):
    table = pd.DataFrame(
        {
            "company": list("ABCDE") * 2,
            "day": ["2024-03-04"] * 5 + ["2024-03-05"] * 5,
            "takings": [900.0, 1, 2, 3, 4, 800, 10, 20, 30, 40],
        }
    )
    load_frame(portfolio, auditor, table, period="day")
    portfolio.refresh_from_db()
    services.request_segmentation(user=auditor, portfolio=portfolio, k=1)
    run_jobs()
    for day, value in ((4, 900), (5, 800)):
        (found,) = compare(portfolio.entities.get(key="A"), period_end=date(2024, 3, day)).standings
        assert (found.value, found.peers, found.median, found.percentile) == (value, 4, 25, 100)

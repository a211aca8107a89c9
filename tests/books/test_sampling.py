import numpy as np
import pandas as pd
import pytest

from finaudit.books.sampling.plans import Plan, SamplingMethod, poisson_factor
from finaudit.books.sampling.projection import Examined, SampleDesign, project
from finaudit.books.sampling.selection import Population, select
from scoring.errors import DataError

PROJECTED = [
    SamplingMethod.MONETARY_UNIT,
    SamplingMethod.RANDOM,
    SamplingMethod.SYSTEMATIC,
    SamplingMethod.BY_BAND,
]


def population(count=1000):
    values = np.random.default_rng(1).lognormal(9, 1.5, count).astype("int64") + 1
    strata = np.repeat(["high", "medium", "low"], [count // 20, 3 * count // 20, 16 * count // 20])
    return Population(pd.Series(np.arange(count)), values, strata, np.arange(count, 0, -1))


@pytest.mark.parametrize(
    ("tolerable", "expected", "size"), [(5, 0, 59), (5, 1, 93), (5, 2, 181), (10, 0, 29), (2, 0, 149)]
)
def test_sizes_equal_the_published_table(tolerable, expected, size):
    assert Plan(SamplingMethod.RANDOM, 0, 0.95, tolerable / 100, expected / 100).size == size


def test_poisson_factors_equal_the_published_ones():
    assert [round(poisson_factor(errors, 0.95), 2) for errors in range(4)] == [3.00, 4.74, 6.30, 7.75]


def test_stringer_bound_by_hand():
    items = [Examined(400, 200, 2.5), Examined(100, 0, 10), Examined(5000, 4700, 1), Examined(50, 60, 20)]
    result = project(
        Plan(SamplingMethod.MONETARY_UNIT, 0), SampleDesign(60, 500, 60_000, 1000, [(440, 40_000)]), items
    )
    assert result.projected == 500 + 1000 + 300 - 200
    assert result.upper == pytest.approx(300 + 1000 * (2.996 + 1.748 * 1 + 1.552 * 0.5), abs=1)
    assert not result.within_tolerable


@pytest.mark.parametrize("method", PROJECTED)
def test_a_clean_sample_of_the_planned_size_is_within_tolerable(method):
    plan, items = Plan(method, 3), population()
    selection = select(items, plan)
    examined = [Examined(v, v, w) for v, w in zip(items.values[selection.at], selection.weights, strict=True)]
    assert project(plan, selection.design, examined).within_tolerable


@pytest.mark.parametrize("method", PROJECTED)
def test_the_seed_decides_the_items(method):
    first, again, other = (select(population(), Plan(method, seed)).at.tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("method", PROJECTED)
@pytest.mark.parametrize(
    "errors", ["rare", "common and partial", "in the largest", "every tenth", "in one band"]
)
def test_the_upper_limit_covers_the_truth(method, errors):
    items, chance = population(), np.random.default_rng(2)
    taint = {
        "rare": chance.random(1000) < 0.02,
        "common and partial": (chance.random(1000) < 0.2) * chance.random(1000),
        "in the largest": items.values > np.quantile(items.values, 0.96),
        "every tenth": np.arange(1000) % 10 == 0,
        "in one band": (items.strata == "medium") * (chance.random(1000) < 0.3),
    }[errors]
    audited = items.values - (items.values * taint).astype("int64")
    truth, results = (items.values - audited).sum(), []
    for seed in range(200):
        plan = Plan(method, seed)
        drawn = select(items, plan)
        seen = map(Examined, items.values[drawn.at].tolist(), audited[drawn.at].tolist(), drawn.weights)
        results.append(project(plan, drawn.design, list(seen)))
    assert np.mean([result.upper >= truth for result in results]) >= 0.95
    assert np.mean([result.projected for result in results]) == pytest.approx(truth, rel=0.3)


def test_an_equal_chance_sample_in_money_by_hand():
    items = [Examined(400, 200, 100), *[Examined(100, 100, 100)] * 58]
    result = project(
        Plan(SamplingMethod.RANDOM, 0), SampleDesign(59, 5_900, 1_240_000, 0, [(5_841, 1_233_800)]), items
    )
    assert (result.projected, result.by_ratio) == (200 * 100, 200 / 6_200 * 1_240_000)
    # The published upper rates for 59 items are 4.95% with no error and 7.79% with one.
    assert result.upper_if_even == pytest.approx(1_240_000 * (0.0495 + 0.5 * (0.0779 - 0.0495)), rel=0.001)


@pytest.mark.parametrize("rate", [0.02, 0.2])
def test_the_even_limit_covers_errors_that_are_unrelated_to_size(rate):
    items, covered = population(), []
    for seed in range(200):
        plan = Plan(SamplingMethod.RANDOM, seed)
        audited = items.values * (np.random.default_rng(seed).random(1000) > rate)
        drawn = select(items, plan)
        seen = map(Examined, items.values[drawn.at].tolist(), audited[drawn.at].tolist(), drawn.weights)
        covered.append(
            project(plan, drawn.design, list(seen)).upper_if_even >= (items.values - audited).sum()
        )
    assert np.mean(covered) >= 0.95


def test_when_every_item_is_seen_the_limit_is_what_was_found():
    plan, items = Plan(SamplingMethod.RANDOM, 0), population(20)
    drawn = select(items, plan)
    result = project(
        plan, drawn.design, [Examined(v, v - (n == 0) * 7, 1) for n, v in enumerate(items.values)]
    )
    assert (len(drawn.at), result.projected, result.upper, result.upper_rate) == (20, 7, 7, 0.05)


def test_the_top_by_risk_is_never_projected():
    plan = Plan(SamplingMethod.TOP, 0, top=3)
    drawn = select(population(), plan)
    assert drawn.at.tolist() == [999, 998, 997]
    with pytest.raises(DataError, match="targeted selection"):
        project(plan, drawn.design, [])

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from clustering.choice import centres
from clustering.identity import Earlier
from clustering.islands import count_islands
from clustering.segmentation import segment
from clustering.settings import NOISE, ClusterMethod, Settings, Structure
from clustering.sharpening import Sharpening
from finaudit.demo.companies import generate_companies
from scoring.errors import DataError
from tests.clustering.planted import dataset_of, planted

SHAPES = [
    {"rows": 300, "width": 3, "uneven": True, "outliers": "cell"},
    {"rows": 600, "width": 6, "stretched": True, "outliers": "corner"},
    {"rows": 900, "width": 20, "outliers": "row"},
]


def random(*shape):
    return np.random.default_rng(0).normal(size=shape)


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape["outliers"])
@pytest.mark.parametrize("k", [3, 5, 8])
def test_planted_groups_are_found_despite_scales_and_outliers(k, shape):
    dataset, truth, _ = planted(k, seed=k, **shape)
    found = segment(dataset)
    assert found.k == k
    assert adjusted_rand_score(truth, found.numbers) >= 0.95
    assert found.structure == Structure.DISTINCT
    assert found.stability > 0.95


def test_a_small_group_beyond_all_others_is_not_taken_for_outliers():
    truth = np.repeat(np.arange(4), (90, 80, 70, 11))
    found = segment(dataset_of(np.array([(0, 0), (12, 0), (0, 12), (-40, 5)])[truth] + random(len(truth), 2)))
    assert adjusted_rand_score(truth, found.numbers) == 1


@pytest.mark.parametrize(("distance", "islands"), [(12, 2), (2, 1)])
def test_a_handful_of_rows_stands_apart_only_when_far_away(distance, islands):
    labels = np.repeat([0, 1], (50, 4))
    assert count_islands(random(54, 2) + distance * labels[:, None], labels) == islands


@pytest.mark.parametrize("method", [ClusterMethod.HIERARCHICAL, ClusterMethod.DBSCAN, ClusterMethod.SOM])
def test_other_methods_fit_a_sample_and_assign_the_rest(method):
    dataset, truth, _ = planted(3, rows=3500)
    found = segment(dataset, Settings(method))
    assert adjusted_rand_score(truth, found.numbers) >= 0.9
    assert bool(found.tree) == (method == ClusterMethod.HIERARCHICAL)


def test_dbscan_calls_wild_rows_noise():
    dataset, _, wild = planted(3, rows=600, outliers="corner")
    found = segment(dataset, Settings(ClusterMethod.DBSCAN))
    assert (found.numbers[wild] == NOISE).all()
    assert found.groups[-1].name == "In no group (noise)"


def test_gaps_and_an_unrelated_category_make_no_groups_of_their_own():
    dataset, truth, _ = planted(5, rows=600, width=8)
    columns = dataset.columns.mask(random(600, 8) > 1.3)
    columns["office"] = pd.Categorical(np.resize(["North", "South", None], 600))
    found = segment(replace(dataset, columns=columns))
    assert found.k == 5
    assert adjusted_rand_score(truth, found.numbers) >= 0.95


def test_a_table_of_categories_is_grouped_and_named_by_them():
    kinds = pd.Categorical(np.resize(["car", "home", "boat"], 120))
    assert set(segment(dataset_of({"kind": kinds})).names) == {"Kind: car", "Kind: home", "Kind: boat"}


@pytest.mark.parametrize(
    "values", [random(400, 4), np.exp(random(400, 3)), np.random.default_rng(0).uniform(size=(400, 2))]
)
def test_data_without_groups_says_so_even_when_it_is_divided(values):
    assert segment(dataset_of(values)).structure == Structure.NONE
    assert segment(dataset_of(values), Settings(k=4)).structure == Structure.CONTINUOUS


def test_one_group_that_was_asked_for_says_nothing_against_the_data():
    found = segment(planted(3, rows=60)[0], settings := Settings(k=1))
    verdict = settings.verdict(found.structure, found.suggested_k)
    assert verdict == "One group was asked for. The figures suggest 3."


@pytest.mark.parametrize("k", [1, 3])
def test_a_wide_table_has_the_groups_that_were_planted_and_no_more(k):
    truth = np.resize(np.arange(k), 60)
    found = segment(dataset_of(np.random.default_rng(1).normal(size=(k, 150))[truth] + random(60, 150)))
    assert (found.k, adjusted_rand_score(truth, found.numbers)) == (k, 1)


@pytest.mark.parametrize("periods", [1, 6])
def test_one_giant_is_no_group_of_its_own(periods):
    values = np.repeat(np.exp(random(15, 4) / 2), periods, axis=0) * (1 + random(15 * periods, 4) / 50)
    values[:periods] *= 1e5
    dataset = replace(
        dataset_of(values),
        keys=pd.Series(np.repeat(np.arange(15), periods).astype(str)),
        period_end=pd.Series(np.tile(pd.date_range("2018", periods=periods, freq="YE"), 15)),
    )
    for k in (None, 2, 3):
        found = segment(dataset, Settings(k=k))
        assert found.numbers[0] in found.numbers[periods:]


def test_neither_the_outcome_nor_the_order_of_rows_matters():
    dataset = generate_companies(companies=120, years=3).dataset()
    backwards = replace(dataset, outcome=None).take(np.arange(len(dataset))[::-1])
    assert list(segment(dataset).names) == list(segment(backwards).names)[::-1]


@pytest.mark.parametrize("method", list(ClusterMethod))
def test_a_refresh_with_new_rows_keeps_entities_in_their_named_groups(method):
    dataset = generate_companies(companies=250, years=3).dataset()
    old = np.random.default_rng(0).random(len(dataset)) > 0.05
    before = segment(dataset.take(old), Settings(method))
    groups = np.full(len(dataset), -1)
    groups[old] = before.numbers
    renamed = {group.number: f"Ours {group.number}" for group in before.groups}
    after = segment(dataset, Settings(method), earlier=Earlier(groups, renamed))
    assert (after.names[old].to_numpy() == pd.Series(before.numbers).map(renamed).to_numpy()).mean() >= 0.95


def test_a_new_period_moves_an_entity_only_when_it_is_clearly_nearer_another_group():
    figure = np.r_[np.linspace(-1, 1, 50), np.linspace(9, 11, 50), 5.1, 8.0]
    dataset = replace(
        dataset_of({"figure": figure}),
        keys=pd.Series([*map(str, range(100)), "0", "1"]),
        period_end=pd.Series(pd.to_datetime(["2023-12-31"] * 100 + ["2024-12-31"] * 2)),
    )
    after = segment(dataset, Settings(k=2), earlier=Earlier(np.repeat([1, 2, -1], [50, 50, 2])))
    assert list(after.numbers[-2:]) == [1, 2]


def test_a_refresh_still_finds_a_group_that_is_really_new():
    dataset, truth, _ = planted(4, rows=500)
    groups = np.where(truth == 3, -1, truth + 1)
    after = segment(dataset, earlier=Earlier(groups, {1: "A", 2: "B", 3: "C"}, last_number=7))
    assert [(group.number, group.name) for group in after.groups][:3] == [(1, "A"), (2, "B"), (3, "C")]
    assert np.median(after.numbers[truth == 3]) == 8


def test_inertia_is_within_two_per_cent_of_ten_start_kmeans():
    found = segment(generate_companies(companies=2500, years=5).dataset())
    points = found.space.points
    ours = ((points - centres(points, found.numbers)[found.numbers - 1]) ** 2).sum()
    assert ours <= 1.02 * KMeans(found.k, n_init=10, random_state=0).fit(points).inertia_


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        (random(9, 2), Settings(), "at least 10 rows, and there are only 9"),
        (random(12, 2), Settings(k=13), "13 groups cannot be formed from 12 rows"),
        (random(12, 2), Settings(k=0), "from 1 to 100"),
        (random(12, 2), Settings(columns=("y",)), "no column or ratio called “y”"),
        (random(12, 2), Settings(ClusterMethod.DBSCAN, k=2), "DBSCAN finds the number of groups by itself"),
        ({"a": [1.0] * 12, "b": np.nan}, Settings(), "a has the same value in every row; b is empty"),
        ({"a": [1.0, 2.0, 3.0] * 4}, Settings(k=4), "only 3 rows differ"),
    ],
)
def test_bad_input_gets_its_cause(columns, settings, message):
    with pytest.raises(DataError, match=message):
        segment(dataset_of(columns), settings)


def test_useless_columns_are_named_and_left_out():
    found = segment(dataset_of({"a": random(30), "same": 1.0, "empty": np.nan}))
    assert found.space.left_out == {"same": "has the same value in every row", "empty": "is empty"}


def test_columns_of_noise_do_not_blur_planted_groups():
    dataset, truth, _ = planted(8, rows=600, width=4, uneven=True)
    found = segment(dataset_of(np.c_[dataset.columns, random(600, 12)]))
    assert found.k == 8
    assert adjusted_rand_score(truth, found.numbers) >= 0.95


def test_groups_whose_spread_grows_with_their_level_are_found():
    rng = np.random.default_rng(25)
    truth = rng.choice(5, 600, p=[0.35, 0.25, 0.2, 0.12, 0.08])
    found = segment(dataset_of(np.exp(rng.uniform(0, 5, (5, 5))[truth] + 0.25 * random(600, 5))))
    assert found.k == 5
    assert adjusted_rand_score(truth, found.numbers) >= 0.95


@pytest.mark.parametrize(("old", "faint"), [(0.95, ()), (0.5, ("x4",))])
def test_a_refresh_changes_the_scales_only_when_many_rows_are_new(old, faint):
    dataset, truth, _ = planted(3, rows=200, width=4)
    earlier = Earlier(np.where(np.arange(200) < 200 * old, truth + 1, -1), {}, sharpening=Sharpening())
    found = segment(dataset_of(np.c_[dataset.columns, random(200)]), earlier=earlier)
    assert found.space.sharpening.faint == faint

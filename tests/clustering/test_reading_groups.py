from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from clustering.cohorts import build_cohorts, calendar_periods
from clustering.figure import Figure
from clustering.maps import draw_map
from clustering.misfits import check_industries, find_misfits
from clustering.nearest import nearest_entities
from clustering.segmentation import segment
from clustering.settings import ClusterMethod, MapProjection, Settings
from clustering.spread import LEVELS
from clustering.table import build_table
from clustering.traits import traits_of
from scoring.errors import DataError
from tests.clustering.planted import dataset_of, planted


@pytest.fixture(scope="module")
def three():
    dataset, truth, wild = planted(3, rows=200, outliers="cell")
    return dataset, truth, wild, segment(dataset)


def test_groups_of_companies_are_named_in_an_accountants_words():
    kinds = np.resize([0, 1], 100)
    noise = np.random.default_rng(0).uniform(0.9, 1.1, (100, 7))
    items = [
        "total_assets",
        "total_liabilities",
        "revenue",
        "ebit",
        "current_assets",
        "current_liabilities",
        "cash",
    ]
    amounts = np.array([[100, 85, 100, 2, 40, 20, 5], [100, 20, 100, 25, 40, 20, 5]])[kinds] * noise
    found = segment(
        dataset_of(dict(zip(items, amounts.T, strict=True)), items={item: item for item in items})
    )
    assert set(found.names[0].lower().split(", ")) == {"highly leveraged", "thin margins"}
    assert set(found.names[1].lower().split(", ")) == {"lightly leveraged", "wide margins"}


def test_misfits_are_the_wild_rows_with_the_figure_that_was_changed(three):
    dataset, _, wild, found = three
    misfits = find_misfits(found)
    assert sorted(misfit.row for misfit in misfits) == list(np.flatnonzero(wild))
    for misfit in misfits:
        relative = dataset.columns.iloc[misfit.row].abs() / dataset.columns.abs().median()
        assert [cause.figure for cause in misfit.causes] == [relative.idxmax()]


def test_a_wrong_sic_code_is_found_and_accuracy_is_held_out(three):
    dataset, truth, wild, _ = three
    row = np.flatnonzero((truth == 0) & ~wild)[0]
    codes = np.array(["5311", "7372", "1311"])[truth]
    codes[row] = "7372"
    found = segment(
        replace(dataset, columns=dataset.columns.assign(sic=pd.Categorical(codes)), industry="sic")
    )
    check = check_industries(found)
    assert (row, "Business services and software", "Retail") in [
        (each.row, each.declared, each.resembles) for each in check.lookalikes
    ]
    held_out = cross_val_score(KNeighborsClassifier(10), found.space.points, codes, cv=LeaveOneOut())
    assert check.accuracy == pytest.approx(held_out.mean())


def test_the_pca_map_agrees_with_scikit_learn(three):
    space = three[3].space
    drawn, reference = draw_map(space), PCA(2).fit(space.points)
    assert drawn.explained == pytest.approx(reference.explained_variance_ratio_, abs=1e-4)
    assert np.abs(drawn.loadings) == pytest.approx(np.abs(reference.components_.T), abs=1e-3)


def test_the_tsne_map_keeps_neighbours_together(three):
    space = three[3].space
    assert trustworthiness(space.points, draw_map(space, MapProjection.TSNE).xy) > 0.95


def test_neighbours_in_a_large_table_are_nearly_always_the_true_ones():
    points = np.random.default_rng(0).normal(size=(16_000, 6))
    entities = np.arange(16_000) // 2
    found = nearest_entities(points, entities, 3)
    true = [
        np.where(entities == entities[row], np.inf, ((points - points[row]) ** 2).sum(axis=1)).argmin()
        for row in range(200)
    ]
    assert (found[:200, 0] == true).mean() >= 0.95
    assert (entities[found] != entities[:, None]).all()


@pytest.mark.parametrize("count", [4, 5, 101, 102, 103, 1000])
@pytest.mark.parametrize("decimals", [0, 6])
def test_the_peers_levels_are_exactly_those_of_the_others(count, decimals):
    values = np.random.default_rng(count).lognormal(size=count).round(decimals)
    (cohort,) = build_cohorts(values[:, None], np.full(count, ""), np.full(count, "all"), np.arange(count))
    (spread,) = cohort.spreads
    assert spread.levels(None) == pytest.approx(np.quantile(values, LEVELS), rel=0.05 * (count > 101) + 1e-9)
    for row, own in enumerate(values[:110]):
        others = np.delete(values, row)
        assert spread.levels(own) == pytest.approx(np.quantile(others, LEVELS))
        below = 50 * ((others < own).mean() + (others <= own).mean())
        assert spread.percentile(own, own) == pytest.approx(below, abs=1.5 * (count > 101) + 1e-9)


def test_a_trait_follows_the_medians_where_the_means_point_the_other_way():
    values = np.array([1, 1, 1, 90, 90, *[5, 6, 7] * 3, np.nan])
    groups = {1: np.arange(5), 2: np.arange(5, 14), 3: np.array([14])}
    low, same, blank = traits_of(Figure("x", "x"), values, groups)
    assert (low.median, low.overall) == (1, 6)
    assert low.shift == pytest.approx(norm.ppf(1.5 / 14) - norm.ppf(7.5 / 14))
    assert (same.shift, blank.median, blank.shift) == (0, None, 0)


def test_a_group_of_several_rare_grades_is_named_by_them():
    grades = pd.Categorical(np.repeat(list("ABEFG"), [50, 50, 6, 4, 2]))
    found = segment(dataset_of({"grade": grades}), Settings(k=3))
    assert set(found.names) == {"Grade: A", "Grade: B", "Grade: E, F or G"}
    (mix,) = found.groups[-1].mixes
    assert astuple(mix.levels[2]) == ("E", 6 / 12, 6 / 112)


def test_different_year_ends_share_a_period_but_quarters_and_years_do_not():
    ends = pd.Series(pd.to_datetime(["2024-03-31", "2024-12-31", "2024-12-31", "2024-02-14"]))
    dataset = dataset_of({"a": range(4)}, period_end=ends, period_months=pd.Series([12, 12, 3, 0]))
    assert list(calendar_periods(dataset)) == ["2024", "2024", "2024 Q4", "2024-02"]


cells = st.sampled_from([0.0, 0.0, 1.0, 2.0, -3.5, 1e15, 1e-9, np.nan]) | st.floats(-100, 100, width=16)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(cells, cells), min_size=10, max_size=25),
    st.sampled_from(ClusterMethod),
    st.sampled_from([None, 2]),
)
def test_any_small_table_is_grouped_or_clearly_refused(rows, method, k):
    try:
        found = segment(dataset_of(rows), Settings(method, None if method == ClusterMethod.DBSCAN else k))
    except DataError:
        return
    assert found.names.notna().all()
    assert np.isfinite(draw_map(found.space).xy).all()
    assert all(np.isfinite(each.gap) for each in found.candidates)
    assert all(np.isfinite(misfit.distance) for misfit in find_misfits(found))


def test_a_umap_map_without_the_extra_says_what_to_install(three, monkeypatch):
    monkeypatch.setattr("clustering.maps.find_spec", lambda name: None)
    with pytest.raises(DataError, match=r"Install finaudit\[umap\]"):
        draw_map(three[3].space, MapProjection.UMAP)


def test_a_column_of_percentages_is_shown_as_such():
    rates = np.linspace(0.01, 0.3, 30)
    figures = build_table(dataset_of({"Rate": rates, "Share": rates}, percentages=("Rate",))).figures
    assert [figure.show(0.203) for figure in figures] == ["20.3%", "0.203"]
    assert [figures[0].show(each) for each in (0.0749, -1e-9)] == ["7.49%", "0%"]

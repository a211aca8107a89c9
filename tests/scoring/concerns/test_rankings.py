from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from finaudit.demo.companies import generate_companies
from scoring.concerns.fit import fit_concern, fit_likeness
from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.results.explanations import top_reasons
from scoring.storage import archive
from tests.scoring.statements.tables import statements, three_years

COMPANIES = generate_companies()
DATASET, YEARS = COMPANIES.dataset(outcomes=False), COMPANIES.table["Year"].to_numpy()
FAILED = COMPANIES.truth["failed"].to_numpy()
WAYS = ["distress", "misstatement", "unusual", "likeness"]


def fit(way, rows=slice(None), dataset=DATASET):
    if way == "likeness":
        return fit_likeness(dataset.take(rows), (FAILED & (YEARS < 2023))[rows]).ranker
    return fit_concern(dataset.take(rows), way).ranker


def scores(ranker, dataset=DATASET):
    return ranker.assess(dataset, {}).scores


def reasons(ranker, dataset, row):
    return [found.sentence for found in top_reasons(ranker.assess(dataset, {}).attribute(np.array([row])))[0]]


def plain(**columns):
    frame = pd.DataFrame(columns)
    return Dataset(pd.Series(frame.index.astype(str)), frame)


@pytest.mark.parametrize("way", WAYS)
def test_scores_are_percentiles_whose_reasons_add_up(way):
    assessment = fit(way).assess(DATASET, {})
    parts = assessment.attribute(np.arange(len(DATASET)))
    assert_allclose(parts.base + parts.amounts.sum(axis=1), assessment.scores, atol=1e-6)
    assert_allclose(np.quantile(assessment.scores[YEARS == 2025], [0.5, 0.95]), [0.5, 0.95], atol=0.01)
    for found in top_reasons(parts)[:50]:
        assert all(reason.columns and {*reason.columns} <= {*DATASET.columns} for reason in found)


@pytest.mark.parametrize("staggered", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_removing_later_rows_changes_no_earlier_score(way, staggered):
    shift = pd.to_timedelta(pd.factorize(DATASET.keys)[0] % 300 * staggered, "D")
    dataset = replace(DATASET, period_end=DATASET.period_end - shift)
    earlier = (dataset.period_end < "2024-08-01").to_numpy()
    assert_allclose(
        scores(fit(way, earlier, dataset), dataset.take(earlier)),
        scores(fit(way, dataset=dataset), dataset)[earlier],
    )


@pytest.mark.parametrize("way", WAYS)
def test_a_stored_ranker_scores_one_entity_with_new_rows_as_among_all(way):
    ranker = fit(way, YEARS < 2025)
    stored, own = archive.load(archive.dump(ranker)), (DATASET.keys == DATASET.keys[YEARS == 2025].iloc[0])
    assert_allclose(scores(stored, DATASET.take(own.to_numpy())), scores(ranker)[own])


@pytest.mark.parametrize("way", WAYS)
def test_columns_that_went_missing_count_as_blank(way):
    found = scores(fit(way), replace(DATASET, columns=DATASET.columns[["Revenue"]]))
    assert np.isnan(found).all() == (way in ("distress", "misstatement"))
    assert not ((found <= 0) | (found >= 1)).any()


def test_misstatement_puts_most_planted_manipulation_in_its_top_tenth():
    found = scores(fit("misstatement"))
    assert (found >= np.quantile(found, 0.9))[COMPANIES.truth["manipulation"] != ""].mean() > 0.6


@pytest.mark.parametrize("way", ["distress", "likeness"])
def test_later_failures_rank_high(way):
    assert roc_auc_score(FAILED[YEARS >= 2023], scores(fit(way))[YEARS >= 2023]) > 0.75


def test_a_case_is_not_compared_with_itself():
    rng = np.random.default_rng(0)
    noise = plain(
        **{f"x{n}": rng.normal(size=400) for n in range(150)}, code=pd.Categorical(map(str, range(400)))
    )
    cases = np.arange(400) < 30
    assert roc_auc_score(cases, scores(fit_likeness(noise, cases).ranker, noise)) < 0.65


def test_unusual_finds_wild_values_odd_combinations_and_rare_categories():
    rng = np.random.default_rng(1)
    pay, hours = rng.normal(50, 10, (2, 1000))
    tax, office = 0.3 * pay + rng.normal(0, 0.5, 1000), ["Leeds", "York"] * 500
    hours[0], pay[1], tax[1], office[2] = 900, 40, 19, "Atlantis"
    dataset = plain(pay=pay, tax=tax, hours=hours, empty=np.nan, same=1.0, office=pd.Categorical(office))
    ranker = fit_concern(dataset).ranker
    assert scores(ranker, dataset)[:3].min() > 0.98
    assert reasons(ranker, dataset, 0)[0].startswith("hours are 900 (portfolio: ")
    assert "given the other figures" in reasons(ranker, dataset, 1)[0]
    assert reasons(ranker, dataset, 2)[0] == "office is Atlantis (as for 0.1% of the portfolio)"


def test_one_client_gets_published_scores_and_trends():
    failing = three_years(
        ebit=[110, 20, -150],
        net_income=[60, 0, -200],
        market_value=[800, 400, 90],
        revenue=[1400, 1300, 1000],
    )
    fitted = fit_concern(failing)
    assert (fitted.name, fitted.meaning) == (
        "Financial distress: fixed limits",
        "warning level",
    )
    first, _, last = fitted.cutoffs.bands(scores(fitted.ranker, failing))
    assert (first, last) == ("low", "high")
    assert "Altman Z is 1.05: distress zone" in reasons(fitted.ranker, failing, 2)


def test_the_default_is_distress_only_for_statements():
    assert fit_concern(DATASET).name == "Financial distress"
    sales = replace(plain(Sales=np.arange(30.0)), items={"revenue": "Sales"})
    assert fit_concern(sales).name == "Unusual figures"


@pytest.mark.parametrize("values", [[1.0], [2.0] * 30])
def test_rows_that_cannot_be_told_apart_share_the_middle(values):
    dataset = plain(amount=values)
    assert_allclose(scores(fit_concern(dataset).ranker, dataset), 0.5)


@pytest.mark.parametrize(
    ("concern", "message"),
    [("fraud", "Choose one of: distress"), ("misstatement", "needs statement line items")],
)
def test_a_concern_that_cannot_be_served_is_refused(concern, message):
    with pytest.raises(DataError, match=message):
        fit_concern(plain(amount=[1.0, 2.0]), concern)


def test_distress_finds_real_bankruptcies_without_outcomes(shared_data):
    table = pd.read_csv(shared_data / "tasks" / "us_bankruptcy.csv").query("year >= 2015")
    table = table.drop(columns="bankrupt").merge(
        pd.read_csv(shared_data / "tasks" / "us_bankruptcy.answers.csv")
    )
    figures = table.drop(columns=["company", "year", "bankrupt"])
    dataset = statements(table["year"].astype(str) + "-12-31", keys=table["company"], **figures)
    assert roc_auc_score(table["bankrupt"], scores(fit_concern(dataset).ranker, dataset)) > 0.86

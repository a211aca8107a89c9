from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from scoring.details.boundary import boundary
from scoring.details.performance import curves, published
from scoring.errors import DataError
from scoring.ranking import rank
from scoring.settings import Settings
from tests.scoring.loans import borrowers, with_columns

BOOK = replace(borrowers(300), industry="Sector")


@pytest.fixture(scope="module")
def run():
    return rank(BOOK, Settings("logistic", validation="kfold"))


@pytest.fixture(scope="module")
def tested(run):
    found = run.report.validation
    rows = BOOK.columns.assign(year=BOOK.period_end.dt.year).iloc[found.rows]
    return rows.assign(score=found.scores, outcome=found.outcomes)


def test_plain_logistic_regression_equals_statsmodels():
    dataset = borrowers(6000, years=1, level=-6.5)
    report = rank(dataset, Settings("logistic", penalty="none", winsorise=0, coding="one_hot")).report
    table = pd.get_dummies(dataset.columns, prefix_sep=" is ", dtype=float).astype(np.float32).astype(float)
    table = table.drop(columns=f"Sector is {dataset.columns['Sector'].mode()[0]}")
    expected, found = (
        sm.Logit(dataset.outcome, sm.add_constant(table)).fit(disp=0),
        report.details.coefficients,
    )
    assert (found.intercept, found.aic) == pytest.approx((expected.params["const"], expected.aic))
    assert {term.label for term in found.terms} == set(table)
    for term in found.terms:
        name, value = term.label, expected.params[term.label]
        theirs = (
            value,
            np.exp(value),
            expected.bse[name],
            expected.pvalues[name],
            *expected.conf_int().loc[name],
        )
        ours = term.value, term.odds_ratio, term.error, term.p_value, term.low, term.high
        assert ours == pytest.approx(theirs, rel=1e-5)
        assert term.standardised == pytest.approx(value * table[name].std(ddof=0), rel=1e-5)


def test_every_point_of_the_curves_equals_scikit_learn(run, tested):
    found = run.report.details.curves
    assert (found.flagged[0], found.flagged[-1]) == (0, len(tested))
    for point in range(1, len(found.cutoffs), 40):
        ours, pair = found.at(point), (tested.outcome, tested.score >= found.cutoffs[point])
        counts = [ours.cleared, ours.false_alarms, ours.missed, ours.found]
        assert counts == metrics.confusion_matrix(*pair).ravel().tolist()
        scorers = metrics.precision_score, metrics.recall_score, metrics.f1_score, metrics.accuracy_score
        expected = *(scorer(*pair) for scorer in scorers), metrics.recall_score(*pair, pos_label=0)
        assert (ours.precision, ours.recall, ours.f1, ours.accuracy, ours.specificity) == pytest.approx(
            expected
        )


def test_a_cut_off_is_suggested_from_capacity_or_from_costs():
    found = curves(np.array([0.9, 0.7, 0.5, 0.3, 0.1]), np.array([1.0, 0, 0, 1, 0]))
    assert found.cutoffs[found.for_capacity(0.5)] == 0.7
    assert [found.cutoffs[found.for_costs(miss, 1)] for miss in (1, 3)] == [0.9, 0.3]


def test_results_by_period_and_industry_equal_scikit_learn(run, tested):
    details = run.report.details
    parts = [(one, tested[tested.year == int(one.name[:4])]) for one in details.by_period]
    parts += [(one, tested[tested.Sector == one.name]) for one in details.by_industry]
    assert len(parts) == 6
    for one, rows in parts:
        scorers = metrics.roc_auc_score, metrics.average_precision_score, metrics.brier_score_loss
        expected = [scorer(rows.outcome, rows.score) for scorer in scorers]
        assert [one.auc, one.average_precision, one.brier] == pytest.approx(expected)
        assert one.found == rows.nlargest(round(len(rows) / 10), "score").outcome.sum()


def test_calibration_bins_hold_every_row_and_have_wilsons_intervals(run, tested):
    bins = run.report.details.calibration
    assert sum(one.rows for one in bins) == len(tested)
    cases = tested.nlargest(bins[-1].rows, "score").outcome.sum()
    assert (bins[-1].low, bins[-1].high) == pytest.approx(
        proportion_confint(cases, bins[-1].rows, method="wilson")
    )


def test_a_published_score_is_judged_in_its_risky_direction_on_the_rows_that_have_it():
    dataset = borrowers(5, years=1)
    amounts = {"total_assets": 100.0, "total_liabilities": 50.0, "equity": 50.0, "retained_earnings": 10.0}
    amounts |= {"current_assets": 30.0, "current_liabilities": 20.0, "ebit": [-30, 5, 10, 20, np.nan]}
    dataset = replace(with_columns(dataset, **amounts), items={name: name for name in amounts})
    scores, outcomes = np.array([0.2, 0.9, 0.1, 0.1, 0.5]), np.array([1.0, 0, 0, 0, 1])
    (altman,) = published(dataset, np.arange(5), scores, outcomes)
    assert (altman.rows, altman.auc, altman.found, altman.model_found) == (4, 1, [1, 1, 1], [0, 0, 0])


def test_effects_follow_the_true_risk(run):
    effects = {effect.label: effect for effect in run.report.details.effects}
    assert (np.diff(effects["Debt"].effects) > 0).all()
    assert (np.diff(effects["Cash"].effects) < 0).all()
    assert effects["Sector"].labels[-1] == "Mining"


@pytest.mark.parametrize("choices", [{}, {"scaling": "ranks", "coding": "one_hot"}])
def test_a_drawn_tree_asks_about_the_users_values(choices):
    dataset = borrowers(900, years=1)
    mining, indebted = dataset.columns["Sector"] == "Mining", dataset.columns["Debt"] > 900
    debt = np.where(indebted, 2000.0, 300)
    dataset = replace(with_columns(dataset, Debt=debt), outcome=(mining & indebted) * 1.0)
    nodes = rank(dataset, Settings("tree", include=("Debt",), **choices)).report.details.tree.nodes
    questions = {node.question for node in nodes}
    assert "Debt is below 2,000" in questions
    assert questions & {"Sector is Mining", "Sector is Farming", "Sector is Retail"}
    assert sum(node.rows for node in nodes if not node.question and node.rate == 1) == dataset.outcome.sum()


def test_the_boundary_rises_with_debt_and_falls_with_cash(run):
    assert [axis.code for axis in run.report.details.axes[:2]] == ["Debt", "Cash"]
    plane = boundary(run.model, BOOK, "Debt", "Cash")
    assert (np.diff(plane.scores, axis=1) > 0).all()
    assert (np.diff(plane.scores, axis=0) < 0).all()
    assert {point[2] for point in plane.points} == {0, 1}
    with pytest.raises(DataError, match="two different figures"):
        boundary(run.model, BOOK, "Debt", "Sector")

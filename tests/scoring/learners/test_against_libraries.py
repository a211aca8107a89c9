"""Each model beside a library's own predictions, which checks what we keep of a fit."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special
from sklearn import discriminant_analysis, ensemble, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.decomposition import PCA

from scoring.learners import forests, gaussian
from scoring.learners.contract import Target, TrainingRows
from scoring.learners.imbalance import balanced
from scoring.learners.linear import LeastSquares
from scoring.learners.logistic import Logistic
from scoring.learners.neighbours import Neighbours
from scoring.learners.pipeline import Pipeline, sampled_shapley
from scoring.learners.recoding import Recoding, Steps
from scoring.learners.trees import AdaBoost
from scoring.learners.vectors import LinearVectors, RadialVectors

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(size=(500, 6)) * [1, 2, 0.5, 1, 1, 1] + [0, 3, 0, 0, -1, 0]
AMOUNT = 1.5 * X[:, 0] - 0.4 * X[:, 1] + X[:, 2] - RANDOM.logistic(size=500)
Y = (AMOUNT > 0) * 1.0
EVENT = TrainingRows(X, Y, np.arange(500), 0)
NUMBER = replace(EVENT, target=AMOUNT, kind=Target.NUMBER)


def test_the_penalties_equal_statsmodels_and_scikit_learn():
    expected = sm.Logit(Y, sm.add_constant(X)).fit_regularized(alpha=[0] + [12] * 6, disp=0, acc=1e-10).params
    lasso = Logistic(12, "l1").fit(EVENT).weights
    assert lasso == pytest.approx(expected[1:], rel=0.01)  # liblinear penalises the intercept a little.
    assert (lasso == 0).sum() == (expected == 0).sum() > 0
    ridge = linear_model.LogisticRegression(C=1 / 12, tol=1e-10).fit(X, Y)
    assert Logistic(12).fit(EVENT).margins(X) == pytest.approx(ridge.decision_function(X), abs=1e-5)


def test_raw_amounts_beside_ratios_get_their_weights():
    units = np.array([1e9, 1, 1, 1, 1, 1e-1])
    fitted = Logistic(0.001).fit(replace(EVENT, matrix=X * units))
    expected = sm.Logit(Y, sm.add_constant(X)).fit(disp=0).params[1:]
    assert fitted.weights * units == pytest.approx(expected, abs=1e-3)


def test_lassos_that_are_fitted_side_by_side_are_repeatable():
    with ThreadPoolExecutor(4) as pool:
        fits = pool.map(Logistic(1, "l1").fit, [EVENT.take(np.arange(5000) % 500)] * 12)
    assert len({fitted.weights.tobytes() for fitted in fits}) == 1


def test_stepwise_selection_finds_the_subset_with_the_least_aic():
    subsets = [list(some) for size in range(1, 7) for some in combinations(range(6), size)]
    aic, best = min((sm.Logit(Y, sm.add_constant(X[:, some])).fit(disp=0).aic, some) for some in subsets)
    fitted = Logistic(0, "none", stepwise=True).fit(EVENT)
    assert (np.flatnonzero(fitted.weights).tolist(), fitted.aic) == (best, pytest.approx(aic))


def test_a_sum_of_other_columns_and_a_rare_flag_without_cases_get_no_weight():
    flag = (Y == 0) & (np.arange(500) < 20)
    fitted = Logistic(0, "none").fit(replace(EVENT, matrix=np.column_stack([X, X[:, 0] + X[:, 1], flag])))
    assert fitted.weights == pytest.approx([*sm.Logit(Y, sm.add_constant(X)).fit(disp=0).params[1:], 0, 0])


def test_discriminant_analysis_and_naive_bayes_equal_scikit_learn():
    lda = discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr").fit(X, Y)
    assert gaussian.Discriminant(0).fit(EVENT).margins(X) == pytest.approx(lda.decision_function(X), abs=1e-6)
    no, yes = naive_bayes.GaussianNB(var_smoothing=0).fit(X, Y).predict_log_proba(X).T
    assert gaussian.NaiveBayes(0).fit(EVENT).margins(X) == pytest.approx(yes - no)


def test_linear_machines_and_ridge_equal_scikit_learn():
    exact = {"C": 0.1, "dual": False, "tol": 1e-10, "intercept_scaling": 1000}
    machine = svm.LinearSVC(class_weight="balanced", **exact).fit(X, Y)
    assert LinearVectors(10).fit(EVENT).weights == pytest.approx(machine.coef_[0], abs=1e-4)
    tube = svm.LinearSVR(epsilon=0.1, loss="squared_epsilon_insensitive", **exact).fit(X, AMOUNT)
    assert LinearVectors(10).fit(NUMBER).margins(X) == pytest.approx(tube.predict(X), abs=1e-3)
    ridge = linear_model.Ridge(10).fit(X, AMOUNT)
    assert LeastSquares(10).fit(NUMBER).margins(X) == pytest.approx(ridge.predict(X))


@pytest.mark.parametrize(
    ("ours", "theirs", "least"),
    [
        (RadialVectors(3, 2), svm.SVC(C=1 / 3, class_weight="balanced"), 0.95),
        (Neighbours(30), neighbors.KNeighborsClassifier(30, weights="distance"), 0.95),
        (forests.RandomForest(5, 5, 100), ensemble.RandomForestClassifier(max_depth=5, random_state=0), 0.95),
        (AdaBoost(80, 1, 0.2), ensemble.GradientBoostingClassifier(loss="exponential", max_depth=1), 0.95),
    ],
)
def test_approximate_models_agree_with_scikit_learn_on_new_rows(ours, theirs, least):
    theirs.fit(X[:350], Y[:350])
    new = X[350:]
    expected = (
        theirs.decision_function(new) if isinstance(theirs, svm.SVC) else theirs.predict_proba(new)[:, 1]
    )
    found = special.expit(ours.fit(EVENT.take(np.arange(350))).margins(new))
    assert np.corrcoef(found, expected)[0, 1] > least


def test_a_tree_equals_scikit_learns_gini_tree():
    rounded = X.round(1)
    expected = tree.DecisionTreeClassifier(max_depth=2, min_samples_leaf=20).fit(rounded, Y)
    fitted = forests.Tree(2, 20).fit(replace(EVENT, matrix=rounded))
    assert fitted.trees.margins(rounded) == pytest.approx(expected.predict_proba(rounded)[:, 1], abs=1e-6)


def test_a_linear_model_on_components_equals_scikit_learns():
    components = PCA(3).fit_transform(X)
    expected = linear_model.LogisticRegression(tol=1e-10).fit(components, Y).decision_function(components)
    assert Pipeline(Logistic(1), components=3).fit(EVENT).margins(X) == pytest.approx(expected, abs=1e-5)


def test_sampled_reasons_share_a_product_of_two_features_equally():
    rows, typical = np.array([[2.0, 3, 5]]), np.zeros(3)
    parts = sampled_shapley(lambda m: m[:, 0] * m[:, 1] + m[:, 2], rows, typical, np.arange(3))
    assert parts[0] == pytest.approx([3, 3, 5])


def test_preparation_winsorises_imputes_scales_and_codes_by_the_training_rows():
    figure = np.array([-100, 1, 2, 3, 100, *[np.nan] * 5])
    sample = TrainingRows(
        np.column_stack([figure, [0] * 6 + [1] * 3 + [2]]), Y[:10], np.arange(10), 0, codes=(1,)
    )
    recoding = Recoding.learn(Steps(winsorise=25, scaling="standard", imputing="flagged"), sample)
    expected = [[1 / 0.4**0.5, 0, 1, 0], [0, 1, 0, 1]]  # Pulled in to 1 and 3: mean 2, variance 0.4.
    assert recoding.apply(np.array([[1e9, 2], [np.nan, 1]])) == pytest.approx(np.array(expected))


def test_selection_keeps_the_features_that_matter():
    assert Recoding.learn(Steps(best_k=3), NUMBER).figures.tolist() == [0, 1, 2]


@pytest.mark.parametrize("remedy", ["weights", "undersample", "smote"])
def test_a_remedy_for_imbalance_evens_the_outcomes(remedy):
    evened = balanced(EVENT, remedy, 6)
    assert (evened.mean, EVENT.mean < 0.4) == (pytest.approx(0.5), True)
    cases, real = evened.matrix[evened.target == 1], X[Y == 1]
    assert ((cases >= real.min(axis=0)) & (cases <= real.max(axis=0))).all()
    assert len(np.unique(cases, axis=0)) == len(cases)

from dataclasses import replace

import numpy as np
import pytest
import xgboost
from sklearn.metrics import roc_auc_score

from scoring.catalogue import MODELS, REGRESSORS
from scoring.learners.additive import Additive
from scoring.learners.contract import Target, TrainingRows
from scoring.learners.recipes import recipe_for
from scoring.learners.trees import Trees
from scoring.settings import Settings
from scoring.storage import archive

RANDOM = np.random.default_rng(0)
MATRIX = RANDOM.normal(size=(600, 5)).astype(np.float32)
TARGET = (2 * MATRIX[:, 0] - MATRIX[:, 1] > RANDOM.logistic(size=600)) * 1.0
MATRIX[::7, 1] = np.nan
MATRIX[:, 2] = MATRIX[:, 2] > 0
MATRIX[:, 3] = np.nan
SAMPLE = TrainingRows(MATRIX[:400], TARGET[:400], np.arange(400), seed=0)
CODED = replace(SAMPLE, codes=(2,))
CHOICES = [
    *({"model": name} for name in MODELS),
    *({"regressor": name} for name in REGRESSORS),
    *({"model": "logistic", "penalty": penalty} for penalty in ("none", "l1")),
    {"model": "logistic", "stepwise": True},
    *({"model": name, "tuning": "halving"} for name in ("lda", "tree", "adaboost", "rbf_svm")),
    {"model": "xgboost", "early_stopping": True, "imbalance": "weights", "components": 5},
    {"regressor": "boosted", "tuning": "grid", "parameters": {"rate": 0.3}},
    *({"model": name, "components": 4} for name in ("auto", "logistic", "naive_bayes")),
    *({"model": "auto", "imbalance": remedy} for remedy in ("weights", "undersample", "smote")),
    *({"model": "knn", "scaling": scaling} for scaling in ("none", "standard", "robust")),
    {"model": "tree", "scaling": "ranks", "winsorise": 5, "best_k": 2},
    {"model": "neural_net", "imputing": "mean", "imbalance": "weights", "coding": "one_hot"},
]


@pytest.mark.parametrize("choices", CHOICES, ids=lambda choices: "-".join(map(str, choices.values())))
def test_every_learner_keeps_the_contract(choices):
    numeric, unseen = "regressor" in choices, MATRIX[400:]
    sample = CODED if "coding" in choices else SAMPLE
    sample = replace(sample, kind=Target.NUMBER if numeric else Target.EVENT)
    for learner in recipe_for(Settings(**choices), 1000, numeric=numeric).learners:
        fitted = learner.fit(sample)
        margins, contributions = fitted.margins(unseen), fitted.contributions(unseen)
        assert roc_auc_score(TARGET[400:], margins) > 0.78
        assert np.ptp(margins - contributions.sum(axis=1)) < 1e-3
        assert np.abs(contributions).mean(axis=0).argmax() == 0
        assert archive.dump(learner.fit(sample)) == archive.dump(fitted)
        stored = archive.load(archive.dump(fitted))
        assert stored.margins(unseen[5:6]) == pytest.approx(margins[5], abs=1e-4)
        assert stored.contributions(unseen[5:6])[0] == pytest.approx(contributions[5], abs=1e-4)


@pytest.mark.parametrize(
    "trees", [Trees(rounds=40), Trees(rounds=5, depth=8, least_gain=0), Trees(least_gain=1e9)]
)
def test_tree_contributions_equal_xgboosts_treeshap(trees):
    fitted = trees.fit(SAMPLE)
    expected = fitted.booster.predict(xgboost.DMatrix(MATRIX), pred_contribs=True)[:, :-1]
    assert fitted.contributions(MATRIX) == pytest.approx(expected, abs=1e-5)


def test_the_additive_model_recovers_a_curve():
    values = RANDOM.uniform(-2, 2, (20_000, 1)).astype(np.float32)
    target = (values[:, 0] ** 2 - 2 > RANDOM.logistic(size=20_000)) * 1.0
    fitted = Additive().fit(TrainingRows(values, target, np.arange(20_000), 0))
    assert fitted.margins(np.float32([[-1.5], [0], [1]])) == pytest.approx([0.25, -2, -1], abs=0.2)


def test_a_size_is_learnt_as_the_logarithm_of_its_mean():
    group = (np.arange(2000) % 2).astype(np.float32)
    target = RANDOM.exponential(100 + 400 * group)
    fitted = Additive().fit(TrainingRows(group[:, None], target, np.arange(2000), 0, Target.SIZE))
    means = [target[group == value].mean() for value in (0, 1)]
    assert np.exp(fitted.margins(np.float32([[0], [1]]))) == pytest.approx(means, rel=0.02)

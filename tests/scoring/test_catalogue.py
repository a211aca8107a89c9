"""Every model and setting, through `rank`."""

import json
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from scoring.catalogue import MODELS, REGRESSORS
from scoring.model import Model
from scoring.options import SettingError
from scoring.outcomes.events import OutcomeEvent
from scoring.ranking import rank
from scoring.settings import Settings
from tests.scoring.loans import blank, borrowers, with_columns

BOOK = borrowers(200)
RISK = 1.5 * np.log(BOOK.columns["Debt"] / 900) - np.log(BOOK.columns["Cash"] / 40)
NOISY = (RISK + np.random.default_rng(5).normal(size=len(BOOK))).mask(blank(BOOK))
AMOUNTS = replace(BOOK, outcome=1000 + 200 * NOISY)
RATED = replace(
    BOOK, outcome=pd.cut(NOISY, [-99, -1.5, 0.5, 2.2, 3.7, 99], labels=["AA", "BBB", "B", "CCC", "D"])
)


def check_run(dataset, run):
    """The report is strict JSON, and the stored model explains a row on its own as it was scored."""
    json.dumps(asdict(run.report), allow_nan=False)
    (found,) = Model.from_bytes(run.model.to_bytes()).explain(dataset.take(np.arange(4)), [3])
    assert found.score == pytest.approx(run.scores.score[3], abs=1e-5)
    assert found.base + sum(part.amount for part in found.contributions) == pytest.approx(found.score)
    assert found.exact == run.report.exact_reasons != any("sampled" in note for note in run.report.notes)
    return found


@pytest.mark.parametrize("name", MODELS)
def test_every_model_ranks_explains_and_is_stored(name):
    run = rank(BOOK, Settings(name, folds=3))
    check_run(BOOK, run)
    assert run.report.validation.auc.value > 0.75
    assert run.report.importance[0].columns[0] == "Debt"
    assert run.report.exact_reasons == (name not in ("knn", "rbf_svm", "neural_net"))
    assert any("sample of at most" in note for note in run.report.notes) == (name in ("knn", "rbf_svm"))


@pytest.mark.parametrize("name", MODELS)
def test_every_model_copes_with_few_rows_and_awkward_columns(name):
    few = borrowers(40, years=1, level=-1.5)
    wild, rare = np.where(np.arange(40) == 3, 1e300, 0.5), np.where(np.arange(40) == 7, 1.5, np.nan)
    few = with_columns(few, Wild=wild, Rare=rare, Twin=few.columns["Debt"])
    run = rank(few, Settings(name, folds=3, coding="one_hot", scaling="none", winsorise=0))
    json.dumps(asdict(run.report), allow_nan=False)
    assert run.report.meaning == "probability"
    assert np.isfinite(run.scores.score).all()


@pytest.mark.parametrize("remedy", ["weights", "undersample", "smote"])
def test_probabilities_are_calibrated_after_a_remedy_for_imbalance(remedy):
    dataset = borrowers(600, level=-4)
    run = rank(dataset, Settings("logistic", imbalance=remedy))
    assert run.scores.score[blank(dataset)].mean() == pytest.approx(dataset.outcome.mean(), rel=0.2)


def test_tuning_on_shuffled_outcomes_reports_chance_although_its_own_figures_flatter():
    reported, tuned_on = [], []
    for seed in range(6):
        dataset = borrowers(240, years=1, seed=seed, level=0)
        dataset = replace(dataset, outcome=dataset.outcome.sample(frac=1, random_state=1, ignore_index=True))
        report = rank(dataset, Settings("tree", tuning="grid", folds=3, seed=seed)).report
        reported.append(report.validation.auc.value)
        tuned_on.append(max(trial.figure for trial in report.details.tuning.trials))
    assert np.mean(reported) == pytest.approx(0.5, abs=0.04)
    assert np.mean(tuned_on) > np.mean(reported) + 0.02


def test_halving_gives_the_best_third_more_rows_and_boosting_stops_early():
    settings = Settings("xgboost", tuning="halving", folds=2)
    tuning = rank(BOOK, settings).report.details.tuning
    first, last = (
        [trial for trial in tuning.trials if (trial.share == 1) == whole] for whole in (False, True)
    )
    best = sorted(first, key=lambda trial: -trial.figure)[:2]
    assert (len(first), [t.parameters["depth"] for t in last]) == (6, [t.parameters["depth"] for t in best])
    assert np.argmin(tuning.stopping) + 1 < len(tuning.stopping) < 200
    assert all(chosen["rate"] == 0.05 and chosen["rounds"] <= 400 for chosen in tuning.chosen)
    assert min(chosen["rounds"] for chosen in tuning.chosen) < 200


def test_boosting_on_many_rows_is_tried_in_large_steps_and_fitted_in_small_ones():
    settings = Settings("xgboost", tuning="halving", folds=2, parameters={"depth": 2})
    tuning = rank(borrowers(10_400, years=1), settings).report.details.tuning
    best = max(tuning.trials, key=lambda trial: trial.figure).parameters
    assert (best["rate"], tuning.chosen[0]) == (0.2, best | {"rate": 0.05, "rounds": 4 * best["rounds"]})


def test_the_three_ways_to_validate():
    forward, kfold, repeated = (
        rank(BOOK, Settings("lda", validation=way, repeats=3)) for way in ("forward", "kfold", "repeated")
    )
    assert set(BOOK.period_end[forward.report.validation.rows].dt.year) == {2022}
    assert len(kfold.report.validation.rows) == len(repeated.report.validation.rows) == 600
    aucs = repeated.report.validation.repeat_aucs
    assert (len(set(aucs)), aucs[0]) == (3, pytest.approx(kfold.report.validation.auc.value))
    assert np.array_equal(forward.scores.score, kfold.scores.score)


@pytest.mark.parametrize("regressor", REGRESSORS)
def test_each_regressor_predicts_the_size_of_a_loss(regressor):
    size = 500 + 100 * np.log(BOOK.columns["Cash"] / 40)
    run = rank(replace(BOOK, loss=BOOK.outcome * size), Settings("lda", regressor=regressor))
    predicted = run.scores.expected_loss / run.scores.score
    assert metrics.r2_score(size, predicted) > 0.7
    assert predicted.min() >= 0


@pytest.mark.parametrize("regressor", REGRESSORS)
def test_each_regressor_predicts_a_numeric_outcome(regressor):
    run = rank(AMOUNTS, Settings(regressor=regressor, validation="kfold", folds=3))
    scores, found, known = run.scores, run.report.validation.number, ~blank(BOOK)
    assert check_run(AMOUNTS, run).predicted == pytest.approx(scores.predicted[3])
    assert metrics.r2_score(1000 + 200 * RISK[~known], scores.predicted[~known]) > 0.85
    assert (np.diff(scores.score[np.argsort(scores.predicted)]) >= 0).all()
    pair = AMOUNTS.outcome[known], scores.predicted[known]
    expected = (
        metrics.root_mean_squared_error(*pair),
        metrics.mean_absolute_error(*pair),
        metrics.r2_score(*pair),
    )
    assert (found.rmse, found.mae, found.r_squared) == pytest.approx(expected)
    assert (
        run.report.event
        == f"the outcome is {AMOUNTS.outcome.nlargest(60).min():,.0f} or more (the highest 10%)"
    )


def test_the_low_end_of_a_number_can_be_the_risky_one():
    run = rank(AMOUNTS, Settings(regressor="linear", risky_end="low"))
    assert np.corrcoef(run.scores.predicted, RISK)[0, 1] > 0.95
    assert run.scores.score.argmax() == run.scores.predicted.argmin()
    assert {term.label: term.value > 0 for term in run.report.details.coefficients.terms}["Debt"]


def test_a_close_predictor_of_a_number_is_no_leak_but_a_copy_is():
    close = AMOUNTS.outcome + np.random.default_rng(0).normal(0, 50, len(BOOK))
    run = rank(with_columns(AMOUNTS, Close=close, Copy=AMOUNTS.outcome / 7), Settings(regressor="linear"))
    assert [found.column for found in run.report.left_out] == ["Copy"]


def test_zeros_are_no_cases_where_few_amounts_are_above_them():
    amounts = pd.Series(np.where(np.arange(len(BOOK)) < 20, 5.0, 0))
    assert OutcomeEvent.of(replace(BOOK, outcome=amounts), Settings()).outcome.sum() == 20


@pytest.mark.parametrize("name", ["auto", "logistic"])
def test_several_classes_get_probabilities_that_add_up_to_the_score(name):
    run = rank(RATED, Settings(name, validation="kfold", folds=3))
    chances, known = pd.DataFrame(run.scores.classes), ~blank(BOOK)
    assert run.report.event == "the outcome is CCC or D"
    assert check_run(RATED, run).classes == pytest.approx(chances.iloc[3].to_dict())
    assert chances.sum(axis=1).to_numpy() == pytest.approx(1)
    assert (chances["CCC"] + chances["D"]).to_numpy() == pytest.approx(run.scores.score)
    found, actual = run.report.validation.classes, RATED.outcome[known]
    likeliest = np.array(run.scores.likeliest)[known]
    assert found.confusion == metrics.confusion_matrix(actual, likeliest, labels=list(chances)).tolist()
    assert found.log_loss == pytest.approx(metrics.log_loss(actual.cat.codes, chances[known]))
    assert found.log_loss < 0.8 * found.log_loss_of_shares


def test_unfamiliar_classes_make_the_rarest_risky_and_one_row_is_enough_for_a_class():
    names = RATED.outcome.astype(object).map(
        {"AA": "paid", "BBB": "paid", "B": "late", "CCC": "lost", "D": "lost"}
    )
    dataset = replace(BOOK, outcome=names.mask(names.index == 0, "stolen").astype("category"))
    assert rank(dataset, Settings("lda")).report.event == "the outcome is lost or stolen"
    assert rank(dataset, Settings("lda", risky_classes=["late"])).report.event == "the outcome is late"


@pytest.mark.parametrize(
    ("choices", "setting"),
    [
        ({"model": "oracle"}, "model"),
        ({"model": "knn", "penalty": "l1"}, "penalty"),
        ({"model": "logistic", "penalty": "l1", "stepwise": True}, "stepwise"),
        ({"model": "logistic", "penalty": "none", "tuning": "grid"}, "tuning"),
        ({"tuning": "grid"}, "tuning"),
        ({"model": "lda", "imbalance": "weights"}, "imbalance"),
        ({"model": "tree", "early_stopping": True}, "early_stopping"),
        ({"model": "tree", "parameters": {"depth": 2.5}}, "parameters"),
        ({"model": "tree", "parameters": {"height": 2}}, "parameters"),
        ({"best_k": 2, "components": 3}, "components"),
        ({"winsorise": float("nan")}, "winsorise"),
        ({"folds": 1}, "folds"),
    ],
)
def test_impossible_settings_are_refused_at_once(choices, setting):
    with pytest.raises(SettingError) as refusal:
        Settings(**choices)
    assert refusal.value.setting == setting


@pytest.mark.parametrize(
    ("dataset", "choices", "setting"),
    [
        (borrowers(years=1), {"validation": "forward"}, "validation"),
        (BOOK, {"components": 50}, "components"),
        (BOOK, {"regressor": "svr"}, "regressor"),
        (BOOK, {"risky_classes": ["D"]}, "risky_classes"),
        (RATED, {"risky_classes": ["E"]}, "risky_classes"),
        (AMOUNTS, {"model": "lda"}, "model"),
        (AMOUNTS, {"imbalance": "smote"}, "imbalance"),
    ],
)
def test_settings_that_the_data_rules_out_are_refused_before_training(dataset, choices, setting):
    heard = []
    with pytest.raises(SettingError) as refusal:
        rank(dataset, Settings(**choices), lambda fraction, words: heard.append(words))
    assert (refusal.value.setting, heard) == (setting, ["Checking the columns"])


def test_settings_survive_json_and_load_nothing_heavy():
    settings = Settings("tree", parameters={"depth": 3}, risky_classes=("D",), winsorise=0)
    assert Settings(**json.loads(json.dumps(asdict(settings)))) == settings
    code = "import sys, scoring.evaluation.leaderboard; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

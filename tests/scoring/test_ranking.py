from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from finaudit.demo.companies import generate_companies
from scoring.errors import DataError
from scoring.features.feature import show_number
from scoring.model import Model
from scoring.ranking import rank
from scoring.results.bands import Band, Cutoffs
from scoring.settings import Method, Settings
from tests.scoring.loans import blank, borrowers, with_columns

SMALL = borrowers(150, years=1, level=-3.6)


@pytest.mark.parametrize(
    ("known", "method", "words"),
    [
        ([], Method.CONCERN, "No outcome is known"),
        ([0] * 50, Method.CONCERN, "Every known outcome is “no”"),
        ([1] * 9, Method.LIKENESS, "Every known outcome is “yes”"),
        ([1] * 150, Method.CONCERN, "Every known outcome is “yes”"),
        ([1] * 4 + [0] * 50, Method.CONCERN, "Too few entities"),
        ([1] * 5 + [0] * 5, Method.SUPERVISED, "10 outcomes with 5 known failures"),
    ],
)
def test_the_outcomes_decide_the_method(known, method, words):
    run = rank(replace(SMALL, outcome=pd.Series(known, dtype=float).reindex(range(150))), Settings())
    assert run.report.method is method
    assert words in run.report.why
    assert run.report.meaning == ("probability" if method is Method.SUPERVISED else "percentile")
    assert np.array_equal(Model.from_bytes(run.model.to_bytes()).score(SMALL).score, run.scores.score)


def test_outcomes_can_be_set_aside():
    assert rank(SMALL, Settings(use_outcomes=False)).report.method is Method.CONCERN


def test_few_cases_get_a_simple_model_and_wide_intervals():
    report = rank(SMALL, Settings()).report
    assert 10 <= report.cases <= 20
    assert "kept simple" in report.model
    assert report.validation.auc.low > 0.5
    assert report.validation.auc.high - report.validation.auc.low > 0.12


def test_bands_hold_the_top_5_and_the_next_15_percent_of_the_rows_to_score():
    dataset = borrowers(200, years=2)
    bands = pd.Series(rank(dataset, Settings()).scores.band)[blank(dataset)]
    assert bands.value_counts().to_dict() == {Band.HIGH: 10, Band.MEDIUM: 30, Band.LOW: 160}


def test_a_crowd_of_equal_scores_is_not_high():
    scores = np.array([0.9] + [0.1] * 99)
    assert Cutoffs.at_shares(scores, 0.05, 0.15).bands(scores) == [Band.HIGH] + [Band.LOW] * 99


def test_probabilities_stay_true_when_no_rows_are_thinned():
    dataset = borrowers(14_000, years=1, level=-7)
    assert 40 * dataset.outcome.sum() < len(dataset) / 2
    dataset = replace(dataset, outcome=dataset.outcome.mask(dataset.outcome.index >= 12_000))
    scores = rank(dataset, Settings()).scores.score
    assert scores[blank(dataset)].mean() == pytest.approx(dataset.outcome.mean(), rel=0.3)


@pytest.mark.parametrize("level", [-3, 0, 3])
def test_probabilities_stay_true_when_a_fold_has_too_many_rows(level, monkeypatch):
    monkeypatch.setattr("scoring.outcomes.folds.MOST_ROWS", 600)
    dataset = borrowers(4_000, years=1, level=level)
    run = rank(replace(dataset, outcome=dataset.outcome.mask(dataset.outcome.index >= 3_000)), Settings())
    assert run.scores.score[3_000:].mean() == pytest.approx(dataset.outcome[3_000:].mean(), abs=0.04)
    assert abs(run.model.ranker.folds.models[0].odds) < 0.5  # The rarer outcome keeps its rows.


def test_a_quotient_that_neither_column_shows_is_found():
    random, dataset = np.random.default_rng(1), borrowers(600, years=1)
    billed, shipped = random.lognormal(8, 2, 600), random.normal(1, 0.02, 600)
    outcome = pd.Series(shipped + random.normal(0, 0.01, 600) < 0.98, dtype=float)
    run = rank(
        replace(with_columns(dataset, Billed=billed, Shipped=billed * shipped), outcome=outcome), Settings()
    )
    assert run.report.validation.auc.value > 0.9
    top = run.scores.score.argmax()
    first, second = (show_number(value) for value in (billed[top], billed[top] * shipped[top]))
    assert run.scores.reasons[top][0].sentence == (
        f"Billed is {first} and Shipped is {second}: a ratio of {1 / shipped[top]:.3g} (portfolio: 1)"
    )
    assert run.report.details.effects[0].label.endswith(" to Shipped")


def test_columns_that_say_the_same_make_one_reason():
    dataset = borrowers(400, years=1)
    twin = dataset.columns["Debt"] * np.random.default_rng(1).normal(1, 0.1, 400)
    run = rank(with_columns(dataset, Borrowings=twin), Settings())
    assert {"Debt", "Borrowings"} <= set(run.report.importance[0].columns)
    assert all(sum(r.code in ("Debt", "Borrowings") for r in found) <= 1 for found in run.scores.reasons)


def test_a_date_counts_by_its_distance_from_the_period():
    dataset = borrowers(200, years=3)
    opened = dataset.period_end - pd.to_timedelta(
        (1e6 / dataset.columns["Debt"]).round().clip(400, 9000), "D"
    )
    run = rank(replace(dataset, columns=pd.DataFrame({"Opened": opened})), Settings())
    assert run.report.validation.auc.value > 0.7
    assert "years before the period's end" in run.scores.reasons[run.scores.score.argmax()][0].sentence


def test_statements_are_read_as_ratios_and_explained_by_family():
    companies = generate_companies(companies=300, years=5).dataset()
    run = rank(companies, Settings())
    features = run.model.ranker.design.features
    assert companies.items["inventory"] not in [feature.label for feature in features]
    family = {feature.label: getattr(feature, "family", feature.label) for feature in features}
    assert all(len({family[r.label] for r in found}) == len(found) for found in run.scores.reasons)
    rows = np.flatnonzero(companies.keys == companies.keys.iloc[-1])
    alone = Model.from_bytes(run.model.to_bytes()).score(companies.take(rows))
    assert np.array_equal(alone.score, run.scores.score[rows])


def test_a_loss_alone_is_an_outcome_and_ranks_by_expected_loss():
    dataset, exposure = borrowers(900, years=1), np.random.default_rng(5).lognormal(7, 1, 900)
    loss = (dataset.outcome * exposure).mask(dataset.outcome.index >= 700)
    run = rank(replace(with_columns(dataset, Exposure=exposure), outcome=None, loss=loss), Settings())
    scores, errors = run.scores, run.report.validation.loss
    assert (run.report.known, run.report.cases) == (700, dataset.outcome[:700].sum())
    assert scores.expected_loss.min() > 0
    assert np.corrcoef(np.log(scores.expected_loss / scores.score), np.log(exposure))[0, 1] > 0.9
    assert scores.band[scores.expected_loss.argmax()] is Band.HIGH
    assert errors.rmse < errors.rmse_of_mean < errors.rmse_of_zero
    assert errors.mae_of_zero == pytest.approx(loss.mean())


def test_outcomes_from_cases_train_but_never_calibrate_or_validate():
    dataset = borrowers(800, years=1)
    # Only risky-looking entities get cases, and here every one of them ends in "yes".
    from_case = (dataset.outcome.index >= 600) & (dataset.columns["Noise"] > 0)
    outcome = dataset.outcome.mask(dataset.outcome.index >= 600).mask(from_case, 1)
    run = rank(replace(dataset, outcome=outcome, uncertain=from_case), Settings())
    assert sorted(run.report.validation.rows) == list(range(600))
    assert run.scores.score[:600].mean() == pytest.approx(outcome[:600].mean(), abs=0.005)
    assert roc_auc_score(dataset.columns["Noise"] > 0, run.scores.score) > 0.65


def test_progress_rises_and_may_cancel():
    heard = []

    def listen(fraction, words):
        heard.append(fraction)
        if fraction > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rank(SMALL, Settings(), listen)
    assert heard == sorted(heard) and 0.3 < heard[-1] < 0.5


def test_later_periods_count_for_more_than_earlier_ones():
    # One figure told the outcome in the first two years, and the other as clearly in the next two.
    dataset, random = borrowers(400, years=5), np.random.default_rng(0)
    old, new = random.normal(size=(2, len(dataset)))
    failed = 2 * np.where(dataset.period_end.dt.year < 2022, old, new) > random.logistic(size=len(old))
    outcome = pd.Series(failed, dtype=float).mask(blank(dataset))
    dataset = replace(dataset, columns=pd.DataFrame({"Old": old, "New": new}), outcome=outcome)
    scores = rank(dataset, Settings(folds=2)).scores.score[blank(dataset)]
    follows_old, follows_new = (np.corrcoef(scores, x[blank(dataset)])[0, 1] for x in (old, new))
    assert follows_new > 1.5 * follows_old > 0


def test_impossible_settings_are_refused_with_a_sentence():
    with pytest.raises(DataError, match="no model called “oracle”"):
        rank(SMALL, Settings(model="oracle"))
    with pytest.raises(DataError, match="bands"):
        Settings(high_share=0.6, medium_share=0.6)


def test_with_losses_the_top_that_is_reported_is_that_of_expected_loss():
    # Large loans are no likelier to fail, so the two orders differ.
    dataset = borrowers(600, years=1)
    size = np.exp(2 * dataset.columns["Noise"])
    run = rank(replace(dataset, loss=dataset.outcome * size), Settings(folds=2))
    top, validation = np.argsort(-run.scores.expected_loss)[:30], run.report.validation
    assert validation.top[1].found == dataset.outcome[top].sum()
    lost = dataset.outcome * size
    assert validation.loss.shares_in_top[1] == pytest.approx(lost[top].sum() / lost.sum())


def test_rows_that_nothing_tells_apart_get_a_warning():
    report = rank(
        replace(SMALL, columns=pd.DataFrame({"Same": [1.0] * 150, "Blank": np.nan})), Settings()
    ).report
    assert "Every row has the same score" in report.warnings[0]


def test_one_slip_in_a_numeric_outcome_does_not_spoil_the_ranking():
    outcome = (np.log(SMALL.columns["Debt"]) + SMALL.columns["Noise"] / 5).mask(SMALL.keys == "B1", 1e9)
    run = rank(replace(SMALL, outcome=outcome), Settings(folds=3))
    assert run.report.validation.auc.low > 0.75
    assert np.median(np.abs(run.scores.predicted - outcome)) < 1


def test_an_infinite_figure_or_loss_is_blank():
    def ranked(value):
        odd = SMALL.keys == SMALL.keys[SMALL.outcome.idxmax()]
        dataset = with_columns(SMALL, Debt=SMALL.columns["Debt"].mask(odd, value))
        return rank(replace(dataset, loss=(100 * SMALL.outcome).mask(odd, value)), Settings(folds=2)).scores

    assert np.array_equal(ranked(np.inf).expected_loss, ranked(np.nan).expected_loss)

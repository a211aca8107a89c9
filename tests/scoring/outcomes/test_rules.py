"""The rules behind every score, each with a test that fails when it is broken."""

import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from finaudit.demo.companies import generate_companies
from scoring.learners.recipes import recipe_for
from scoring.model import Model
from scoring.outcomes.events import OutcomeEvent
from scoring.outcomes.folds import Fold
from scoring.outcomes.study import Study
from scoring.ranking import rank
from scoring.results.bands import Band
from scoring.running import parallel
from scoring.settings import Settings
from tests.scoring.loans import blank, borrowers, with_columns

DATA = borrowers()


@pytest.fixture(scope="module")
def run():
    return rank(DATA, Settings())


def noise(rows, seed):
    """Outcomes that nothing predicts, with plenty for a careless learner to memorise."""
    random, dataset = np.random.default_rng(seed), borrowers(rows, years=1)
    columns = {f"Figure {n}": random.lognormal(size=rows) for n in range(20)}
    branch = pd.Categorical(random.integers(rows // 4, size=rows).astype(str))
    outcome = pd.Series(random.permutation(dataset.outcome))
    return replace(with_columns(dataset, **columns, Branch=branch), outcome=outcome)


def test_blank_outcomes_are_scored_and_teach_nothing(run):
    known = ~blank(DATA)
    alone = rank(DATA.take(known), Settings())
    assert run.report.known == known.sum() == 900
    assert np.array_equal(alone.scores.score, run.scores.score[known])
    assert run.scores.score[~known].mean() == pytest.approx(DATA.outcome.mean(), abs=0.04)


def test_a_ratio_with_a_missing_input_is_blank_and_says_so():
    companies = generate_companies(companies=200, years=4).dataset()
    design = rank(companies, Settings()).model.ranker.design
    place = [feature.code for feature in design.features].index("receivable_days")
    without = with_columns(companies, **{companies.items["receivables"]: np.nan})
    values = design.table(without, {}).values[:, place]
    assert np.isnan(values).all()
    assert design.features[place].reason(values[0]).sentence.startswith("Receivable days cannot be computed")


def test_dealing_the_folds_again_lets_no_model_score_an_entity_that_it_saw():
    random = np.random.default_rng(1)
    marks = pd.DataFrame(np.repeat(random.normal(size=(80, 4)), 4, axis=0)).add_prefix("Mark ")
    outcome = pd.Series(np.repeat(random.random(80) < 0.3, 4), dtype=float)
    dataset = replace(borrowers(80), columns=marks, outcome=outcome)
    found = rank(dataset, Settings("tree", validation="repeated", repeats=3, folds=3))
    assert roc_auc_score(outcome, found.scores.score) < 0.65


def test_no_model_scores_an_entity_whose_outcomes_it_saw():
    # Outcomes follow the entity and nothing else, and its figures are a fingerprint: only memory can tell.
    random = np.random.default_rng(1)
    figures = {f"Mark {n}": np.repeat(random.normal(size=300), 4) for n in range(4)}
    outcome = pd.Series(np.repeat(random.random(300) < 0.3, 4), dtype=float)
    found = rank(replace(DATA, columns=pd.DataFrame(figures), outcome=outcome), Settings())
    assert roc_auc_score(outcome, found.scores.score) < 0.6


def test_with_few_cases_a_known_row_gets_the_mean_of_the_models_that_never_saw_it():
    dataset = borrowers(140, years=1)
    dataset = replace(dataset, outcome=dataset.outcome.mask(dataset.outcome.index >= 110))
    found = rank(dataset, Settings())
    ranker, known = found.model.ranker, ~blank(dataset)
    table, folds = ranker.design.table(dataset, {}), ranker.folds
    margins = np.array([ranker.blend.margin(fold.predict(table)[:, :-1]) for fold in folds.models])
    unseen = (folds.held_out[:, table.trained] + [[0], [10], [20]])[:, known]
    expected = margins[:10].mean(axis=0)
    expected[known] = np.take_along_axis(margins[:, known], unseen, axis=0).mean(axis=0)
    assert found.scores.score == pytest.approx(1 / (1 + np.exp(-expected)))


def test_rows_to_score_get_the_average_of_the_folds(run):
    ranker = run.model.ranker
    table = ranker.design.table(DATA, {}).take(np.flatnonzero(blank(DATA)))
    margins = [ranker.blend.margin(fold.predict(table)[:, :-1]) for fold in ranker.folds.models]
    assert run.scores.score[blank(DATA)] == pytest.approx(1 / (1 + np.exp(-np.mean(margins, axis=0))))


def test_removing_later_rows_to_score_changes_no_earlier_score(run):
    year = DATA.period_end.dt.year.to_numpy()
    later_differs = with_columns(DATA, Debt=DATA.columns["Debt"] * np.where(year == 2023, 1000, 1))
    dataset = replace(later_differs, outcome=DATA.outcome.where(year < 2022))
    # Those who fail have no later row, which a model that looks ahead would notice.
    kept = (year < 2023) | (DATA.outcome.shift() == 0).to_numpy()
    with_later, without = rank(dataset.take(kept), Settings()), rank(dataset.take(year < 2023), Settings())
    assert np.array_equal(with_later.scores.score[year[kept] < 2023], without.scores.score)


def test_shuffled_outcomes_report_chance_with_the_pair_search_on():
    runs = [rank(noise(600, seed), Settings(seed=seed)) for seed in range(3)]
    assert np.mean([run.report.validation.auc.value for run in runs]) == pytest.approx(0.5, abs=0.04)
    assert runs[0].report.validation.like_chance
    assert "cannot tell this model from chance" in runs[0].report.warnings[0]


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(
            "logistic",
            winsorise=5,
            coding="one_hot",
            best_k=6,
            components=3,
            imbalance="smote",
            tuning="grid",
        ),
        Settings("xgboost", scaling="robust", imbalance="undersample", early_stopping=True, regressor="svr"),
    ],
)
def test_a_fold_learns_nothing_from_the_rows_that_it_holds_out(settings):
    dataset = noise(400, 0)
    dataset = replace(dataset, loss=dataset.outcome * dataset.columns["Debt"])
    training = Study.of(dataset, OutcomeEvent.of(dataset, Settings()), Settings()).training
    allowed = np.arange(400) < 300
    values = training.table.values.copy()
    values[training.rows[~allowed]] = values[training.rows[:100]]
    other = replace(
        training,
        table=replace(training.table, values=values),
        outcome=np.where(allowed, training.outcome, 1 - training.outcome),
        loss=np.where(allowed, training.loss, 7),
    )
    first, second = (Fold.fit(recipe_for(settings, 100), t, allowed, (0, 0)) for t in (training, other))
    assert np.array_equal(first.predict(training.table), second.predict(training.table))


def test_reported_figures_come_from_later_periods_by_a_model_of_earlier_ones():
    # The latest year turns the pattern round. A model that saw it would do no worse than chance there.
    dataset = borrowers(years=3)
    year = dataset.period_end.dt.year.to_numpy()
    turned = {
        name: np.where(year == 2021, 1e3 / c, c / 30) for name, c in dataset.columns.iloc[:, :2].items()
    }
    validation = rank(replace(dataset, columns=pd.DataFrame(turned)), Settings()).report.validation
    assert validation.forward
    assert set(year[validation.rows]) == {2021}
    assert validation.auc.high < 0.4


def test_reported_figures_carry_intervals_and_the_baseline(run):
    validation = run.report.validation
    assert validation.auc.value == pytest.approx(roc_auc_score(validation.outcomes, validation.scores))
    assert (
        validation.auc.baseline == 0.5 < 0.7 < validation.auc.low < validation.auc.value < validation.auc.high
    )
    assert validation.brier.value < validation.brier.baseline
    assert json.loads(json.dumps(asdict(run.report), allow_nan=False))["method"] == "supervised"


def test_same_snapshot_and_settings_give_the_same_model_on_any_number_of_threads(run, monkeypatch):
    monkeypatch.setattr(parallel, "threads", lambda: 1)
    again = rank(DATA, Settings(**json.loads(json.dumps(asdict(Settings())))))
    assert again.model.to_bytes() == run.model.to_bytes()
    assert again.report == run.report
    assert not np.array_equal(rank(DATA, Settings(seed=1)).scores.score, run.scores.score)


def test_the_order_of_the_rows_changes_no_score(run):
    order = np.random.default_rng(0).permutation(len(DATA))
    assert np.array_equal(rank(DATA.take(order), Settings()).scores.score, run.scores.score[order])


def test_explanations_add_up_to_the_score_shown(run):
    for found in run.model.explain(DATA, range(40)):
        assert found.score == run.scores.score[found.row]
        assert found.base + sum(part.amount for part in found.contributions) == pytest.approx(found.score)
        assert (found.change is None) == (found.row % 4 == 0)
        if change := found.change:
            moved = sum(movement.amount for movement in change.movements)
            assert change.previous_score == run.scores.score[found.row - 1]
            assert change.previous_score + change.base_change + moved == pytest.approx(found.score)


def test_the_base_is_the_same_for_all_rows_to_score(run):
    # Adding up is easy if the base takes whatever is left.
    bases = [found.base for found in run.model.explain(DATA, np.flatnonzero(blank(DATA))[:30])]
    assert np.ptp(bases) < 1e-5


def test_reasons_name_the_users_own_columns_and_values(run):
    row = int(DATA.columns["Debt"].idxmax())
    debt, peers = (
        DATA.columns["Debt"][row],
        DATA.columns["Debt"][DATA.period_end <= DATA.period_end[~blank(DATA)].max()].median(),
    )
    assert run.scores.reasons[row][0].sentence == f"Debt is {debt:,.0f} (portfolio: {peers:,.0f})"
    for band, reasons in zip(run.scores.band, run.scores.reasons, strict=True):
        assert bool(reasons) == (band is not Band.LOW)
        assert len({reason.columns[0] for reason in reasons}) == len(reasons) <= 3


def test_a_stored_model_scores_one_entity_as_it_was_scored_among_all(run):
    model = Model.from_bytes(run.model.to_bytes())
    assert np.array_equal(model.score(DATA).score, run.scores.score)
    for first in (0, 400, 1196):
        entity = replace(DATA.take(np.arange(first, first + 4)), outcome=None)
        among_all = run.model.explain(DATA, range(first, first + 4))
        for alone, expected in zip(model.explain(entity, range(4)), among_all, strict=True):
            assert (alone.score, alone.band) == (expected.score, run.scores.band[expected.row])
            assert alone.contributions == expected.contributions

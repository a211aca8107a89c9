import json
from dataclasses import replace

import numpy as np
import pytest

from finaudit.demo.companies import generate_companies
from scoring.ranking import rank
from scoring.results.report import DriftKind
from scoring.settings import Settings
from tests.scoring.loans import blank, borrowers, with_columns

DATA = borrowers(200)
NEW = blank(DATA)
DEBT, SECTOR = DATA.columns["Debt"], DATA.columns["Sector"].astype(str)


@pytest.fixture(scope="module")
def model():
    return rank(DATA.take(~NEW), Settings()).model


@pytest.mark.parametrize(
    ("column", "values", "change"),
    [
        ("Debt", DEBT.mask(NEW, DEBT * 1000), DriftKind.UNIT),
        ("Debt", DEBT.mask(NEW, DEBT / 100), DriftKind.UNIT),
        ("Debt", DEBT.mask(NEW), DriftKind.BLANK),
        ("Sector", SECTOR.mask(NEW, SECTOR.str[:3]).astype("category"), DriftKind.CODES),
    ],
)
def test_a_column_that_changed_meaning_is_named_and_moves_no_score(model, column, values, change):
    dataset = with_columns(DATA, **{column: values})
    adapted, drift = model.check_drift(dataset)
    assert [(d.period, d.column, d.change, d.muted) for d in drift] == [("2023-12-31", column, change, True)]
    scores, before = adapted.score(dataset).score, model.score(DATA).score
    assert np.array_equal(scores[~NEW], before[~NEW])
    assert scores[NEW].mean() == pytest.approx(before[NEW].mean(), abs=0.03)

    later = replace(model, muted=json.loads(json.dumps(adapted.muted)))
    (alone,) = later.explain(dataset.take(np.arange(4)), [3])
    assert alone.score == scores[3]
    assert not any(column in part.reason.columns for part in alone.contributions)
    assert alone.base + sum(part.amount for part in alone.contributions) == pytest.approx(alone.score)


def test_a_run_mutes_its_own_rows_to_score_as_a_refresh_would(model):
    dataset = with_columns(DATA, Debt=DEBT.mask(NEW, DEBT * 1000))
    run = rank(dataset, Settings())
    assert run.report.drift[0].sentence.startswith("Debt seems to be in another unit")
    assert np.array_equal(run.scores.score, model.check_drift(dataset)[0].score(dataset).score)


def test_ordinary_growth_is_shown_and_still_counts(model):
    adapted, (drift,) = model.check_drift(with_columns(DATA, Debt=DEBT.mask(NEW, DEBT * 3)))
    assert (drift.change, adapted.muted) == (DriftKind.GROWTH, {})
    assert model.check_drift(DATA)[1] == ()


def test_another_shape_is_a_shift_and_no_growth(model):
    adapted, (drift,) = model.check_drift(with_columns(DATA, Debt=DEBT.mask(NEW, 2000 + DEBT / 10)))
    assert (drift.change, adapted.muted) == (DriftKind.SHIFT, {})


def test_a_missing_column_is_blank(model):
    (drift,) = model.check_drift(replace(DATA, columns=DATA.columns.drop(columns="Cash")))[1]
    assert (drift.column, drift.change) == ("Cash", DriftKind.BLANK)


def test_ratios_survive_when_all_amounts_change_unit_together():
    companies = generate_companies(companies=300, years=5).dataset()
    new, model = blank(companies), rank(companies, Settings()).model
    amounts = {name: companies.columns[name] * np.where(new, 1000, 1) for name in companies.items.values()}
    dataset = with_columns(companies, **amounts)
    after, before = model.check_drift(dataset)[0].score(dataset).score, model.score(companies).score
    assert np.corrcoef(np.log(after[new]), np.log(before[new]))[0, 1] > 0.9


def test_a_related_column_stands_in_for_a_muted_one():
    wobble = np.random.default_rng(0).lognormal(0, 0.3, len(DATA))
    dataset = with_columns(DATA, Interest=DEBT * wobble)
    run = rank(dataset, Settings(model="logistic"))
    muted = replace(run.model, muted={"2023-12-31": {"Debt": "unit"}})
    alone = replace(muted, ranker=replace(muted.ranker, ladder=None))
    errors = [np.abs(model.score(dataset).score - run.scores.score)[NEW].mean() for model in (muted, alone)]
    assert errors[0] < errors[1] / 2

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoring.inputs.exposure import Stakes
from scoring.model import Model
from scoring.options import SettingError
from scoring.ranking import rank
from scoring.results.capacity import Worklist
from scoring.settings import Settings
from tests.scoring.loans import borrowers, with_columns

RANDOM = np.random.default_rng(0)
BALANCE, SHARE = RANDOM.lognormal(9, 1, 400), RANDOM.uniform(0.2, 0.8, 400)
DATA = with_columns(borrowers(400, years=1), Balance=BALANCE)
CASES = DATA.outcome.to_numpy() == 1
QUICK = Settings(exposure="Balance", model="lda", folds=2)


@pytest.mark.parametrize("unit", [1, 1e3, 1e6])
@pytest.mark.parametrize("read", ["fraction", "percentage", "amount"])
def test_a_loss_gives_the_same_share_however_it_is_written(read, unit):
    loss = CASES * SHARE * {"fraction": 1, "percentage": 100, "amount": BALANCE / unit}[read]
    dataset = replace(with_columns(DATA, Balance=BALANCE / unit), loss=pd.Series(loss))
    stakes = Stakes.of(dataset, "Balance", CASES)
    assert stakes.read == read
    assert stakes.lost == pytest.approx(CASES * SHARE)


def test_expected_loss_is_money_and_adds_up_to_about_what_was_lost():
    run = rank(replace(DATA, loss=pd.Series(100 * SHARE * CASES), currency="EUR", unit=1e3), QUICK)
    assert run.scores.expected_loss.sum() == pytest.approx((SHARE * BALANCE)[CASES].sum(), rel=0.25)
    assert run.report.validation.gains.lost[-1] == pytest.approx((SHARE * BALANCE)[CASES].sum())
    assert run.report.unit == "in thousand EUR"


def test_without_losses_all_is_at_stake_and_a_blank_exposure_is_not_low():
    dataset = with_columns(DATA, Balance=[np.nan, -5, *BALANCE[2:]])
    run = rank(dataset, QUICK, worklist=Worklist(capacity=7))
    scores = run.scores
    assert scores.expected_loss[1:] == pytest.approx(scores.score[1:] * [0, *BALANCE[2:]])
    assert (scores.band[0], scores.band.count("high")) == ("not assessed", 7)
    first, third = Model.from_bytes(run.model.to_bytes()).explain(dataset, [0, 2])
    assert (
        first.reasons[0].sentence
        == scores.reasons[0][0].sentence
        == "Lacks Balance, so it has no expected loss"
    )
    assert (third.exposure, third.expected_loss) == (BALANCE[2], scores.expected_loss[2])


def test_a_percentile_is_never_made_money():
    scores = rank(DATA, Settings(exposure="Balance", use_outcomes=False)).scores
    assert scores.expected_loss is None
    assert scores.exposure == pytest.approx(BALANCE)


@pytest.mark.parametrize(
    ("column", "message"),
    [("Sector", "cannot be the exposure"), ("Nothing", "cannot be"), ("Cash", "far larger")],
)
def test_what_cannot_be_the_exposure_is_refused(column, message):
    with pytest.raises(SettingError, match=message):
        rank(replace(DATA, loss=pd.Series(BALANCE * CASES)), Settings(exposure=column))

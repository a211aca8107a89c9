import numpy as np
import pandas as pd
import pytest

from scoring.outcomes.screening import screen
from scoring.ranking import rank
from scoring.results.report import Cause
from scoring.settings import Settings
from tests.scoring.loans import borrowers, with_columns

DATA = borrowers(400, years=1)
FAILED = DATA.outcome.to_numpy() == 1
RANDOM = np.random.default_rng(3)
HALF, AMOUNT = RANDOM.random(400) < 0.5, RANDOM.lognormal(6, 1, 400)


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("Copy", FAILED * 1.0, Cause.LEAK),
        ("Copy with slips", (FAILED ^ (np.arange(400) % 50 == 0)) * 1.0, Cause.LEAK),
        ("Days overdue", np.where(FAILED, 90 + AMOUNT, AMOUNT % 95), Cause.LEAK),
        (
            "Status",
            pd.Categorical(np.where(FAILED, "Written off", np.where(HALF, "Paid", "Open"))),
            Cause.LEAK,
        ),
        ("Status number", np.where(FAILED, 2.0, np.where(HALF, 1, 3)), Cause.LEAK),
        ("Recovered", np.where(FAILED & HALF, AMOUNT, 0), Cause.LEAK),
        ("Next payment", np.where(FAILED, np.nan, AMOUNT), Cause.LEAK),
        ("Written off on", pd.Series(pd.date_range("2020", periods=400)).where(FAILED & HALF), Cause.LEAK),
        ("Line", np.arange(400.0), Cause.IDENTIFIER),
        ("CustomerNo", RANDOM.choice(10**8, 400, replace=False) * 1.0, Cause.IDENTIFIER),
        ("Contract", pd.Categorical([f"K{n}" for n in range(400)]), Cause.IDENTIFIER),
        ("Currency", pd.Categorical(["EUR"] * 400), Cause.CONSTANT),
        ("Salary", np.sort(RANDOM.choice(10**5, 400, replace=False)) * 1.0, None),
        ("Good predictor", FAILED * 2 + RANDOM.normal(size=400), None),
        ("Often blank", np.where(HALF, np.nan, AMOUNT), None),
        ("Branch", pd.Categorical(RANDOM.integers(150, size=400).astype(str)), None),
    ],
)
def test_leaks_and_identifiers_are_named_and_honest_columns_stay(name, values, cause):
    found = screen(with_columns(DATA, **{name: values}), (), DATA.outcome.to_numpy())
    assert [(one.column, one.cause) for one in found] == ([(name, cause)] if cause else [])


def test_a_leak_moves_no_score_unless_included_and_then_is_named():
    leaking = with_columns(DATA, Recovered=np.where(FAILED, AMOUNT, 0))
    run = rank(leaking, Settings())
    assert run.report.left_out[0].sentence == "Recovered is left out: its values give the outcome away."
    assert np.array_equal(run.scores.score, rank(DATA, Settings()).scores.score)
    forced = rank(leaking, Settings(include=["Recovered"])).report
    assert forced.implausible[0] == "Recovered"
    assert "implausibly well" in forced.warnings[0]

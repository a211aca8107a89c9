"""Like with like, pressure beside traces, what is not assessed, and the user's own signs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from scoring.concerns.distress import TWO_LOSSES, TWO_OUTFLOWS
from scoring.concerns.readings import Readings
from scoring.concerns.riskier import Riskier
from scoring.dataset import Dataset
from scoring.model import Model
from scoring.ranking import rank
from scoring.results.bands import Band
from scoring.settings import Settings
from tests.scoring.statements.tables import statements

COUNT = 120
USUAL = {
    "total_assets": 1000,
    "total_liabilities": 500,
    "current_assets": 400,
    "current_liabilities": 200,
    "receivables": 150,
    "retained_earnings": 200,
    "revenue": 1200,
    "ebit": 60,
    "net_income": 40,
    "operating_cash_flow": 80,
}


def book():
    """Two years of alike companies. The rows of the second year come first."""
    rng = np.random.default_rng(0)
    return pd.DataFrame({name: usual * rng.lognormal(0, 0.03, 2 * COUNT) for name, usual in USUAL.items()})


def ranked(table, concern, industries=None):
    keys = [f"C{number % COUNT}" for number in range(2 * COUNT)]
    dataset = statements(["2024-12-31"] * COUNT + ["2023-12-31"] * COUNT, keys=keys, **table)
    if industries:
        columns = dataset.columns.assign(sector=pd.Categorical(industries * 2))
        dataset = replace(dataset, columns=columns, industry="sector")
    result = rank(dataset, Settings(concern=concern))
    return result, dataset


def sentences(scores, row):
    return [reason.sentence for reason in scores.reasons[row]]


def test_a_thriving_company_with_stark_traces_outranks_one_under_mere_pressure():
    table = book()
    table.loc[0, ["net_income", "ebit", "operating_cash_flow", "receivables"]] = 150, 200, 190, 330
    table.loc[[1, COUNT + 1], ["net_income", "operating_cash_flow", "total_liabilities"]] = -60, -20, 800
    scores = ranked(table, "misstatement")[0].scores
    assert scores.score[0] > scores.score[1] and scores.band[0] == Band.HIGH
    assert scores.pressure[0] < 0.5 < 0.95 < scores.traces[0] and scores.pressure[1] > 0.95
    assert sentences(scores, 0)[0].startswith("Debtor days rose from ")
    assert scores.distress[0] < 0.8 < scores.distress[1]


def test_debt_is_held_against_the_industry_which_the_reason_names():
    table, industries = book(), ["Utilities"] * 40 + ["Software"] * 80
    table.loc[np.tile(np.arange(COUNT) <= 40, 2), "total_liabilities"] *= 1.6
    table.loc[[40, COUNT + 40], "total_liabilities"] = 800
    scores = ranked(table, "distress", industries)[0].scores
    assert scores.score[40] > np.quantile(scores.score[:40], 0.75)
    assert any(
        text.startswith("Liabilities are ") and "(Software industry: 50%)" in text
        for text in sentences(scores, 40)
    )


@pytest.mark.parametrize("concern", ["distress", "misstatement"])
def test_each_concern_quotes_the_median_of_all_peers_also_of_those_it_cannot_assess(concern):
    table, number = book(), np.tile(np.arange(COUNT), 2)
    table["total_assets"], table["total_liabilities"] = 1000, np.where(number < 70, 300, 500)
    table.loc[number < 70, table.columns.difference(["total_assets", "total_liabilities"])] = np.nan
    table.loc[number == 100, "total_liabilities"] = 990
    result, dataset = ranked(table, concern, ["Retail"] * COUNT)
    [explained] = result.model.explain(dataset, [100])
    said = [step.reason.sentence for step in explained.contributions]
    assert "Liabilities are 99% of assets (Retail industry: 30%)" in said


def test_liquidity_does_not_count_for_banks():
    table, industries = book(), ["Banks"] * 30 + ["Retail"] * 90
    before = ranked(table, "distress", industries)[0].scores
    table.loc[[0, COUNT], "current_liabilities"] = 480
    assert_allclose(ranked(table, "distress", industries)[0].scores.score, before.score)


def test_negative_equity_counts_only_without_good_earnings():
    table = book()
    rows = [0, 1, COUNT, COUNT + 1]
    table.loc[rows, ["total_liabilities", "retained_earnings"]] = 1150, -300
    table.loc[rows[::2], ["net_income", "ebit", "operating_cash_flow"]] = 140, 220, 200
    scores = ranked(table, "distress")[0].scores
    assert (scores.band[0], scores.band[1]) == (Band.LOW, Band.HIGH)


def test_a_row_without_traces_is_not_assessed_and_says_what_it_lacks():
    table = book().drop(columns="operating_cash_flow")
    result, _ = ranked(table, "misstatement")
    scores = result.scores
    assert np.isnan(scores.score[COUNT:]).all() and set(scores.band[COUNT:]) == {Band.NOT_ASSESSED}
    assert sentences(scores, COUNT) == ["Lacks last year's figures and operating cash flow"]
    assert 0 < scores.coverage[COUNT] < scores.coverage[0] < 1
    assert not np.isnan(scores.distress).any()
    assert "accruals" not in result.report.why and "published" not in result.report.why
    [accruals] = [sign for sign in result.report.signs if sign.label == "Accruals to assets"]
    assert (accruals.rows, accruals.lacks) == (0, "operating cash flow")
    [dechow] = [sign.lacks for sign in result.report.signs if sign.label == "Dechow F"]
    assert "issued" in dechow and "preferred" not in dechow  # That counts as nil where it is not given.


def test_a_stored_model_gives_both_concerns_for_one_entity_as_among_all():
    result, dataset = ranked(book(), "distress", ["Retail", "Mining", "Utilities"] * 40)
    [alone] = Model.from_bytes(result.model.to_bytes()).explain(dataset.take([5, COUNT + 5]), [0])
    for name in ("score", "distress", "misstatement", "pressure", "traces", "coverage"):
        assert getattr(alone, name) == pytest.approx(getattr(result.scores, name)[5])


def test_breaches_of_limits_come_first_and_the_rest_follow_the_directions():
    loans = pd.DataFrame(
        {
            "rate": [5, 20, 10, 6, 7, np.nan],
            "income": [90, 10, 50, 80, 70, np.nan],
            "dti": [0.45, 0.1, 0.2, 0.3, 0.4, 0.1],
        }
    )
    signs = Riskier("rate", "high"), Riskier("income", "low"), Riskier("dti", "over", "40%", 0.4)
    dataset = Dataset(pd.Series(list("abcdef")), loans, percentages=("dti",))
    result = rank(dataset, Settings(riskier=signs))
    assert (-result.scores.score).argsort().tolist() == [0, 1, 2, 4, 3, 5]
    assert sentences(result.scores, 0)[0].startswith("dti is 45%, over the limit of 40%")
    assert sentences(result.scores, 5) == ["Lacks rate and income"]
    assert_allclose(Model.from_bytes(result.model.to_bytes()).score(dataset).score, result.scores.score)


def test_a_lone_thriving_client_is_high_for_stark_traces_and_else_low():
    table = pd.DataFrame([USUAL] * 3, dtype=float).assign(net_income=120, operating_cash_flow=[150, 150, 20])
    table.loc[2, "receivables"] = 300
    dataset = statements(["2022-12-31", "2023-12-31", "2024-12-31"], **table)
    assert rank(dataset, Settings(concern="misstatement")).scores.band[1:] == [Band.LOW, Band.HIGH]


def test_results_without_a_balance_sheet_are_not_assessed():
    table = book()
    table.loc[0, ["total_assets", "total_liabilities", "current_assets", "current_liabilities"]] = np.nan
    scores = ranked(table, "distress")[0].scores
    assert (scores.band[0], sentences(scores, 0)[0][:18]) == (Band.NOT_ASSESSED, "Lacks total assets")


def lone(**last_year):
    table = pd.DataFrame([USUAL] * 2, dtype=float).drop(columns="operating_cash_flow")
    for name, value in last_year.items():
        table.loc[1, name] = value
    dataset = statements(["2023-12-31", "2024-12-31"], **table)
    return rank(dataset, Settings(concern="misstatement")).scores.band[1]


def test_without_peers_a_trace_is_no_starker_because_others_are_blank():
    assert [lone(receivables=amount) for amount in (185, 200, 260)] == [Band.LOW, Band.LOW, Band.HIGH]


def test_a_gross_loss_that_narrows_is_no_trace():
    table = book().assign(cost_of_sales=lambda t: 0.7 * t.revenue)
    table.loc[[0, COUNT], "cost_of_sales"] = 2400, 9600
    table.loc[1, "cost_of_sales"] = 500
    scores = ranked(table, "misstatement")[0].scores
    assert scores.traces[0] < 0.9 < scores.traces[1]


@pytest.mark.parametrize(
    ("industry", "income", "counts"), [("Retail", 20, False), ("Retail", -20, True), ("Mining", 20, True)]
)
def test_few_quick_assets_do_not_count_against_a_shop_that_makes_a_profit(industry, income, counts):
    table = book().assign(inventory=lambda t: t.total_assets / 20)
    table.loc[0, ["inventory", "net_income"]] = 240, income
    result, dataset = ranked(table, "distress", [industry] * COUNT)
    [explained] = result.model.explain(dataset, [0])
    raising = {step.reason.code for step in explained.contributions if step.amount > 0}
    assert ("quick_ratio" in raising) == counts


def test_two_weak_first_quarters_are_not_two_weak_years():
    table = pd.DataFrame([USUAL] * 2, dtype=float).assign(net_income=-5, operating_cash_flow=-20)
    years = replace(statements(["2023-03-31", "2024-03-31"], **table), filed=True)
    quarters = replace(years, period_months=pd.Series([3, 3]))
    assert Readings(years).values([TWO_LOSSES, TWO_OUTFLOWS])[:, 1].tolist() == [1, 1]
    assert np.isnan(Readings(quarters).values([TWO_LOSSES, TWO_OUTFLOWS])).all()


def test_a_bank_with_two_losses_is_not_described_by_the_earlier_one():
    table = book()
    table.loc[[0, COUNT], "net_income"] = -15
    scores = ranked(table, "distress", ["Banks"] * 30 + ["Retail"] * 90)[0].scores
    assert sentences(scores, 0)[0].startswith("Losses two years running, the latest 1.")


def test_what_got_better_never_explains_a_rise():
    table = book()
    table.loc[COUNT, ["net_income", "operating_cash_flow", "total_liabilities"]] = 44, 90, 480
    table.loc[0, ["net_income", "operating_cash_flow", "total_liabilities"]] = 150, 190, 300
    table.loc[0, "receivables"] = 330
    result, dataset = ranked(table, "misstatement")
    [explained] = result.model.explain(dataset, [0])
    change, moved = explained.change, {m.now.code: m.amount for m in explained.change.movements}
    assert change.previous_score < 0.5 < 0.95 < explained.score
    assert max(moved, key=moved.get) == "excess_receivables"
    assert max(moved.get(code, 0) for code in ("return_on_assets", "liabilities_to_assets")) <= 0
    assert abs(change.base_change) < 0.1

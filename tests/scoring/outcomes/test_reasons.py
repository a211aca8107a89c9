"""Reasons are sentences that an auditor can repeat."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from finaudit.demo.companies import generate_companies
from scoring.features.columns import Columns
from scoring.features.feature import Feature, Trend
from scoring.features.pairs import Difference, Quotient
from scoring.features.table import Design
from scoring.ranker import Attribution, Reason
from scoring.ranking import rank
from scoring.results.explanations import top_reasons
from scoring.settings import Settings
from tests.scoring.loans import blank, borrowers, with_columns

COMPANIES = generate_companies(companies=150, years=4).dataset()


def feature_of(dataset, label):
    design, _ = Design.choose(dataset, Columns.of(dataset.columns), ~blank(dataset))
    return next(feature for feature in design.features if feature.label == label)


@pytest.mark.parametrize(
    ("label", "value", "peer", "sentence"),
    [
        ("Revenue growth", -0.16, 0.04, "Revenue fell by 16% in a year (portfolio: rose by 4.0%)"),
        ("Revenue growth", 0, -1e-5, "Revenue did not change (portfolio: hardly changed)"),
        ("Liabilities to assets", 1.4, 0.5, "Liabilities are 1.40 times assets (portfolio: 0.50 times)"),
        ("Current ratio", 0.016, 5.4, "Current assets are 1.6% of current liabilities (portfolio: 540%)"),
        ("Net margin", -4.86, 0.05, "The net loss is 486% of revenue (portfolio: a profit of 5.0%)"),
        (
            "Gross margin, change",
            -0.25,
            0.01,
            "Gross margin fell by 25 points in a year (portfolio: rose by 1.0 points)",
        ),
    ],
)
def test_changes_have_a_direction_and_shares_read_naturally(label, value, peer, sentence):
    assert replace(feature_of(COMPANIES, label), peer=peer).reason(value).sentence == sentence


def test_an_amount_has_its_unit_where_that_is_known():
    name = COMPANIES.items["net_income"]
    amount = replace(feature_of(replace(COMPANIES, unit=1e6, currency="USD"), name), peer=12)
    assert amount.reason(-2913).sentence == f"{name} is −2,913 million USD (portfolio: 12 million USD)"


@pytest.mark.parametrize("use_outcomes", [True, False])
def test_a_percentage_is_said_as_one(use_outcomes):
    dataset = borrowers(200, years=1)
    rate = np.where(
        dataset.columns["Debt"] == dataset.columns["Debt"].max(), 0.903, dataset.columns["Debt"] / 1e5
    )
    dataset = replace(dataset, columns=pd.DataFrame({"Rate": rate}), percentages=("Rate",))
    model = rank(dataset, Settings(use_outcomes=use_outcomes)).model
    (found,) = model.explain(dataset, [rate.argmax()])
    assert found.reasons[0].sentence.startswith("Rate is 90.3% (portfolio: 0.")


def test_the_trend_of_a_plain_figure():
    trend = Trend("Rate", "Rate, change", ("Rate",), 0.005, "%")
    assert trend.reason(-0.02).sentence == (
        "Rate fell by 2 points since the previous period (portfolio: rose by 0.5 points)"
    )


FEES, PAY = Feature("Fees", "Fees", ("Fees",), 4000), Feature("Pay", "Pay", ("Pay",), 50_000)
RATE, AGE = Feature("Rate", "Rate", ("Rate",), 0.1, "%"), Feature("Age", "Age", ("Age",), 0.5)


@pytest.mark.parametrize(
    ("kind", "sides", "values", "sentence"),
    [
        (Quotient, (FEES, PAY), (900, 300, 3), "Fees are 900 and Pay is 300: a ratio of 3 (portfolio: 0.08)"),
        (Difference, (FEES, PAY), (5, 3, 2), "Fees are 5 and Pay is 3: a difference of 2 (portfolio: 0.08)"),
        (Quotient, (FEES, PAY), (9, 0, np.nan), "Fees are 9 while Pay is 0 (portfolio: 4,000 and 50,000)"),
        (
            Quotient,
            (FEES, PAY),
            (np.nan, 3, np.nan),
            "Fees are blank while Pay is 3 (portfolio: 4,000 and 50,000)",
        ),
        (Difference, (RATE, AGE), (0.9, 2, -1.1), "Rate is 90% while Age is 2 (portfolio: 10% and 0.5)"),
        (Quotient, (AGE, PAY), (2, 400, 0.005), "Age is 2 while Pay is 400 (portfolio: 0.5 and 50,000)"),
    ],
)
def test_a_pair_names_both_figures_and_mixes_no_units(kind, sides, values, sentence):
    pair = kind("", "", tuple(side.label for side in sides), 0.08)
    assert pair.reason_from(values[2], sides, values[:2]).sentence == sentence


def test_a_category_says_how_common_its_level_is():
    dataset = borrowers(8, years=1)
    dataset = with_columns(dataset, Term=pd.Categorical(["Long", "Long", None, *["Short"] * 5]))
    term = feature_of(dataset, "Term")
    assert term.reason(0).sentence == "Term is Long (as for 25% of the portfolio)"
    assert term.reason(np.nan).sentence == "Term is blank (as for 12% of the portfolio)"


@pytest.mark.parametrize(
    ("label", "changes", "row", "because"),
    [
        ("Return on equity", {"equity": -5.0}, 1, "equity is negative"),
        ("Net margin", {"revenue": 0.0}, 1, "revenue is zero"),
        ("Receivable days", {"receivables": np.nan}, 1, "receivables are blank"),
        ("Revenue growth", {}, 0, "earlier figures are missing"),
    ],
)
def test_a_blank_ratio_says_why(label, changes, row, because):
    columns = COMPANIES.columns.copy()
    for item, value in changes.items():
        columns.loc[row, COMPANIES.items[item]] = value
    design, table = Design.choose(replace(COMPANIES, columns=columns), Columns.of(columns), ~blank(COMPANIES))
    place = [feature.label for feature in design.features].index(label)
    reason = design.features[place].blank_because(table.causes[row, place])
    assert reason.sentence == f"{label} cannot be computed because {because}"
    assert np.isnan(table.values[table.causes >= 0]).all()


def test_the_explanations_of_a_run_name_the_cause_of_a_blank():
    explained = rank(COMPANIES, Settings(folds=2)).model.explain(COMPANIES, range(40), change=False)
    said = {part.reason.sentence for found in explained for part in found.contributions}
    assert "Revenue growth cannot be computed because earlier figures are missing" in said


def test_a_trifle_is_no_reason():
    found = Attribution(
        np.zeros(1), np.array([[0.004, 0.4, 0.1]]), lambda _, group: Reason("", "", str(group))
    )
    assert [reason.sentence for reason in top_reasons(found)[0]] == ["1", "2"]

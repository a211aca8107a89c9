import math

import pytest

from scoring.statements.figures import Figures
from scoring.statements.formula import names_in
from scoring.statements.published import PUBLISHED
from scoring.statements.working import working_of
from tests.scoring.statements.tables import statements, three_years


def from_terms(score, values):
    formula = PUBLISHED[score].expression
    for name, value in zip(names_in(formula), values, strict=True):
        formula = formula.replace(name, f"({value})")
    return Figures(three_years()).compute(formula)[0]


def test_beneish_gives_its_worked_values():
    worked = [0.8281, 0.9938, 0.6864, 1.0626, 0.7583, 0.9664, -0.0586, 0.9307]
    assert from_terms("beneish_m", worked) == pytest.approx(-2.99, abs=0.005)
    assert from_terms("beneish_m", [1, 1, 1, 1, 1, 1, 0, 1]) == pytest.approx(-2.48)


def test_dechow_gives_enron_its_published_score():
    enron = [0.01659, 0.17641, 0.00718, 0.79975, 1.33335, -0.01285, 1]
    assert from_terms("dechow_f", enron) == pytest.approx(2.76, abs=0.005)


def test_altman_scores_match_hand_calculations():
    figures = Figures(three_years())
    assert figures["altman_z"][2] == pytest.approx(0.2304 + 0.336 + 0.396 + 1.2 + 1.6)
    assert figures["altman_z_prime"][2] == pytest.approx(0.137664 + 0.20328 + 0.37284 + 0.33 + 1.5968)
    assert figures["altman_z_double_prime"][2] == pytest.approx(1.25952 + 0.7824 + 0.8064 + 0.825)


def test_beneish_indices_match_hand_calculations():
    figures = Figures(three_years())
    indices = [figures[name][2] for name in ("dsri", "gmi", "aqi", "sgi", "depi", "sgai", "tata", "lvgi")]
    assert indices == pytest.approx([1.2, 40 / 35, 1.6, 1.25, 650 / 600, 0.9, 0.04, 0.96])


def test_dechow_inputs_match_hand_calculations():
    figures = Figures(three_years())
    terms = [figures[name][2] for name in names_in(PUBLISHED["dechow_f"].expression)]
    working, noncurrent, financial = (410 - 260) - (300 - 200), (750 - 100) - (600 - 50), -350 + 300
    accruals = (working + noncurrent + financial) / 1125
    expected = [accruals, 80 / 1125, 30 / 1125, 610 / 1250, 1920 / 1580 - 1, 100 / 1125 - 80 / 950, 1]
    assert terms == pytest.approx(expected)


def test_dechow_takes_unstated_preferred_stock_as_nil():
    unstated, nil = three_years(without=["preferred_stock"]), three_years(preferred_stock=[0, 0, 0])
    assert Figures(unstated)["dechow_f"][2] == Figures(nil)["dechow_f"][2]
    assert working_of(Figures(unstated), "dechow_f", 2).notes == (
        "No preferred stock is stated, so it is taken as nil.",
    )


def test_ohlson_matches_a_hand_calculation():
    size = math.log(1250e6 / 485)
    rest = 6.03 * 0.56 - 1.43 * 0.192 + 0.0757 * 0.52 - 2.37 * 0.08 - 1.83 * 200 / 700 - 0.521 * 20 / 180
    assert Figures(three_years(unit=1e6))["ohlson_o"][2] == pytest.approx(-1.32 - 0.407 * size + rest)


def test_dechows_issuance_needs_only_one_positive_input():
    blank = math.nan
    issued = {"equity_issued": [5, blank, 0, 0, blank], "debt_issued": [blank, 5, 0, blank, blank]}
    found = Figures(statements([f"{year}-12-31" for year in range(2020, 2025)], **issued))["issuance"]
    assert found.tolist() == pytest.approx([1, 1, 0, blank, blank], nan_ok=True)


def test_piotroski_counts_its_signals():
    # Profit, cash flow, a higher return (10% after 8.9%), less debt to assets and faster turnover.
    assert Figures(three_years())["piotroski_f"][2] == 5


@pytest.mark.parametrize(
    ("score", "value", "reading"),
    [
        ("altman_z", 1.80, "Distress zone"),
        ("altman_z", 1.81, "Grey zone"),
        ("altman_z", 2.99, "Grey zone"),
        ("beneish_m", -1.78, "Not flagged"),
        ("beneish_m", -1.77, "Flagged"),
        ("dechow_f", 2.45, "High risk"),
    ],
)
def test_limits_fall_on_the_published_side(score, value, reading):
    assert PUBLISHED[score].zone(value).reading == reading


# The means of the quarters in the BEA's implicit price deflator of GDP (FRED's GDPDEF), with 2017 as 100.
@pytest.mark.parametrize(
    ("year", "deflator"),
    [
        (1979, 36.11),
        (1982, 45.76),
        (1995, 66.94),
        (2007, 86.35),
        (2016, 98.24),
        (2022, 118.01),
        (2025, 128.96),
    ],
)
def test_the_price_index_follows_the_official_deflator(year, deflator):
    index = Figures(statements([f"{year}-12-31"], total_assets=[1]))["price_index"][0]
    assert index == pytest.approx(100 * deflator / 18.28, rel=0.06)


def test_beneish_sets_aqi_to_one_where_last_year_had_no_other_assets():
    years = ["2023-12-31", "2024-12-31"]
    figures = Figures(statements(years, total_assets=[10, 16], current_assets=[6, 11], ppe=[4, 4]))
    assert figures["aqi"][1] == 1
    assert "AQI is set to the neutral 1" in working_of(figures, "aqi", 1).notes[0]
    assert math.isnan(Figures(statements(years, total_assets=[10, 16], current_assets=[6, 11]))["aqi"][1])

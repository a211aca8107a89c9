import random
from dataclasses import replace
from itertools import product

import pandas as pd
import pytest

from finaudit.cli import main
from finaudit.readers.files import open_table
from finaudit.readers.report import RemarkKind
from scoring.concerns.distress import DISTRESS
from scoring.concerns.readings import Readings
from scoring.concerns.wording import sign_reason
from scoring.ranking import rank
from scoring.settings import Settings
from scoring.statements.figures import Figures, basis_of, compute_ratios
from scoring.statements.working import working_of
from tests.readers.filings.filed import HALF_2024, YEAR_2023, YEAR_2024, data_set, filing, flows, sheet
from tests.readers.views import observations


@pytest.fixture
def read(tmp_path):
    return lambda *filings: observations(data_set(tmp_path / "q.zip", *filings))


def latest(found):
    return compute_ratios(found.dataset).iloc[-1]


def remark(found, measure):
    return working_of(Figures(found.dataset), measure, len(found.dataset) - 1).remark


def test_one_interim_report_compares_with_a_year_earlier_and_annualises_the_rest(read):
    found = read(HALF_2024)
    assert latest(found)[["net_margin", "revenue_growth", "return_on_assets"]].tolist() == [0.12, 0.25, 0.1]
    assert basis_of(Figures(found.dataset))[-1] == "annualised"
    assert remark(found, "return_on_assets") == "from 6 months, annualised"


def test_a_trailing_year_is_the_last_year_plus_this_year_to_date_less_last_years(read):
    found = read(YEAR_2023, HALF_2024)
    assert latest(found)["return_on_assets"] == (90 + 60 - 30) / 1200
    assert latest(found)["net_margin"] == 120 / (800 + 500 - 400)
    assert basis_of(Figures(found.dataset))[-1] == "trailing year"
    assert latest(found)["revenue_growth"] == 0.25  # Not a trailing year against an annualised one.


def test_a_newer_filing_leaves_a_company_no_less_assessed(read):
    before, after = read(YEAR_2023), read(YEAR_2023, HALF_2024)
    assert latest(after)[latest(before).notna()].notna().all()
    assert latest(after)["asset_growth"] == 0.25
    assert remark(after, "asset_growth") == "as of 31 Dec 2023"
    fragment = filing("2024-03-31", 3, {("2024-03-31", 3): {"NetIncomeLoss": 5}})
    assert latest(read(YEAR_2023, fragment)).equals(latest(before))


def test_a_seasonal_quarter_does_not_stand_for_a_year_that_is_known(read):
    statements = {("2024-03-31", 0): sheet(1000)}
    statements |= {(day, 3): flows(100, -5, GrossProfit=10) for day in ("2024-03-31", "2023-03-31")}
    found = read(YEAR_2023, filing("2024-03-31", 3, statements))
    assert Figures(found.dataset)["two_losses"][-1] == 0
    assert pd.isna(latest(found)["gross_margin"])  # The year has none, and the rest is a trailing year.


def test_a_reason_quotes_the_period_that_its_sign_was_read_in(read):
    sign = next(sign for sign in DISTRESS if sign.measure.name == "return_change")
    readings = Readings(read(YEAR_2023, HALF_2024).dataset)
    reason = sign_reason(sign, readings, 3, sign.read(readings)[3], None)
    assert reason.sentence == "Return on assets rose from 6.2% to 9.0%, as of 31 Dec 2023"


def test_a_ratio_that_has_lost_its_meaning_does_not_keep_its_old_value(read):
    deficit = sheet(1000, Liabilities=1100, StockholdersEquity=-100)
    quarter = filing("2024-03-31", 3, {("2024-03-31", 0): deficit, ("2024-03-31", 3): flows(200, -500)})
    assert pd.isna(latest(read(YEAR_2023, quarter))["return_on_equity"])


def test_figures_are_as_first_reported_with_their_revisions_beside_them(read):
    found = read(YEAR_2024, YEAR_2023)
    assert found.history.periods["net_income"].tolist() == [50, 90, 100]
    assert found.history.periods["revised"].fillna(-1).tolist() == [-1, 1, -1]
    assert found.history.revisions[["item", "first", "revised", "large"]].values.tolist() == [
        ["net_income", 90, -10, True],
        ["revenue", 800, 790, False],
    ]
    assert found.report.of(RemarkKind.REVISED)[0].message.startswith(
        "COMPANY 1, year to 31 Dec 2023: net income of 90"
    )


def test_a_periodic_report_outranks_other_forms(read):
    def other(form, filed):
        return filing("2023-12-31", 12, {("2023-12-31", 12): flows(8, 0.09)}, form=form, filed=filed)

    found = read(other("8-K", "2024-01-15"), YEAR_2023, other("DEF 14A", "2024-04-01"))
    assert latest(found)["return_on_assets"] == 0.09
    assert found.history.revisions.empty


def test_a_transition_period_keeps_its_length_and_is_named(read):
    statements = {
        ("2024-09-30", 0): sheet(900),
        ("2024-09-30", 9): flows(600, -45),
        ("2024-09-30", 12): flows(1, 1),
    }
    found = read(YEAR_2023, filing("2024-09-30", 12, statements, form="10-KT"))
    assert found.dataset.period_months.tolist() == [12, 12, 9]
    assert latest(found)["return_on_assets"] == -60 / 900
    assert any("COMPANY 1 reports on 9 months" in f.message for f in found.report.findings)


def test_a_filing_in_the_wrong_scale_is_put_right_by_another(read):
    statements = {
        ("2024-03-31", 0): sheet(1.1),
        ("2023-12-31", 0): sheet(1),
        ("2024-03-31", 3): flows(0.2, 0.03),
    }
    found = read(YEAR_2023, filing("2024-03-31", 3, statements))
    assert found.history.periods["total_assets"].iat[-1] == pytest.approx(1100)
    assert found.history.revisions.empty
    assert any("multiplied by 1,000" in f.message for f in found.report.findings)


def any_filings(rng):
    """Of two companies, with any of their statements missing or revised."""
    for cik, year, months in rng.sample(list(product((1, 2), (2022, 2023), (3, 6, 9, 12))), 5):
        end, earlier = (str(pd.Period(f"{y}-{months:02}").end_time.date()) for y in (year, year - 1))
        statements = {(day, 0): sheet(rng.choice((900, 1000))) for day in (end, f"{year - 1}-12-31")}
        statements |= {
            (day, months): flows(rng.choice((0, 800)), rng.choice((-5, 90))) for day in (end, earlier)
        }
        yield filing(end, months, dict(rng.sample(list(statements.items()), rng.randint(1, 4))), cik=cik)


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_filings_changes_nothing(tmp_path, seed):
    filings = list(any_filings(random.Random(seed)))
    whole = open_table(data_set(tmp_path / "all.zip", *filings)).history
    filings.append(filings[0])
    joined, *others = (open_table(data_set(tmp_path / "one.zip", one)).history for one in filings)
    for other in others:
        joined += other.unseen_by(joined)
    pd.testing.assert_frame_equal(joined.periods, whole.periods)
    pd.testing.assert_frame_equal(joined.revisions, whole.revisions)


@pytest.mark.parametrize("command", ["ratios", "rank"])
def test_commands_name_the_filers(tmp_path, command):
    weak = {
        ("2023-12-31", 0): sheet(500, Liabilities=600, StockholdersEquity=-100),
        ("2023-12-31", 12): flows(90, -70),
    }
    file = data_set(tmp_path / "q.zip", YEAR_2023, HALF_2024, filing("2023-12-31", 12, weak, cik=2))
    assert main([command, str(file), "--out", str(tmp_path / "out.csv")]) == 0
    result = pd.read_csv(tmp_path / "out.csv")
    assert result["name"].tolist() == [f"COMPANY {cik}" for cik in result["cik"]]


def test_one_real_quarter_gives_margins_and_growth(shared_data):
    found = observations(shared_data / "sec" / "2010q2.zip")
    ratios = compute_ratios(found.dataset, ["net_margin", "revenue_growth", "ppe"]).set_index(
        found.dataset.keys
    )
    financial = found.dataset.columns["sic"].str.match("6[0-7]..").to_numpy()
    ratios = ratios[~financial & ~ratios.index.duplicated(keep="last")]
    assert ratios["net_margin"].count() >= 0.95 * 416
    assert ratios["revenue_growth"].count() >= 0.92 * 416
    assert ratios.loc["92103", "ppe"] == 22_394e6


@pytest.mark.parametrize("learnt", [True, False])
def test_the_reasons_of_any_model_say_what_was_annualised(read, learnt):
    def company(cik):
        end, months = ("2024-03-31", 3) if cik % 2 else ("2023-12-31", 12)
        income = (cik - 30) ** 3 / 1000 * months / 12
        return filing(
            end, months, {(end, 0): sheet(1000), (end, months): flows(75 * months, income)}, cik=cik
        )

    dataset = read(*map(company, range(100))).dataset
    ciks = dataset.keys.astype(int)
    dataset = replace(dataset, outcome=((ciks < 30) != (ciks % 9 == 0)) * 1.0) if learnt else dataset
    run = rank(dataset, Settings() if learnt else Settings(concern="unusual"))
    marked = {
        (cik % 2, ", from 3 months, annualised" in reason.sentence)
        for cik, reasons in zip(ciks, run.scores.reasons, strict=True)
        for reason in reasons
        if "Net income" in reason.columns
    }
    assert marked == {(1, True), (0, False)}

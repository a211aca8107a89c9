from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from clustering.segmentation import segment
from clustering.settings import Settings as Grouping
from scoring.dataset import Dataset
from scoring.model import Model
from scoring.ranking import rank
from scoring.settings import Settings
from scoring.text.corpus import Corpus
from scoring.text.family import Reported, with_reports
from scoring.text.profile import TextMeasures
from tests.scoring.text.test_measures import TRADES, about

DOUBT = "These losses raise substantial doubt about our ability to continue as a going concern."
FORM = "Item 7. Management's Discussion\n\n{}\n\nItem 8. Financial Statements\n\n{}"
TRADE = [*TRADES]


def companies(count, years=(2023,), doubted=(), outcome=None):
    rows = [(f"C{n}", n, year) for year in years for n in range(count)]
    random = np.random.default_rng(0)
    figures = {"total_assets": 100.0, "total_liabilities": random.uniform(30, 70, len(rows))}
    figures |= {"net_income": random.uniform(2, 9, len(rows))}
    columns = pd.DataFrame(figures).assign(trade=pd.Categorical([TRADE[n % 3] for _, n, _ in rows]))
    dataset = Dataset(
        pd.Series([key for key, _, _ in rows]),
        columns,
        pd.Series(pd.to_datetime([f"{year}-12-31" for _, _, year in rows])),
        pd.Series(12, columns.index),
        None if outcome is None else pd.Series([outcome(n, year) for _, n, year in rows], dtype=float),
        items={name: name for name in figures},
        industry="trade",
    )
    texts = [FORM.format(about(TRADE[n % 3], n + year) * 2, DOUBT * (n in doubted)) for _, n, year in rows]
    reports = [
        (key, date(year, 12, 28), TextMeasures.of(t)) for (key, _, year), t in zip(rows, texts, strict=True)
    ]
    return dataset, reports


def test_a_row_reads_its_own_periods_report_or_the_last_but_never_a_later_one():
    ends = ["2023-09-30", "2023-12-31", "2024-03-31", "2024-12-31", "2023-12-31"]
    dataset = Dataset(pd.Series([*"aaaab"]), pd.DataFrame(index=range(5)), pd.Series(pd.to_datetime(ends)))
    reported = Reported(
        Corpus.of(
            [("a", date(2024, 1, 2), TextMeasures.of("")), ("a", date(2021, 1, 2), TextMeasures.of(""))]
        )
    )
    assert reported.places(dataset).tolist() == [-1, 0, 0, -1, -1]
    assert reported.places(replace(dataset, period_end=None)).tolist() == [0, 0, 0, 0, -1]


@pytest.mark.parametrize("count", [6, 40])
def test_a_disclosure_is_a_sign_that_its_reason_quotes_and_a_clean_report_moves_nothing(count):
    dataset, reports = companies(count, doubted=[4])
    whole = with_reports(dataset, Corpus.of(reports))
    run = rank(whole, Settings())
    assert run.scores.score.argmax() == 4
    assert run.scores.reasons[4][0].sentence.startswith("The report discloses doubt about going concern")
    assert run.scores.reasons[4][0].sentence.endswith(f": “{DOUBT}”")
    alone = Model.from_bytes(run.model.to_bytes()).explain(whole.take([4]), [0])[0]
    assert alone.reasons == run.scores.reasons[4]
    clean = with_reports(dataset, Corpus.of(companies(count)[1]))
    assert rank(clean, Settings()).scores.score == pytest.approx(rank(dataset, Settings()).scores.score)


def test_a_clean_report_does_not_assess_a_row_without_figures():
    dataset, reports = companies(30, doubted=[1])
    dataset.columns.iloc[:2, :3] = np.nan
    scores = rank(with_reports(dataset, Corpus.of(reports)), Settings()).scores.score
    assert np.isnan(scores[:3]).tolist() == [True, False, False]


def test_a_model_learns_from_text_and_reads_later_reports_with_its_frozen_topics():
    doubted = range(0, 150, 5)
    dataset, reports = companies(
        150, (2023, 2024), doubted, lambda n, year: np.nan if year > 2023 else (n % 5 == 0) != (n % 17 == 0)
    )
    whole = with_reports(dataset, Corpus.of(reports))
    run = rank(whole, Settings())
    assert set(np.argsort(-run.scores.score[150:])[:25]) <= set(doubted)
    assert DOUBT in run.scores.reasons[150 + run.scores.score[150:].argmax()][0].sentence
    earlier = rank(with_reports(dataset.take(slice(150)), Corpus.of(reports[:150])), Settings())
    assert (earlier.scores.score == run.scores.score[:150]).all()
    one = with_reports(dataset.take([5, 155]), Corpus.of([reports[5], reports[155]]))
    assert Model.from_bytes(earlier.model.to_bytes()).score(one).score == pytest.approx(
        run.scores.score[[5, 155]]
    )


def test_peer_groups_on_topics_are_the_trades():
    dataset, reports = companies(6, (2021, 2022, 2023))
    found = segment(with_reports(dataset, Corpus.of(reports)), Grouping(k=3, columns=("report_topics",)))
    assert len(set(zip(found.numbers, dataset.columns["trade"], strict=True))) == 3
    assert all(group.name.startswith("About ") for group in found.groups)


@pytest.mark.parametrize("count", [8, 60])
@pytest.mark.parametrize("concern", [None, "misstatement"])
def test_without_statements_disclosures_lead_the_ranking_and_each_is_quoted(count, concern):
    dataset, reports = companies(count)
    weak = "We identified a material weakness in our controls."
    for n, said in ((2, f"{DOUBT} {weak}"), (5, weak)):
        reports[n] = (*reports[n][:2], TextMeasures.of(FORM.format(about(TRADE[n % 3], n) * 2, said)))
    whole = with_reports(
        replace(dataset, columns=dataset.columns[["trade"]], items={}), Corpus.of(reports[1:])
    )
    run = rank(whole, Settings(concern=concern))
    assert np.argsort(-run.scores.score)[:2].tolist() == [2, 5]
    assert np.isnan(run.scores.score[0]) == bool(concern)  # It has no report.
    assert not np.isnan(run.scores.score[1:]).any()
    quoted = [{reason.sentence.partition("“")[2][:-1] for reason in run.scores.reasons[n]} for n in (2, 5)]
    assert quoted[0] >= {DOUBT, weak} and weak in quoted[1]
    assert Model.from_bytes(run.model.to_bytes()).score(whole.take([5])).score == run.scores.score[5]


def test_a_clean_report_is_not_unusual_among_many_that_disclose():
    dataset, reports = companies(60, doubted=range(1, 60))
    whole = with_reports(replace(dataset, columns=dataset.columns[["trade"]], items={}), Corpus.of(reports))
    assert rank(whole, Settings()).scores.score.argmin() == 0

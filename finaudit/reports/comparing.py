"""Learn a portfolio's topics, and store where each report stands."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clustering.on_topics import peers_on_topics
from finaudit.bulk import change_rows, insert_rows
from finaudit.jobs.attempt import Attempt
from finaudit.portfolios.data.tables import portfolio_table
from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.reports.stored import corpus_of
from finaudit.reports.models import Comparison, Standing
from scoring.text.corpus import Corpus
from scoring.text.disclosures import DISCLOSURES
from scoring.text.industries import IndustryTopics, industry_names
from scoring.text.topics import Topics

_MAIN_SHARE, _MAIN_TOPICS = 0.03, 8


def compare_reports(attempt: Attempt) -> None:
    portfolio = Portfolio.objects.get(pk=attempt.job.portfolio_id or 0)
    for old in portfolio.report_comparisons.filter(is_current=False):
        change_rows(old.standings.all(), None)
        old.delete()
    attempt.progress(0, "Reading the reports")
    frozen = portfolio_table(portfolio)
    entities = pd.DataFrame({"entity": frozen.entity_ids, "industry": industry_names(frozen.dataset)})
    # An entity's industry is the last that it declared.
    entities = entities.mask(entities == "").groupby(frozen.dataset.keys).last().fillna({"industry": ""})
    corpus, ids = corpus_of(portfolio, portfolio.schema, set(entities.index))

    attempt.progress(0.3, "Learning the topics")
    topics = Topics.learn(corpus.profiles, corpus.keys)
    comparison = Comparison.objects.create(
        portfolio=portfolio,
        topics=topics.names if topics else [],
        medians=corpus.measures.dropna(axis=1, how="all").median().to_dict(),
        report_count=len(corpus),
    )
    attempt.progress(0.7, "Finding each report's nearest peers")
    rows = entities.loc[list(corpus.keys)].reset_index(drop=True).assign(comparison=comparison.pk, report=ids)
    rows = _with_topics(rows, corpus, topics).assign(rewritten=corpus.measures["rewritten"])
    labels = [[DISCLOSURES[name].label for name in profile.disclosures] for profile in corpus.profiles]
    latest = rows.assign(day=corpus.days, made=list(map(len, labels)), odd=rows["reads_like"] != "")
    latest = latest.sort_values("day").drop_duplicates("entity", keep="last")
    order = latest.sort_values(
        ["made", "odd", "distance", "entity"], ascending=[False, False, False, True]
    ).index
    rows = rows.assign(
        disclosures=list(map(json.dumps, labels)), place=pd.Series(range(len(order)), order, "Int64")
    )
    insert_rows(Standing, list(rows), map(tuple, rows.to_numpy(object, na_value=None).tolist()))
    with attempt.publish():
        portfolio.report_comparisons.update(is_current=False)
        Comparison.objects.filter(pk=comparison.pk).update(is_current=True)


def _with_topics(rows: pd.DataFrame, corpus: Corpus, topics: Topics | None) -> pd.DataFrame:
    if topics is None:
        return rows.assign(distance=np.nan, reads_like="", shares="[]", peers="[]")
    shares, industries, entities = (
        topics.shares(corpus.profiles),
        rows["industry"].tolist(),
        rows["entity"].tolist(),
    )
    usual = IndustryTopics.learn(shares, corpus.keys, industries)
    peers = peers_on_topics(shares, corpus.keys, industries)
    return rows.assign(
        distance=usual.distances(shares, industries),
        reads_like=[each.reads_like for each in peers],
        shares=[
            json.dumps(list(_main(topics, *pair)))
            for pair in zip(shares, usual.usual(industries), strict=True)
        ],
        peers=[
            json.dumps(
                [
                    (entities[at], industries[at], alike)
                    for at, alike in zip(each.places, each.likeness, strict=True)
                ]
            )
            for each in peers
        ],
    )


def _main(topics: Topics, own: np.ndarray, usual: np.ndarray) -> Iterator[tuple[Any, ...]]:
    """Those that matter to the report or to its industry, its own largest first."""
    weight = np.where(np.isnan(own), 0, np.fmax(own, usual))
    for at in sorted(np.argsort(-weight)[:_MAIN_TOPICS], key=lambda at: -own[at]):
        if weight[at] >= _MAIN_SHARE:
            yield topics.names[at], own.item(at), None if np.isnan(usual[at]) else usual.item(at)

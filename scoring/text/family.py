"""Reports matched to the rows of a table, and what a model freezes of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from scoring.concerns.signs import Concern, Sign
from scoring.dataset import Dataset
from scoring.inputs.families import Family
from scoring.inputs.rows import period_days
from scoring.text.corpus import Corpus
from scoring.text.features import DISTANCE, MEASURED, REPORT, TextFeature, topic_features
from scoring.text.industries import IndustryTopics, industry_names
from scoring.text.signs import SIGNS
from scoring.text.tone import Tone
from scoring.text.topics import Topics

#: One period's end may be given as a Saturday in a report, and as the end of that month in a table.
SLACK_DAYS = 15
_OLDEST_DAYS = 365 - SLACK_DAYS
_DAYS = 2**24


@dataclass(frozen=True, eq=False)
class Reported(Family):
    corpus: Corpus

    @cached_property
    def _index(self) -> tuple[pd.Index, np.ndarray, np.ndarray]:
        codes, keys = pd.factorize(pd.Index(self.corpus.keys, dtype=str))
        stamps = codes * _DAYS + self.corpus.days
        order = np.argsort(stamps, kind="stable")
        return pd.Index(keys), stamps[order], order

    def places(self, dataset: Dataset, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Each row's report, or -1: that of its period, or else the last if that is under a year old."""
        keys, stamps, order = self._index
        dated = dataset.period_end is not None
        day = period_days(dataset)[rows] if dated else _DAYS // 4
        wanted = keys.get_indexer(dataset.keys.iloc[rows]) * _DAYS + day
        at = np.searchsorted(stamps, wanted + SLACK_DAYS, side="right") - 1
        near = wanted - stamps[at] < (_OLDEST_DAYS if dated else _DAYS // 2)
        return np.where((at >= 0) & near, order[at], -1)

    def topics(self, places: np.ndarray) -> Topics | None:
        """Learnt from the reports at these places."""
        own = np.unique(places[places >= 0]).tolist()
        return Topics.learn([self.corpus.profiles[at] for at in own], [self.corpus.keys[at] for at in own])

    def shares(self, topics: Topics, places: np.ndarray) -> np.ndarray:
        """Blank at -1."""
        own, each = np.unique(np.append(places, -1), return_inverse=True)
        found = topics.shares([self.corpus.profiles[at] for at in own[1:].tolist()])
        return np.vstack([np.full(len(topics), np.nan), found])[each[:-1]]

    def freeze(self, dataset: Dataset, rows: np.ndarray, *, selected: bool) -> "FrozenText":
        training = dataset.take(rows)
        places, usual = self.places(training), None
        topics = self.topics(places) if selected or dataset.industry else None
        if topics and dataset.industry:
            shares = self.shares(topics, places)
            usual = IndustryTopics.learn(shares, training.keys.tolist(), industry_names(training))
        return FrozenText(self.corpus.tone, topics, usual, with_shares=selected)

    def signs(self, concern: Concern, dataset: Dataset) -> tuple[Sign, ...]:
        return SIGNS.get(concern, ()) if (self.places(dataset) >= 0).any() else ()

    def shown(self, code: str, dataset: Dataset) -> np.ndarray:
        made = [code.removeprefix(REPORT) in profile.disclosures for profile in self.corpus.profiles]
        return np.array([*made, np.nan])[self.places(dataset)]

    def evidence(self, code: str, dataset: Dataset, row: int) -> str:
        if not code.startswith(REPORT) or (place := self.places(dataset, slice(row, row + 1))[0]) < 0:
            return ""
        return self.corpus.profiles[place].disclosures.get(code.removeprefix(REPORT), "")


@dataclass(frozen=True, eq=False)
class FrozenText:
    """A report that arrives later is read with the run's own lists of words, topics and industries."""

    tone: Tone
    topics: Topics | None
    usual: IndustryTopics | None
    with_shares: bool

    @cached_property
    def features(self) -> tuple[TextFeature, ...]:
        shares = topic_features(self.topics) if self.topics and self.with_shares else ()
        return (*MEASURED, *shares, *([DISTANCE] if self.usual else []))

    def read(self, dataset: Dataset) -> np.ndarray:
        if not (reported := dataset.family(Reported)):
            return np.full((len(dataset), len(self.features)), np.nan)
        corpus, places = reported.corpus, reported.places(dataset)
        measures = (corpus if corpus.tone == self.tone else replace(corpus, tone=self.tone)).measures
        parts = [measures.reindex(places).to_numpy()]
        if self.topics:
            shares = reported.shares(self.topics, places)
            parts += [shares] * self.with_shares
            if self.usual:
                parts.append(self.usual.distances(shares, industry_names(dataset)))
        return np.column_stack(parts)


def with_reports(dataset: Dataset, corpus: Corpus) -> Dataset:
    return replace(dataset, families=(*dataset.families, Reported(corpus))) if len(corpus) else dataset

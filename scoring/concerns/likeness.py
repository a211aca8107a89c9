"""Likeness to known failures, for portfolios whose only outcomes are "yes".

A row earns points where it departs from its peers in the way that the failures depart from theirs.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scoring.concerns.peers import (
    Ranks,
    VariableEvidence,
    assessment_of,
    grouped,
    peer_sets,
    rows_by_set,
    total_of,
)
from scoring.concerns.variables import PeerVariables, Values, Variables
from scoring.dataset import Dataset
from scoring.features.ranks import pearson
from scoring.inputs.rows import entity_ids, period_days
from scoring.people.features import LINKS
from scoring.ranker import Assessment, Muted, Reason

# The failures' profile is drawn towards the ordinary as if by this many ordinary rows.
_PRIOR_ROWS = 4
_FURTHEST = 2.5
# Contact with known failures weighs as if they stood this many standard deviations above the rest. It is
# not learnt, because the other failures' links to a person depend on that person's outcome.
_LINK_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class LikenessRanker:
    """The `case_` arrays have one entry per failure. No entity is compared with its own failures.

    Attributes:
        overlap: For each number, how many variables say the same, so that together they count once.
    """

    variables: Variables
    groups: list[list[int]]
    overlap: np.ndarray
    case_entities: np.ndarray
    case_scores: np.ndarray
    case_codes: np.ndarray
    spreads: tuple[PeerVariables, ...]
    totals: tuple[Ranks, ...] = ()

    @classmethod
    def fit(cls, dataset: Dataset, failures: np.ndarray) -> Self:
        variables = Variables.of(dataset, failures)
        values, days, entities = variables.read(dataset), period_days(dataset), entity_ids(dataset)
        sets = list(peer_sets(days))
        spreads = tuple(variables.spread(day, values.take(rows)) for day, rows in sets)
        scores = np.zeros_like(values.numbers)
        for number, rows in rows_by_set([day for day, _ in sets], days):
            scores[:, rows] = _scores(spreads[number], values.take(rows))
        correlation = pearson(scores[:, days <= days[failures].max()])
        groups, overlap = grouped(variables.groups(correlation)), (correlation**2).sum(axis=1, keepdims=True)
        ranker = cls(
            variables,
            groups,
            overlap,
            entities[failures],
            scores[:, failures],
            values.codes[:, failures],
            spreads,
        )
        totals = (
            Ranks.of(total_of(ranker._points(spread, values.take(rows), entities[rows]))[None])
            for spread, (_, rows) in zip(spreads, sets, strict=True)
        )
        return replace(ranker, totals=tuple(totals))

    def assess(self, dataset: Dataset, muted: Muted) -> Assessment:
        values, entities = self.variables.read(dataset), entity_ids(dataset)

        def weigh(number: int, rows: np.ndarray) -> VariableEvidence:
            points = self._points(self.spreads[number], values.take(rows), entities[rows])
            return VariableEvidence(points, self.totals[number].percentile)

        def reason(number: int, row: int, variable: int) -> Reason:
            return self.variables.reason(dataset, values, self.spreads[number], row, variable)

        taken_on = [spread.day for spread in self.spreads]
        return assessment_of(taken_on, period_days(dataset), self.groups, weigh, reason, values.coverage)

    def _points(self, spread: PeerVariables, values: Values, entities: np.ndarray) -> np.ndarray:
        known, owners = np.unique(self.case_entities, return_inverse=True)
        # Each row's place among the entities with failures; one past the end for the rest.
        own = np.where(np.isin(entities, known), np.searchsorted(known, entities), len(known))
        others = len(owners) - np.bincount(owners, minlength=len(known) + 1)
        own_sums = np.zeros((len(self.case_scores), len(known) + 1))
        np.add.at(own_sums.T, owners, self.case_scores.T)
        means = (own_sums.sum(axis=1, keepdims=True) - own_sums) / (others + _PRIOR_ROWS)
        # A mean that chance alone could give is mostly ignored.
        weights = means**3 / (means**2 + 2 / (others + _PRIOR_ROWS)) / self.overlap
        if any(feature.code == LINKS["to_cases"].code for feature in self.variables.facts.features):
            weights[-len(LINKS) :] = _LINK_WEIGHT / self.overlap[-len(LINKS) :]
        points = [weights[:, own] * _scores(spread, values)]
        for counts, case_codes, codes in zip(spread.counts, self.case_codes, values.codes, strict=True):
            pairs, wanted = np.sort(owners * len(counts) + case_codes), own * len(counts) + codes
            own_cases = np.searchsorted(pairs, wanted, side="right") - np.searchsorted(pairs, wanted)
            alike = np.bincount(case_codes, minlength=len(counts))[codes] - own_cases
            expected = others[own] * counts[codes] / counts.sum()
            points.append(np.log((alike + 1) / (expected + 1)) * (codes > 0))
        return np.vstack(points)


def _scores(spread: PeerVariables, values: Values) -> np.ndarray:
    return np.clip(spread.normal_scores(values), -_FURTHEST, _FURTHEST)

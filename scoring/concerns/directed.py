"""Ranking by signs, each in its risky direction: distress, misstatement and the user's own.

A row's score is a function of its entity's own rows and of the frozen `DirectedPeriod` that it falls in.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtr

from scoring.concerns.coverage import coverage_of
from scoring.concerns.norms import Norms, Quoted
from scoring.concerns.peers import Ranks, VariableEvidence, assessment_of, grouped, peer_sets, total_of
from scoring.concerns.points import FEWEST_PEERS, DirectedPeriod, as_mean, as_sum
from scoring.concerns.readings import Readings
from scoring.concerns.signs import PRESSURE, Concern, Sign
from scoring.concerns.wording import Peers, sign_reason
from scoring.dataset import Dataset
from scoring.inputs.rows import row_ids
from scoring.ranker import Assessment, Muted, Reason

# A period's distributions are taken from no more rows than this, drawn by their keys.
_MOST_PEERS = 50_000
# Against fixed limits, what pressure counts for beside traces. By itself it seldom makes a client high.
_PRESSURE_ALONE = 0.4


@dataclass(frozen=True, eq=False)
class SignRanker:
    """
    Attributes:
        absent: The concern's other signs, which the table's columns do not allow.
        fewest_groups: A row is assessed if it has signs of this many groups, and one of each part.
            0 assesses every row.
    """

    concern: Concern
    signs: tuple[Sign, ...]
    absent: tuple[Sign, ...] = ()
    fewest_groups: int = 0
    periods: tuple[DirectedPeriod, ...] = ()

    def fit(self, readings: Readings) -> Self | None:
        """With its peers frozen: the rows that can be assessed. None if there are none."""
        values, entities = readings.values(self.signs), readings.entities
        assessed = np.flatnonzero(coverage_of(self, readings, values).assessed)
        if not len(assessed):
            return None
        has_limits = all(sign.has_limits for sign in self.signs)
        # A row that is older than all that was fitted has no peers.
        periods = [DirectedPeriod(-(2**40))] if has_limits else []

        def thinned(rows: np.ndarray) -> np.ndarray:
            if len(rows) <= _MOST_PEERS:
                return rows
            return np.sort(rows[row_ids(entities[rows], readings.days[rows]).argsort()[:_MOST_PEERS]])

        for day, places in peer_sets(readings.days[assessed]):
            rows, days = thinned(assessed[places]), readings.days[assessed[places]]
            if has_limits and len(np.unique(entities[rows])) < FEWEST_PEERS:
                periods.append(DirectedPeriod(day))
                continue
            # Reasons quote all rows of the time, assessed or not, so that every concern gives one median.
            everyone = thinned(np.flatnonzero((readings.days >= days.min()) & (readings.days <= days.max())))
            quoted = Quoted(everyone, readings.quoted(self.signs, values[:, everyone], everyone))
            periods.append(self._freeze(day, readings, values[:, rows], rows, quoted))
        return replace(self, periods=tuple(periods))

    def _freeze(
        self, day: int, readings: Readings, values: np.ndarray, rows: np.ndarray, quoted: Quoted
    ) -> DirectedPeriod:
        ranks = Ranks.of(values)
        period = DirectedPeriod(day, ranks, norms=Norms.of(self.signs, ranks, values, readings, rows, quoted))
        points = period.points(self.signs, values, readings, rows)
        parts = tuple(Ranks.of(_total(points[own], values[own])[None]) for own in self.parts.values())
        return replace(period, totals=Ranks.of(total_of(points)[None]), parts=parts)

    @property
    def has_peers(self) -> bool:
        return self.periods[-1].signs is not None

    @cached_property
    def parts(self) -> dict[str, list[int]]:
        """The places of each part's signs."""
        places = grouped([sign.part for sign in self.signs])
        return {self.signs[own[0]].part: own for own in places if self.signs[own[0]].part}

    def assess(self, dataset: Dataset, muted: Muted) -> Assessment:
        return self.judge(Readings(dataset))

    def judge(self, readings: Readings) -> Assessment:
        values = readings.values(self.signs)

        def weigh(number: int, rows: np.ndarray) -> VariableEvidence:
            return self._evidence(self.periods[number], values[:, rows], readings, rows)

        places = {sign.measure.name: place for place, sign in enumerate(self.signs)}

        def reason(number: int, row: int, place: int) -> Reason:
            if values[fuller := places.get(self.signs[place].gives_way_to, place), row] > 0:
                place = fuller
            peers = self._peers(self.periods[number], place, readings.industry_of(row))
            return sign_reason(self.signs[place], readings, row, values[place, row], peers)

        taken_on, groups = [period.day for period in self.periods], grouped([s.group for s in self.signs])
        coverage = coverage_of(self, readings, values)
        return assessment_of(taken_on, readings.days, groups, weigh, reason, coverage)

    def _evidence(
        self, period: DirectedPeriod, values: np.ndarray, readings: Readings, rows: np.ndarray
    ) -> VariableEvidence:
        points, parts = period.points(self.signs, values, readings, rows), {}
        if period.totals:
            for (name, own), ranks in zip(self.parts.items(), period.parts, strict=True):
                parts[name] = ranks.percentile(_total(points[own], values[own]))
            return VariableEvidence(points, period.totals.percentile, parts)
        if not self.parts:
            return VariableEvidence(as_mean(self.signs, values, points), ndtr)
        for name, own in self.parts.items():
            signs, pressure = [self.signs[place] for place in own], name == PRESSURE
            shares = as_mean(signs, values[own], points[own]) if pressure else as_sum(signs, points[own])
            parts[name] = ndtr(_total(shares, values[own]))
            points[own] = shares * (_PRESSURE_ALONE if pressure else 1)
        return VariableEvidence(points, ndtr, parts)

    def _peers(self, period: DirectedPeriod, place: int, industry: str) -> Peers | None:
        if not (period.norms and period.compares(place, self.signs[place])):
            return None
        if period.norms.leads[place, column := period.norms.column_of(industry)]:
            return Peers(f"{industry} industry", period.norms.typical[place, column])
        return Peers("portfolio", period.norms.typical[place, -1])


def _total(points: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Blank for a row without any of the values."""
    return np.where(np.isnan(values).all(axis=0), np.nan, total_of(points))

"""Nearest neighbours, among a sample of the training rows."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from scoring.catalogue import NEIGHBOUR_ROWS
from scoring.learners.contract import TrainingRows

_ROWS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Rows to measure distances from. A distance of 1 is usual between a training row and the centre."""

    centre: np.ndarray
    scale: float
    terms: np.ndarray

    @classmethod
    def at(cls, rows: np.ndarray) -> "Landmarks":
        centre, scale = rows.mean(axis=0), float(rows.var(axis=0).sum() ** 0.5) or 1
        rows = (rows - centre) / scale
        terms = np.vstack([-2 * rows.T, np.ones(len(rows)), (rows**2).sum(axis=1)])
        return cls(centre, scale, np.ascontiguousarray(terms, np.float32))

    def squared_distances(self, matrix: np.ndarray) -> np.ndarray:
        rows = ((matrix - self.centre) / self.scale).clip(-1e3, 1e3)
        terms = np.column_stack([rows, (rows**2).sum(axis=1), np.ones(len(rows))])
        return terms.astype(np.float32) @ self.terms


@dataclass(frozen=True, eq=False)
class FittedNeighbours:
    """`votes` has a 1 for each landmark's outcome: "no" in the first column and "yes" in the second.

    A neighbour's vote fades to nothing at the first row that is too far to count (Dudani 1976), so no
    score hangs on a tie. `offset` undoes the sampling.
    """

    landmarks: Landmarks
    votes: np.ndarray
    neighbours: int
    offset: float

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        tallies = np.empty((len(matrix), 2))
        for start in range(0, len(matrix), _ROWS_AT_ONCE):
            distances = self.landmarks.squared_distances(matrix[start : start + _ROWS_AT_ONCE])
            limit = np.partition(distances, self.neighbours, axis=1)[:, [self.neighbours]] * 1.001 + 1e-3
            closeness = np.maximum(np.subtract(limit, distances, out=distances), 0, out=distances)
            tallies[start : start + _ROWS_AT_ONCE] = closeness @ self.votes
        # One more voter, split like all the rows, keeps a unanimous vote from claiming certainty.
        tallies = tallies / tallies.sum(axis=1, keepdims=True) * self.neighbours + self.votes.mean(axis=0)
        return self.offset + np.log(tallies[:, 1] / tallies[:, 0])


@dataclass(frozen=True)
class Neighbours:
    neighbours: int

    def fit(self, sample: TrainingRows) -> FittedNeighbours:
        kept = sample.take(spread_over_outcomes(sample, NEIGHBOUR_ROWS))
        votes = np.column_stack([1 - kept.target, kept.target]).astype(np.float32)
        offset = float(special.logit(sample.mean) - special.logit(kept.mean))
        return FittedNeighbours(
            Landmarks.at(kept.matrix), votes, min(self.neighbours, len(votes) - 1), offset
        )


def spread_over_outcomes(sample: TrainingRows, count: int) -> np.ndarray:
    """At most this many rows, of which up to half have the rarer outcome."""
    rare, common = sample.sides()
    rare = rare[: count // 2]
    return np.concatenate([rare, common[: count - len(rare)]])

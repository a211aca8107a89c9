"""What a kind of model must do. Folds, preparation, calibration, metrics and storage are shared."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Protocol, Self, runtime_checkable

import numpy as np


class Target(Enum):
    """What is learnt, and so what a margin is."""

    EVENT = auto()  # 0 or 1. Margins rise with the odds, and are log-odds where the model has them.
    SIZE = auto()  # An amount of zero or more. Margins are the logarithm of its mean.
    NUMBER = auto()  # Any number. Margins are its prediction.


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """A fold's training rows, in random order.

    Attributes:
        matrix: Rows by prepared features; blank is NaN.
        entities: Equal for the rows of one entity, which any inner split must keep together.
        seed: For whatever the learner draws at random.
        codes: The places of the features that hold the position of a category's level.
        weights: How much each row counts, with a mean of 1; None where all count alike.
        watched: Other rows, for boosting to stop on when they no longer gain.
    """

    matrix: np.ndarray
    target: np.ndarray
    entities: np.ndarray
    seed: int
    kind: Target = Target.EVENT
    codes: tuple[int, ...] = ()
    weights: np.ndarray | None = None
    watched: "TrainingRows | None" = None

    @property
    def row_weights(self) -> np.ndarray:
        return np.ones(len(self.target)) if self.weights is None else self.weights

    @property
    def mean(self) -> float:
        return float(np.average(self.target, weights=self.weights))

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, **{name: a[rows] for name, a in vars(self).items() if isinstance(a, np.ndarray)})

    def sides(self) -> list[np.ndarray]:
        """The positions of the rows with the rarer outcome, and of the others."""
        return sorted((np.flatnonzero(self.target == answer) for answer in (1, 0)), key=len)


class Predictor(Protocol):
    """A frozen dataclass that `scoring.storage.archive` can store. A row's results depend on no other row."""

    def margins(self, matrix: np.ndarray) -> np.ndarray: ...


@runtime_checkable
class Fitted(Predictor, Protocol):
    def contributions(self, matrix: np.ndarray) -> np.ndarray:
        """Rows by features. A row's sum is its margin less that of a typical row."""


class Core(Protocol):
    """The core of a model. A `Pipeline` prepares its features and, where it has none, samples its reasons."""

    def fit(self, sample: TrainingRows) -> Predictor: ...


class Learner(Protocol):
    def fit(self, sample: TrainingRows) -> Fitted:
        """Runs on one thread, beside the other folds, and gives the same result for the same sample."""

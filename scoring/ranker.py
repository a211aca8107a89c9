"""The contract between a way of ranking (outcomes, likeness, a concern) and the model that wraps it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from scoring.dataset import Dataset

Muted = dict[str, dict[str, str]]
"""For a period (ISO date, or "" without periods), the columns that changed meaning and their `Change`."""


@dataclass(frozen=True, slots=True)
class Reason:
    """One driver of a score.

    Attributes:
        code: Stable across runs: the name of a ratio or published score, or the user's column.
        label: A few words for a chart, such as "Liabilities to assets".
        sentence: "Liabilities are 1.4 times assets (portfolio: 0.5)".
        columns: The user's columns behind it.
        value: The row's value as it is shown, such as "1.4" or "blank".
        peer_value: The typical value among peers as it is shown; empty where there is none.
        part: For misstatement, "pressure" or "traces".
    """

    code: str
    label: str
    sentence: str
    columns: tuple[str, ...] = ()
    value: str = ""
    peer_value: str = ""
    part: str = ""


@dataclass(frozen=True, eq=False)
class Attribution:
    """Scores taken apart: `base + amounts.sum(axis=1)` is the score of each row asked for.

    Attributes:
        base: The score of a typical row, one for each row.
        amounts: Rows by groups of related columns, in the unit of the score.
        describe: The reason for a row and a group, both given as positions in `amounts`.
        exact: False where the amounts are sampled.
        moved: What each group did to the score between two rows, where that is not the difference of
            their amounts.
    """

    base: np.ndarray
    amounts: np.ndarray
    describe: Callable[[int, int], Reason]
    exact: bool = True
    moved: Callable[[int, int], np.ndarray] | None = None


@dataclass(frozen=True, eq=False)
class Coverage:
    """For every row, how many signs were `computed` of those `possible` for it, and whether that is enough.

    `lacks` gives a sentence for each of the rows at the given positions, which are not assessed.
    """

    computed: np.ndarray
    possible: np.ndarray
    assessed: np.ndarray
    lacks: Callable[[np.ndarray], list[str]]


@dataclass(frozen=True, eq=False)
class Assessment:
    """A ranker's view of a dataset.

    Attributes:
        scores: Between 0 and 1 for every row, and higher for more risk. NaN where it is not assessed.
        attribute: Takes apart the scores of the rows at the given positions.
        expected_loss: For every row, where losses were learnt.
        predicted: For every row, the value of a numeric outcome.
        classes: For each of several classes, its probability in every row.
        coverage: Of a ranking without outcomes.
        parts: For each part of the concern, every row's score on that part alone.
        lack: Without a `coverage`, what the rows lack that are not assessed.
    """

    scores: np.ndarray
    attribute: Callable[[np.ndarray], Attribution]
    expected_loss: np.ndarray | None = None
    predicted: np.ndarray | None = None
    classes: dict[str, np.ndarray] = field(default_factory=dict)
    coverage: Coverage | None = None
    parts: dict[str, np.ndarray] = field(default_factory=dict)
    lack: str = ""

    @property
    def priority(self) -> np.ndarray:
        """What rows are ranked and banded by."""
        return self.scores if self.expected_loss is None else self.expected_loss


class Ranker(Protocol):
    """A frozen dataclass that the archive can store, holding all that it needs of other entities."""

    def assess(self, dataset: Dataset, muted: Muted) -> Assessment:
        """Score rows. One entity's rows on their own get exactly the scores that they get among all."""

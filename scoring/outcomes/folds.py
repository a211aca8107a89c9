"""Splitting the training rows by entity, what one fold learns, and which fold scores which row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np

from scoring.features.preparation import Preparation, Prepared
from scoring.features.ranks import percentiles, tamed
from scoring.features.table import FeatureTable
from scoring.learners.contract import Fitted, Target
from scoring.running.parallel import in_threads

if TYPE_CHECKING:
    from scoring.learners.recipes import Recipe

Result = TypeVar("Result")

_CELLS_AT_ONCE = 100_000
_ROWS_WORTH_THREADS = 100
_NO_ROWS_PER_CASE = 40
_NO_ROWS_AT_LEAST = 4000
MOST_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Training:
    """The rows with a known outcome, in the order of their `row_ids`, which is as good as random.

    Attributes:
        table: Of the whole dataset, in which `rows` are their positions.
        certain: False for an outcome that may train a model, but not calibrate or validate it.
        loss: The size of each loss, or its share of the exposure. NaN where unknown; None if not learnt.
        amounts, codes: As in `Event`, for a numeric outcome and for several classes.
        known_from: The day from which each outcome is known, where the user has said.
    """

    table: FeatureTable
    rows: np.ndarray
    outcome: np.ndarray
    days: np.ndarray
    certain: np.ndarray
    loss: np.ndarray | None
    amounts: np.ndarray | None = None
    codes: np.ndarray | None = None
    known_from: np.ndarray | None = None

    @property
    def entities(self) -> np.ndarray:
        return self.table.entities[self.rows]

    def take(self, places: np.ndarray | slice = slice(None)) -> FeatureTable:
        """A copy of some of the training rows, or of all."""
        return self.table.take(self.rows[places])


def assign_folds(training: Training, count: int, seed: int) -> np.ndarray:
    """A fold for each row. An entity's rows stay together, and each fold gets its share of the failures."""
    _, entity = np.unique(training.entities, return_inverse=True)
    strata: list[np.ndarray] = [
        np.bincount(entity, rows) > 0 for rows in (training.certain, training.outcome, 1 - training.outcome)
    ]
    if training.codes is not None:
        strata.insert(0, np.bincount(entity, training.codes) / np.bincount(entity))
    dealt = np.lexsort((np.random.default_rng(seed).random(entity.max() + 1), *strata))
    return (np.argsort(dealt) % count).astype(np.int8)[entity]


@dataclass(frozen=True, eq=False)
class Fold:
    """The models fitted on one set of training rows.

    Attributes:
        odds: The log-odds of a failure among the rows that they saw. Margins are measured from there, which
            undoes the thinning of the "no" rows and makes the folds comparable.
        size: The model of a loss given the event, or None where the fold saw no loss.
    """

    preparation: Preparation
    fitted: tuple[Fitted, ...]
    odds: float
    size: Fitted | None
    size_kind: Target = Target.SIZE

    @classmethod
    def fit(
        cls,
        recipe: "Recipe",
        training: Training,
        allowed: np.ndarray,
        seed: tuple[int, int],
        thin: bool = True,
    ) -> Self:
        """Learn from the rows where `allowed` is true, and from no other."""
        random = np.random.default_rng(seed)
        yes, no = (np.flatnonzero(allowed & (training.outcome == answer)) for answer in (1, 0))
        number = training.amounts is not None
        if thin and not number:
            no = random.permutation(no)[: max(_NO_ROWS_PER_CASE * len(yes), _NO_ROWS_AT_LEAST)]
        if thin and len(yes) + len(no) > MOST_ROWS:
            # The rarer outcome keeps up to half of the places. A number's rows are all alike.
            half = MOST_ROWS * len(yes) // (len(yes) + len(no)) if number else MOST_ROWS // 2
            yes = random.permutation(yes)[: max(half, MOST_ROWS - len(no))]
            no = random.permutation(no)[: MOST_ROWS - len(yes)]
        rows = random.permutation(np.concatenate([yes, no]))
        target = training.outcome[rows] if training.amounts is None else tamed(training.amounts[rows])
        preparation, sample = Preparation.learn(
            training.take(rows), target, int(random.integers(2**31)), recipe.sources, recipe.one_hot
        )
        sample = replace(sample, kind=Target.NUMBER if number else Target.EVENT)
        size = None
        if training.loss is not None:
            loss = training.loss[rows]
            failures = (sample.target == 1) & ~np.isnan(loss)
            if loss[failures].any():
                size = recipe.size.fit(
                    replace(sample.take(failures), target=loss[failures], kind=recipe.size_kind)
                )
        if recipe.recency > 1 and np.ptp(training.days[rows]):
            weights = recipe.recency ** percentiles(training.days[rows])
            sample = replace(sample, weights=weights / weights.mean())
        fitted = tuple(learner.fit(sample) for learner in recipe.learners)
        odds = 0 if number else float(np.log(sample.mean / (1 - sample.mean)))
        return cls(preparation, fitted, odds, size, recipe.size_kind)

    def predict(self, table: FeatureTable) -> np.ndarray:
        """For each row, the margin of each learner and then the size of a loss, or 0."""
        prepared = self.preparation.apply(table)
        results = np.zeros((len(table), len(self.fitted) + 1))
        for place, fitted in enumerate(self.fitted):
            results[:, place] = _margins(fitted, prepared) - self.odds
        if self.size is not None:
            sizes = _margins(self.size, prepared)
            results[:, -1] = np.exp(sizes) if self.size_kind is Target.SIZE else sizes.clip(0)
        return results

    def contributions(self, table: FeatureTable, weights: np.ndarray) -> tuple[np.ndarray, Prepared]:
        """Rows by the fold's features: their part in the blended margin. Also the features themselves."""
        prepared = self.preparation.apply(table)
        parts = np.zeros(prepared.matrix.shape)
        for weight, fitted in zip(weights, self.fitted, strict=True):
            parts += weight * fitted.contributions(prepared.matrix)
        parts[prepared.muted] = 0
        return parts, prepared


@dataclass(frozen=True, eq=False)
class Folds:
    """The models of each dealing in turn.

    Attributes:
        held_out: Dealings by training rows, in the order of `Design.trained`: the fold that never saw each.
    """

    models: tuple[Fold, ...]
    held_out: np.ndarray

    @property
    def count(self) -> int:
        """The folds in one dealing."""
        return len(self.models) // len(self.held_out)

    def of_dealing(self, dealing: int) -> Self:
        return type(self)(self.models[dealing * self.count :][: self.count], self.held_out[[dealing]])

    def each(
        self,
        table: FeatureTable,
        work: Callable[[Fold, FeatureTable], Result],
        wanted: np.ndarray | bool = True,
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray, Result]]:
        """Ask each fold about its rows: the training rows that it never saw, and the rows to score.

        The folds of one dealing have seen all training rows between them, so the first scores new rows alone.
        Yields the fold's number, some of its rows, its share in the result of each, and the answer.
        """
        to_score = table.trained < 0
        own = self.held_out[:, table.trained]
        shares = 1 / np.where(to_score, self.count, len(own))[:, None]
        step = max(_CELLS_AT_ONCE // len(table.features), _ROWS_WORTH_THREADS)
        batches = []
        for number in range(len(self.models)):
            dealing, fold = divmod(number, self.count)
            rows = np.flatnonzero(np.where(to_score, dealing == 0, own[dealing] == fold) & wanted)
            batches += [(number, rows[start : start + step]) for start in range(0, len(rows), step)]

        def ask(batch: tuple[int, np.ndarray]) -> tuple[int, np.ndarray, np.ndarray, Result]:
            number, rows = batch
            return number, rows, shares[rows], work(self.models[number], table.take(rows))

        return (in_threads if len(table) >= _ROWS_WORTH_THREADS else map)(ask, batches)

    def predict(self, table: FeatureTable, wanted: np.ndarray | bool = True) -> np.ndarray:
        """As `Fold.predict`, with zeros in the rows that are not `wanted`."""
        results = np.zeros((len(table), len(self.models[0].fitted) + 1))
        for _, rows, shares, predicted in self.each(table, Fold.predict, wanted):
            results[rows] += shares * predicted
        return results


def _margins(fitted: Fitted, prepared: Prepared) -> np.ndarray:
    margins = fitted.margins(prepared.matrix)
    rows = prepared.muted.any(axis=1)
    if rows.any():
        margins[rows] -= (fitted.contributions(prepared.matrix[rows]) * prepared.muted[rows]).sum(axis=1)
    return margins

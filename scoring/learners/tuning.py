"""Choosing parameters inside one fold. The rows that judge the fold play no part in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from scoring.details.results import Trial
from scoring.evaluation.metrics import auc_of
from scoring.learners.contract import Target, TrainingRows
from scoring.learners.pipeline import FittedPipeline, Pipeline, Projected
from scoring.learners.trees import FittedTrees

_PARTS = 3
# With this many rows, one part set aside judges about as well as each of the three in turn.
_ROWS_FOR_ONE_PART = 2000
_LEAST_OF_AN_OUTCOME = 100
_KEPT = 3
_HASTY_RATE = 0.2
# Fewer rows are quick at any rate, and large steps would judge them noisily.
_ROWS_FOR_HASTE = 5000


@dataclass(frozen=True, eq=False)
class _Result:
    trial: Trial
    stopping: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Search:
    """Tries the `candidates` on inner splits of whole entities, and fits the best on all the rows.

    Attributes:
        halving: Begin on a small share of the rows, and give the best third of the candidates thrice as many.
        stops: A candidate's `rounds` are only a limit; the best number is found by early stopping. On many
            rows, halving tries them at a higher `rate`, and fits the best at its own with more rounds.
    """

    build: Callable[[dict[str, float]], Pipeline]
    candidates: tuple[dict[str, float], ...]
    halving: bool
    stops: bool

    def fit(self, sample: TrainingRows) -> FittedPipeline:
        splits = _inner_splits(sample)
        if not splits:
            return self.build({}).fit(sample)
        steps = int(np.ceil(np.log(len(self.candidates)) / np.log(_KEPT) - 1e-9)) if self.halving else 1
        hasty = self.stops and self.halving and len(sample.target) >= _ROWS_FOR_HASTE
        haste = max(_HASTY_RATE / self.candidates[0]["rate"], 1) if hasty else 1
        candidates, trials = [_hastened(candidate, haste) for candidate in self.candidates], []
        for step in reversed(range(max(steps, 1))):
            results = [self._try(candidate, splits, float(_KEPT) ** -step) for candidate in candidates]
            trials += [result.trial for result in results]
            order = np.argsort([-result.trial.figure for result in results], kind="stable")
            candidates = [candidates[place] for place in order[: -(-len(order) // _KEPT)]]
        best = results[order[0]]
        chosen = _hastened(best.trial.parameters, 1 / haste)
        fitted = self.build(chosen).fit(sample)
        return replace(fitted, trials=tuple(trials), chosen=chosen, stopping=best.stopping)

    def _try(
        self, candidate: dict[str, float], splits: list[tuple[TrainingRows, TrainingRows]], share: float
    ) -> _Result:
        figures, stoppings = [], []
        for taught, held in splits:
            rows = replace(_share_of(taught, share), watched=held if self.stops else None)
            fitted = self.build(candidate).fit(rows)
            figures.append(_figure(fitted.margins(held.matrix), held))
            core = fitted.core.core if isinstance(fitted.core, Projected) else fitted.core
            stoppings.append(core.stopping if isinstance(core, FittedTrees) else ())
        if self.stops:
            # The final fit also has the rows that were set aside, and more rows bear more rounds.
            rounds = np.mean([np.argmin(errors) + 1 for errors in stoppings]) * _PARTS / (_PARTS - 1)
            candidate = candidate | {"rounds": min(round(rounds), candidate["rounds"])}
        return _Result(Trial(candidate, share, float(np.mean(figures))), stoppings[0])


def _hastened(parameters: dict[str, float], factor: float) -> dict[str, float]:
    if factor == 1:
        return parameters
    rate, rounds = round(parameters["rate"] * factor, 9), max(int(parameters["rounds"] / factor), 1)
    return parameters | {"rate": rate, "rounds": rounds}


def _inner_splits(sample: TrainingRows) -> list[tuple[TrainingRows, TrainingRows]]:
    """Rows to learn from and rows to judge by, where both vary in the target."""
    _, entity = np.unique(sample.entities, return_inverse=True)
    dealt = np.argsort(np.bincount(entity, sample.target) / np.bincount(entity), kind="stable")
    part = (np.argsort(dealt) % _PARTS)[entity]
    count = 1 if len(part) >= _ROWS_FOR_ONE_PART else _PARTS
    splits = [(sample.take(part != number), sample.take(part == number)) for number in range(count)]
    return [split for split in splits if all(len(np.unique(side.target)) > 1 for side in split)]


def _share_of(sample: TrainingRows, share: float) -> TrainingRows:
    sides = sample.sides() if sample.kind is Target.EVENT else [np.arange(len(sample.target))]
    kept = [rows[: max(round(share * len(rows)), _LEAST_OF_AN_OUTCOME)] for rows in sides]
    return sample.take(np.sort(np.concatenate(kept)))


def _figure(margins: np.ndarray, held: TrainingRows) -> float:
    """The AUC, or for a number R²."""
    if held.kind is Target.NUMBER:
        return float(1 - np.mean((margins - held.target) ** 2) / held.target.var())
    return auc_of(margins, held.target)

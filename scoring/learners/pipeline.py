"""Any model with its preparation around it, and its reasons traced back to the features."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from scoring.details.results import Trial
from scoring.features.ranks import medians
from scoring.learners.contract import Core, Fitted, Predictor, Target, TrainingRows
from scoring.learners.imbalance import balanced
from scoring.learners.linear import FittedLinear
from scoring.learners.recoding import Recoding, Steps

_STEPS_PER_ROW = 48
_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Projected:
    """A model that reads principal components."""

    centre: np.ndarray
    axes: np.ndarray
    core: Predictor

    def project(self, columns: np.ndarray) -> np.ndarray:
        return (columns - self.centre) @ self.axes

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        return self.core.margins(self.project(matrix))


@dataclass(frozen=True, eq=False)
class FittedPipeline:
    """Margins are `offset + gain *` those of the `core`. `trials` and what follows are set by a search.

    Attributes:
        typical: The median of each column, from which sampled reasons are measured.
    """

    recoding: Recoding
    core: Predictor
    typical: np.ndarray
    offset: float
    gain: float
    trials: tuple[Trial, ...] = ()
    chosen: dict[str, float] | None = None
    stopping: tuple[float, ...] = ()

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        return self.offset + self.gain * self.core.margins(self.recoding.apply(matrix))

    def contributions(self, matrix: np.ndarray) -> np.ndarray:
        columns, owners = self.recoding.apply(matrix), self.recoding.owners
        parts = np.zeros(matrix.shape)
        if isinstance(self.core, Fitted):
            np.add.at(parts.T, owners, self.core.contributions(columns).T)
        else:
            used, owners = np.unique(owners, return_inverse=True)
            parts[:, used] = sampled_shapley(self.core.margins, columns, self.typical, owners)
        return self.gain * parts


@dataclass(frozen=True)
class Pipeline:
    core: Core
    steps: Steps = field(default_factory=Steps)
    imbalance: str = "none"
    components: int | None = None

    def fit(self, sample: TrainingRows) -> FittedPipeline:
        recoding = Recoding.learn(self.steps, sample)
        number = sample.kind is Target.NUMBER
        offset, gain = (sample.mean, float(sample.target.std()) or 1) if number else (0, 1)

        def recode(rows: TrainingRows) -> TrainingRows:
            return replace(recoding.recode(rows), target=(rows.target - offset) / gain)

        ready = replace(recode(sample), watched=sample.watched and recode(sample.watched))
        typical = medians(ready.matrix[:2000])
        if self.imbalance != "none":
            ready = balanced(ready, self.imbalance, len(recoding.figures))
            if ready.watched:
                ready = replace(ready, watched=balanced(ready.watched, "weights", 0))
            offset = special.logit(sample.mean) - special.logit(ready.mean)
        core = self._fit_on_components(ready) if self.components else self.core.fit(ready)
        return FittedPipeline(recoding, core, typical, float(offset), gain)

    def _fit_on_components(self, sample: TrainingRows) -> Predictor:
        centre = sample.matrix.mean(axis=0)
        centred = sample.matrix - centre
        axes = np.ascontiguousarray(np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, : self.components])
        watched = sample.watched and replace(sample.watched, matrix=(sample.watched.matrix - centre) @ axes)
        core = self.core.fit(replace(sample, matrix=centred @ axes, watched=watched))
        if not isinstance(core, FittedLinear):
            return Projected(centre, axes, core)
        # A weighted sum of components is a weighted sum of the columns, and so keeps its exact reasons.
        at_centre = float(core.margins(np.zeros((1, axes.shape[1])))[0])
        return replace(core, level=at_centre, weights=axes @ core.weights, centre=centre, errors=None)


def sampled_shapley(
    margins: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, typical: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """Rows by owners: Shapley values from a few orders of turning the typical row into each row.

    Each order is also walked backwards, which makes the result exact where features act in pairs at most.
    All rows share the orders, so a row gets the same reasons on its own as among others.
    """
    count, random = owners.max() + 1, np.random.default_rng(0)
    orders = [random.permutation(count) for _ in range(max(1, _STEPS_PER_ROW // count))]
    orders += [count - 1 - turns for turns in orders]
    parts, step = np.zeros((len(rows), count)), max(1, _CELLS_AT_ONCE // (count * len(owners)))
    for turns in orders:
        turned = turns[owners] < np.arange(count + 1)[:, None]
        for start in range(0, len(rows), step):
            walks = np.where(turned, rows[start : start + step, None], typical)
            heights = margins(walks.reshape(-1, len(owners))).reshape(len(walks), -1)
            parts[start : start + step] += np.diff(heights, axis=1)[:, turns]
    return parts / len(orders)

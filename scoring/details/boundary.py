"""The scores over a plane of two features."""

from dataclasses import replace

import numpy as np

from scoring.dataset import Dataset
from scoring.details.results import Boundary
from scoring.errors import DataError
from scoring.features.feature import Category
from scoring.features.ranks import quantiles
from scoring.model import Model
from scoring.outcomes.calibration import logistic
from scoring.outcomes.supervised import SupervisedRanker

_STEPS = 40
_POINTS_OF_EACH_OUTCOME = 200
_SHOWN = np.array([0.02, 0.98])


def boundary(model: Model, dataset: Dataset, x: str, y: str) -> Boundary:
    """`x` and `y` are codes of `Details.axes`. `dataset` is the run's snapshot, or any entities of it."""
    ranker = model.ranker
    if not isinstance(ranker, SupervisedRanker):
        raise DataError("Only a model that learnt from outcomes has a decision boundary.")
    features = ranker.design.features
    figures = {f.label: place for place, f in enumerate(features) if not isinstance(f, Category)}
    if x == y or not {x, y} <= set(figures):
        raise DataError("Choose two different figures that the model reads.")
    table, places = ranker.design.table(dataset, {}), [figures[x], figures[y]]
    values = table.values[:, places]
    ends = np.nan_to_num(quantiles(values, _SHOWN))
    across, up = (np.linspace(low, high if high > low else low + 1, _STEPS) for low, high in ends)

    grid = np.tile([feature.peer for feature in features], (_STEPS**2, 1))
    grid[:, places] = np.column_stack([np.tile(across, _STEPS), np.repeat(up, _STEPS)])
    # The rows belong to nobody, so all folds score them and they have no links to failures.
    nobody = np.zeros(len(grid), np.uint64)
    plane = table.take(np.zeros(len(grid), int))
    plane = replace(plane, values=grid, muted=np.zeros(grid.shape, bool), entities=nobody, ids=nobody)
    predicted = ranker.folds.predict(replace(plane, trained=np.full(len(grid), -1)))
    scores = logistic(ranker.blend.margin(predicted[:, :-1])).reshape(_STEPS, _STEPS)

    outcome, order = ranker.definition.outcome(dataset), np.argsort(table.ids)
    inside = ((values >= ends[:, 0]) & (values <= ends[:, 1])).all(axis=1)
    rows = np.concatenate([order[(inside & (outcome == a))[order]][:_POINTS_OF_EACH_OUTCOME] for a in (0, 1)])
    points = np.column_stack([values[rows], outcome[rows]])
    return Boundary(x, y, across.tolist(), up.tolist(), scores.tolist(), points.tolist())

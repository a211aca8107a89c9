"""Boosted trees."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xgboost

from scoring.learners.contract import Target, TrainingRows
from scoring.learners.shapley import Shapley

# In rounds at a rate of 0.05. Larger steps show sooner that they lead nowhere.
_PATIENCE = 25
_LEAST_PATIENCE = 8
# Beyond this the look-up tables would take hundreds of megabytes, so XGBoost's slower way is used.
_MOST_NODES_TO_LOOK_UP = 30_000


@dataclass(frozen=True, eq=False)
class FittedTrees:
    """`model` is in XGBoost's UBJSON format. `stopping` is the watched rows' error after each round."""

    model: bytes
    stopping: tuple[float, ...] = ()

    @cached_property
    def booster(self) -> xgboost.Booster:
        booster = xgboost.Booster(model_file=bytearray(self.model))
        booster.set_param({"nthread": 1})
        return booster

    @cached_property
    def _shapley(self) -> Shapley | None:
        trees = described_trees(self.booster)
        if sum(len(tree["left_children"]) for tree in trees) > _MOST_NODES_TO_LOOK_UP:
            return None
        return Shapley(trees, self.booster.num_features())

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        margins = self.booster.inplace_predict(
            _narrow(matrix), predict_type="margin", validate_features=False
        )
        return margins.astype(float)

    def contributions(self, matrix: np.ndarray) -> np.ndarray:
        if self._shapley is None:
            return self.booster.predict(xgboost.DMatrix(_narrow(matrix), nthread=1), pred_contribs=True)[
                :, :-1
            ]
        return self._shapley.contributions(_narrow(matrix))


@dataclass(frozen=True)
class Trees:
    """Gradient boosting. By default penalties hold it back, since early stopping costs training rows."""

    rounds: int = 180
    depth: int = 5
    rate: float = 0.05
    least_weight: float = 1
    shrinkage: float = 10
    least_gain: float = 1
    columns: float = 0.25

    def fit(self, sample: TrainingRows) -> FittedTrees:
        parameters = {
            "objective": "binary:logistic",
            "max_depth": self.depth,
            "eta": self.rate,
            "min_child_weight": self.least_weight,
            "lambda": self.shrinkage,
            "gamma": self.least_gain,
            "subsample": 0.8,
            "colsample_bynode": self.columns,
        }
        if sample.kind is Target.NUMBER:
            parameters |= {"objective": "reg:squarederror", "min_child_weight": 5}
        return boost(sample, parameters, self.rounds)


@dataclass(frozen=True)
class Boosting:
    """`Trees` with one dial, from XGBoost's own defaults at 0 to those of `Trees` at 1."""

    rounds: int
    depth: int
    rate: float
    restraint: float

    def fit(self, sample: TrainingRows) -> FittedTrees:
        held = self.restraint
        trees = Trees(
            self.rounds, self.depth, self.rate, shrinkage=10**held, least_gain=held, columns=4**-held
        )
        return trees.fit(sample)


@dataclass(frozen=True)
class AdaBoost:
    """Gentle AdaBoost (Friedman, Hastie and Tibshirani 2000): Newton steps on the exponential loss."""

    rounds: int
    depth: int
    rate: float

    def fit(self, sample: TrainingRows) -> FittedTrees:
        side, weights = (sample.target - 0.5).astype(np.float32), sample.row_weights.astype(np.float32)

        def exponential(margins: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
            attention = weights * np.exp(-side * margins)
            return -side * attention, attention / 4

        parameters = {
            "objective": "binary:logistic",
            "base_score": sample.mean,
            "max_depth": self.depth,
            "eta": self.rate,
        }
        return boost(sample, parameters, self.rounds, exponential)


def boost(
    sample: TrainingRows, parameters: dict[str, Any], rounds: int, objective: Callable[..., Any] | None = None
) -> FittedTrees:
    # Histograms of a wide table would outgrow the processor's cache, and cost more than the rows do.
    bins = int(np.clip(12_800 // sample.matrix.shape[1], 32, 128))
    parameters = parameters | {"max_bin": bins, "seed": sample.seed, "nthread": 1}

    def binned(rows: TrainingRows, like: xgboost.QuantileDMatrix | None = None) -> xgboost.QuantileDMatrix:
        return xgboost.QuantileDMatrix(
            _narrow(rows.matrix), rows.target, weight=rows.weights, max_bin=bins, nthread=1, ref=like
        )

    taught = binned(sample)
    if sample.watched is None:
        return FittedTrees(bytes(xgboost.train(parameters, taught, rounds, obj=objective).save_raw("ubj")))
    errors: dict[str, Any] = {}
    patience = max(round(_PATIENCE * 0.05 / parameters["eta"]), _LEAST_PATIENCE)
    booster = xgboost.train(
        *(parameters, taught, rounds),
        obj=objective,
        evals=[(binned(sample.watched, taught), "watched")],
        callbacks=[xgboost.callback.EarlyStopping(rounds=patience, save_best=True)],
        evals_result=errors,
        verbose_eval=False,
    )
    (stopping,) = errors["watched"].values()
    return FittedTrees(bytes(booster.save_raw("ubj")), tuple(stopping))


def described_trees(booster: xgboost.Booster) -> list[dict[str, Any]]:
    return json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]


def _narrow(matrix: np.ndarray) -> np.ndarray:
    return matrix if matrix.dtype == np.float32 else matrix.clip(-1e38, 1e38).astype(np.float32)

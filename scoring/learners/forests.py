"""One decision tree, or the average of many. A leaf holds its rate of failures.

XGBoost grows them, in a single round on squared error, which for 0 and 1 is the Gini criterion.
"""

from dataclasses import dataclass

import numpy as np

from scoring.learners.contract import TrainingRows
from scoring.learners.trees import FittedTrees, boost

# The share of distinct rows in a bootstrap sample.
_BAG = 0.632


@dataclass(frozen=True, eq=False)
class FittedForest:
    """`floor` is added to the rate of each outcome, so that a leaf without failures claims no certainty."""

    trees: FittedTrees
    floor: float

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        return self._log_odds(self.trees.margins(matrix))

    def contributions(self, matrix: np.ndarray) -> np.ndarray:
        """TreeSHAP of the rate, scaled by the slope of the chord to its log-odds."""
        parts = self.trees.contributions(matrix)
        rates, total = self.trees.margins(matrix), parts.sum(axis=1)
        total = np.where(np.abs(total) > 1e-9, total, 1e-9)
        return parts * ((self._log_odds(rates) - self._log_odds(rates - total)) / total)[:, None]

    def _log_odds(self, rates: np.ndarray) -> np.ndarray:
        return np.log((rates.clip(0, 1) + self.floor) / (1 - rates.clip(0, 1) + self.floor))


@dataclass(frozen=True)
class Tree:
    depth: int
    leaf: int

    def fit(self, sample: TrainingRows) -> FittedForest:
        parameters = {
            "objective": "reg:squarederror",
            "base_score": sample.mean,
            "eta": 1,
            "lambda": 0,
            "max_depth": self.depth,
            "min_child_weight": min(self.leaf, len(sample.target) // 4),
        }
        trees = boost(sample, parameters | self._sampling(sample.matrix.shape[1]), 1)
        return FittedForest(trees, min(sample.mean, 1 - sample.mean) / 20)

    def _sampling(self, columns: int) -> dict[str, float]:
        return {}


@dataclass(frozen=True)
class Bagging(Tree):
    trees: int

    def _sampling(self, columns: int) -> dict[str, float]:
        return {"num_parallel_tree": self.trees, "subsample": _BAG}


@dataclass(frozen=True)
class RandomForest(Bagging):
    def _sampling(self, columns: int) -> dict[str, float]:
        return super()._sampling(columns) | {"colsample_bynode": columns**-0.5}

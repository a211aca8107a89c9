"""A neural network with one hidden layer."""

from dataclasses import dataclass

import numpy as np
from scipy import special
from sklearn.neural_network import MLPClassifier

from scoring.learners.contract import TrainingRows

_BATCH = 256
_UPDATES = 400


@dataclass(frozen=True, eq=False)
class FittedNetwork:
    inner: np.ndarray
    inner_offsets: np.ndarray
    outer: np.ndarray
    offset: float

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        return np.maximum(matrix @ self.inner + self.inner_offsets, 0) @ self.outer + self.offset


@dataclass(frozen=True)
class NeuralNetwork:
    """`strength` is an L2 penalty on the total loss, as in logistic regression."""

    units: int
    strength: float

    def fit(self, sample: TrainingRows) -> FittedNetwork:
        rows = len(sample.target)
        batch = min(_BATCH, rows)
        network = MLPClassifier(
            (self.units,),
            alpha=self.strength * batch / rows,
            batch_size=batch,
            learning_rate_init=0.005,
            random_state=np.random.RandomState(sample.seed),
        )
        # A fixed number of passes: stopping on a tolerance warns through state that all threads share.
        for number in range(int(np.clip(_UPDATES * batch / rows, 6, 120))):
            network.partial_fit(sample.matrix, sample.target, sample_weight=sample.weights, classes=[0, 1])
            if not number:
                # Learning how rare a failure is would otherwise use up most of the passes.
                chance = network.predict_proba(sample.matrix)[:, 1].mean().clip(1e-6, 1 - 1e-6)
                network.intercepts_[1] += special.logit(sample.mean) - special.logit(chance)
        (inner, outer), (inner_offsets, offset) = network.coefs_, network.intercepts_
        return FittedNetwork(inner, inner_offsets, outer[:, 0], float(offset[0]))

"""Support-vector machines with squared slack, for an event or a number."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from sklearn.svm import LinearSVC, LinearSVR

from scoring.catalogue import LANDMARKS
from scoring.learners.contract import Target, TrainingRows
from scoring.learners.imbalance import class_weights
from scoring.learners.linear import FREE_INTERCEPT, LIBLINEAR, FittedLinear, coefficients_of
from scoring.learners.neighbours import Landmarks, spread_over_outcomes

# In standard deviations of the target.
_IGNORED_ERROR = 0.1


@dataclass(frozen=True)
class LinearVectors:
    """`strength` is 1/C. Both outcomes always weigh alike: else the boundary would pass rare failures by."""

    strength: float

    def fit(self, sample: TrainingRows) -> FittedLinear:
        options = {"C": 1 / self.strength, "dual": False, "intercept_scaling": FREE_INTERCEPT}
        options["random_state"] = sample.seed
        with LIBLINEAR:
            if sample.kind is Target.NUMBER:
                tube = LinearSVR(epsilon=_IGNORED_ERROR, loss="squared_epsilon_insensitive", **options)
                return coefficients_of(tube, sample)
            fitted = coefficients_of(LinearSVC(**options), replace(sample, weights=class_weights(sample)))
        return replace(fitted, level=fitted.level + float(special.logit(sample.mean)))


@dataclass(frozen=True, eq=False)
class FittedRadial:
    landmarks: Landmarks
    reach: float
    intercept: float
    weights: np.ndarray

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        return self.intercept + _kernel(self.landmarks, self.reach, matrix) @ self.weights


@dataclass(frozen=True)
class RadialVectors:
    """A linear machine on Nyström's approximation of the kernel, which is exact up to `LANDMARKS` rows."""

    strength: float
    reach: float

    def fit(self, sample: TrainingRows) -> FittedRadial:
        rows = sample.matrix[
            spread_over_outcomes(sample, LANDMARKS) if sample.kind is Target.EVENT else slice(LANDMARKS)
        ]
        landmarks = Landmarks.at(rows)
        sizes, axes = np.linalg.eigh(_kernel(landmarks, self.reach, rows).astype(float))
        whitening = axes[:, sizes > 1e-4] / sizes[sizes > 1e-4] ** 0.5
        mapped = _kernel(landmarks, self.reach, sample.matrix) @ whitening
        linear = LinearVectors(self.strength).fit(replace(sample, matrix=mapped))
        intercept = float(linear.level - linear.centre @ linear.weights)
        return FittedRadial(landmarks, self.reach, intercept, whitening @ linear.weights)


def _kernel(landmarks: Landmarks, reach: float, matrix: np.ndarray) -> np.ndarray:
    return np.exp(landmarks.squared_distances(matrix) / -reach)

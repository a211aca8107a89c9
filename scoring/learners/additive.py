"""An additive model: one smooth curve over the ranks of each feature, and an effect for its blank.

Ranks tame the long tails of accounting figures. A curve is a sum of cosine waves whose weights shrink the
faster they wave, so few outcomes give nearly straight lines and many outcomes give detail. It is kept as
heights at the feature's quantiles, joined by straight lines and flat beyond the outermost.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse, special

from scoring.features.ranks import quantiles
from scoring.learners.contract import Target, TrainingRows
from scoring.running.blocks import blocks

_LEVELS = np.array([0.2, 1, 2.5, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 97.5, 99, 99.8]) / 100
_BLANK = len(_LEVELS)
_SLOTS = _BLANK + 2  # The knots, the blank, and a spare so that every slot in use has a right neighbour.
_WAVES = np.arange(1, 7)
# Expected sizes beside the first wave: the k-th is k to this power times smaller, and a blank is larger.
_DECAY = 1.25
_BLANK_EFFECT = 2.0


@dataclass(frozen=True, eq=False)
class FittedAdditive:
    """`knots` and `heights` have a row for each feature."""

    intercept: float
    knots: np.ndarray
    heights: np.ndarray

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        return self.intercept + self.contributions(matrix).sum(axis=1)

    def contributions(self, matrix: np.ndarray) -> np.ndarray:
        slots, shares = _locate(matrix, self.knots)
        left = self.heights.take(slots)
        return left + shares * (self.heights.take(slots + 1) - left)


@dataclass(frozen=True)
class Additive:
    """Logistic regression for an event, and quasi-Poisson regression for a size.

    Attributes:
        spread: The standard deviation of the margin that is expected before any outcome is seen.
        steps: The most that the search for the weights may take.
    """

    spread: float = 1.1
    steps: int = 30

    def fit(self, sample: TrainingRows) -> FittedAdditive:
        knots = np.nan_to_num(quantiles(sample.matrix, _LEVELS))
        design = _Interpolation(sample.matrix, knots)
        usage = design.totals(np.ones(len(sample.target))) / len(sample.target)
        basis = self._basis(knots, usage)
        target, mean, counts = sample.target, sample.mean, sample.row_weights
        if sample.kind is Target.EVENT:
            start, weight, slope = special.logit(mean), 1.0, mean * (1 - mean)
        else:
            # Weighing by the dispersion makes the fit the same in any unit of the amounts.
            start, weight, slope = np.log(mean), mean / max(target.var(), mean**2 / 100), mean
        (total, expected), curvature = _LINKS[sample.kind], len(target) * weight * slope
        # Scaling each weight by its curvature lets the search end in a few dozen steps.
        variance = np.einsum("fs,fsw->fw", usage, basis**2)
        scale = (1 + curvature * variance) ** -0.5
        basis, penalty, step = basis * scale[:, None, :], scale.ravel() ** 2, curvature**-0.5

        def curves(weights: np.ndarray) -> np.ndarray:
            return np.einsum("fsw,fw->fs", basis, weights[1:].reshape(scale.shape))

        def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
            margins = start + step * weights[0] + design.margins(curves(weights))
            errors = weight * counts * (expected(margins) - target)
            slopes = np.einsum("fsw,fs->fw", basis, design.totals(errors)).ravel()
            losses = counts * (total(margins) - target * margins)
            value = weight * losses.sum() + penalty @ weights[1:] ** 2 / 2
            return value, np.append(step * errors.sum(), slopes + penalty * weights[1:])

        options = {"maxiter": self.steps, "gtol": 0.02}
        weights = optimize.minimize(
            cost, np.zeros(1 + scale.size), jac=True, method="L-BFGS-B", options=options
        ).x
        return FittedAdditive(float(start + step * weights[0]), knots, curves(weights))

    def _basis(self, knots: np.ndarray, usage: np.ndarray) -> np.ndarray:
        """Features by slots by shapes, each shape centred and scaled to its expected size."""
        equal = knots[:, :, None] == knots[:, None, :]
        ranks = (equal * _LEVELS).sum(axis=2, keepdims=True) / equal.sum(axis=2, keepdims=True)
        shapes = np.cos(np.pi * ranks * _WAVES) * 2**0.5 / _WAVES**_DECAY
        known = usage[:, :_BLANK, None]
        shapes -= (known * shapes).sum(axis=1, keepdims=True) / np.maximum(
            known.sum(axis=1, keepdims=True), 1e-9
        )
        basis = np.zeros((len(knots), _SLOTS, shapes.shape[2] + 1))
        basis[:, :_BLANK, :-1] = shapes
        basis[:, :, -1] = _BLANK_EFFECT * ((np.arange(_SLOTS) == _BLANK) - usage[:, [_BLANK]])
        return basis * self.spread / len(knots) ** 0.5


def _softplus(margins: np.ndarray) -> np.ndarray:
    return np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))


# For each target, the function of the margin in its log-likelihood, and its slope: the expected value.
_LINKS: dict[Target, tuple[Callable[[np.ndarray], np.ndarray], ...]] = {
    Target.EVENT: (_softplus, special.expit),
    Target.SIZE: (np.exp, np.exp),
}


def _locate(matrix: np.ndarray, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each value, the slot at its left in the flattened heights, and how far it lies towards the next."""
    passed = np.zeros(matrix.shape, np.uint8)
    for knot in np.ascontiguousarray(knots.T[1:]):
        passed += matrix >= knot
    features = np.arange(len(knots))
    places = passed + features * _BLANK
    widths = np.diff(knots, append=np.float32(np.inf), axis=1)
    widths[widths == 0] = np.inf
    with np.errstate(over="ignore"):
        shares = np.fmax((matrix - knots.take(places)) / widths.take(places), 0)
    return np.where(np.isnan(matrix), _BLANK, passed) + features * _SLOTS, shares


class _Interpolation:
    """The linear map from heights to margins: the height at each value's left, and a share of the step.

    It is the largest thing that a fold holds, so its sparse matrices share their positions and their ones.
    """

    def __init__(self, matrix: np.ndarray, knots: np.ndarray) -> None:
        parts = blocks(*matrix.shape)
        ones, self._parts = np.ones(matrix[parts[0]].size), []
        for rows in parts:
            slots, shares = _locate(matrix[rows], knots)
            starts = np.arange(0, slots.size + 1, len(knots), dtype=np.int32)
            places, shape = slots.astype(np.int32).ravel(), (len(slots), len(knots) * _SLOTS)
            left, step = (
                sparse.csr_array((weights, places, starts), shape)
                for weights in (ones[: slots.size], shares.astype(float).ravel())
            )
            self._parts.append((rows, left, step))

    def margins(self, heights: np.ndarray) -> np.ndarray:
        heights, steps = heights.ravel(), np.diff(heights.ravel(), append=0)
        return np.concatenate([left @ heights + step @ steps for _, left, step in self._parts])

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Features by slots: the sum of the rows' `values`, weighted by their reliance on each height."""
        at_left = sum(values[rows] @ left for rows, left, _ in self._parts)
        moved = sum(values[rows] @ step for rows, _, step in self._parts)
        return (at_left - np.diff(moved, prepend=0)).reshape(-1, _SLOTS)

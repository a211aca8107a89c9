"""Exact TreeSHAP for shallow trees, by table look-up.

A leaf's share in a row's contributions depends only on which of the conditions on its path the row meets, so
it is worked out once for every such pattern (Yang 2021, "Fast TreeSHAP"). The results are those of XGBoost's
`pred_contribs`, which would take longer than all the rest of a run.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

_ROWS_AT_ONCE = 64
# All that a path asks of one feature, and the share of the training weight that met it.
_CONDITION = np.dtype([("feature", "i4"), ("low", "f4"), ("high", "f4"), ("blank", "?"), ("share", "f8")])
# A condition that every row meets earns nothing and changes no other share, so it can pad a path.
_ALWAYS = np.array((-1, -np.inf, np.inf, True, 1), _CONDITION)


class Shapley:
    """For trees of depth 8 at most, as XGBoost writes them to JSON."""

    def __init__(self, trees: Sequence[Mapping[str, Any]], features: int) -> None:
        values, paths = _leaves(trees)
        depth = paths.shape[1]
        first, asks = _distinct(paths.ravel())
        asked, self._asks = paths.ravel()[first], asks.reshape(paths.shape)
        self._feature = asked["feature"].clip(0).astype(int)
        self._low, self._high, self._blank = (
            asked[name].copy()[:, None] for name in ("low", "high", "blank")
        )

        self._leaf, place = np.nonzero(paths["feature"] >= 0)
        table = values[:, None] * _shares_of_leaf(paths["share"].astype(np.float32))
        self._table = table[place, self._leaf]
        slots = np.arange(len(place))
        self._offsets = slots[:, None] << depth
        owners = self._feature[self._asks[self._leaf, place]]
        self._sum = sparse.csr_array(
            (np.ones(len(slots), np.float32), (owners, slots)), (features, len(slots))
        )

    def contributions(self, matrix: np.ndarray) -> np.ndarray:
        results = np.empty(matrix.shape)
        for start in range(0, len(matrix), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            values = np.ascontiguousarray(matrix[rows].T).take(self._feature, axis=0)
            met = ((values >= self._low) & (values < self._high) | np.isnan(values) & self._blank).view(
                np.uint8
            )
            patterns = met.take(self._asks[:, 0], axis=0)
            for asked in self._asks.T[1:]:
                patterns += patterns + met.take(asked, axis=0)
            results[rows] = (
                self._sum @ self._table.take(self._offsets + patterns.take(self._leaf, axis=0))
            ).T
        return results


def _leaves(trees: Sequence[Mapping[str, Any]]) -> tuple[np.ndarray, np.ndarray]:
    """Each leaf's value, and the conditions on its path. All trees are descended together, level by level."""
    names = "left_children", "right_children", "split_indices", "default_left", "split_conditions"
    left, right, features, blank_left, splits, weights = (
        np.array([value for tree in trees for value in tree[name]]) for name in (*names, "sum_hessian")
    )
    sizes = [len(tree["left_children"]) for tree in trees]
    nodes = np.cumsum([0, *sizes[:-1]])
    roots, paths = np.repeat(nodes, sizes), np.full((len(nodes), 1), _ALWAYS)
    while (inner := left[nodes] >= 0).any():
        parents, above = nodes[inner], paths[inner]
        rows, feature = np.arange(len(parents)), features[parents]
        # A feature that is asked about again narrows its condition. Each path always ends in a free place.
        place = ((above["feature"] == feature[:, None]) | (above["feature"] < 0)).argmax(axis=1)
        nodes, parts = nodes[~inner], [paths[~inner]]
        for children, bound, tighter, goes_left in (
            (left, "high", np.minimum, 1),
            (right, "low", np.maximum, 0),
        ):
            child, condition = roots[parents] + children[parents], above[rows, place]
            condition["feature"], condition[bound] = feature, tighter(condition[bound], splits[parents])
            condition["blank"] &= blank_left[parents] == goes_left
            condition["share"] *= weights[child] / weights[parents]
            nodes = np.append(nodes, child)
            parts.append(above.copy())
            parts[-1][rows, place] = condition
        paths = np.hstack([np.vstack(parts), np.full((len(nodes), 1), _ALWAYS)])
    return splits[nodes].astype(np.float32), paths[:, : max(1, (paths["feature"] >= 0).sum(axis=1).max())]


def _distinct(conditions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct question is first asked, and each condition's place among those."""
    key = conditions["feature"] * np.int64(2) + conditions["blank"]
    for name in ("low", "high"):
        bounds, codes = np.unique(conditions[name], return_inverse=True)
        key = key * len(bounds) + codes
    return np.unique(key, return_index=True, return_inverse=True)[1:]


def _shares_of_leaf(shares: np.ndarray) -> np.ndarray:
    """Conditions by leaves by patterns: each condition's Shapley value for a leaf worth 1.

    That is an integral of a polynomial (Owen 1972), which Gauss's rule gives exactly.
    """
    depth = shares.shape[1]
    met = (np.arange(2**depth) >> np.arange(depth)[::-1, None] & 1)[:, None, :].astype(np.float32)
    expected = shares.T[:, :, None]
    integral = np.zeros((depth, len(shares), 2**depth), np.float32)
    for point, weight in np.transpose(np.polynomial.legendre.leggauss(depth // 2 + 1)).tolist():
        factors = expected * ((1 - point) / 2) + met * ((1 + point) / 2)
        integral += weight / 2 * factors.prod(axis=0) / factors
    return (met - expected) * integral

"""Keep the cost of a very wide table down."""

import numpy as np
from sklearn.decomposition import PCA

WIDEST = 100
COMPONENTS = 40
_SAMPLE = 5_000


def condense(points: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
    """Points of over `WIDEST` axes on their leading principal components, learnt from the first of `order`.

    The centres of k groups span k − 1 directions. The others hold noise, among which any cut looks clean.
    """
    if points.shape[1] <= WIDEST:
        return points
    sample = points[:_SAMPLE] if order is None else points[order[:_SAMPLE]]
    if count_distinct(sample) < 2:
        return points
    return (
        PCA(min(COMPONENTS, len(sample)), svd_solver="randomized", random_state=0)
        .fit(sample)
        .transform(points)
    )


def count_distinct(points: np.ndarray) -> int:
    """The number of different rows."""
    return len(set(map(np.ndarray.tobytes, points + 0.0)))

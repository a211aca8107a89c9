"""Nearest-neighbour searches whose time grows in step with the number of rows."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors

from scoring.inputs.rows import rows_by_label

CHUNK = 20_000
EXACT_UP_TO = 15_000
CELL_SIZE = 1_000
CELLS_PER_POINT = 4


def nearest(anchors: np.ndarray, points: np.ndarray, count: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The distances to, and positions of, each point's `count` nearest anchors, nearest first."""
    index = NearestNeighbors(n_neighbors=min(count, len(anchors)), algorithm="brute")
    return index.fit(anchors.astype(points.dtype)).kneighbors(points)


def nearest_entities(points: np.ndarray, entities: np.ndarray, count: int) -> np.ndarray:
    """For each row, the closest row of each of the `count` nearest other entities; -1 where too few.

    Exact for small tables. A large one is cut into overlapping cells and each row searches its own.
    """
    found = np.full((len(points), count), -1, dtype=np.int32)
    # An entity's other periods are usually its closest rows, so look past them.
    depth = count * min(int(np.bincount(entities).max()), 5) + 1
    for askers, candidates in _cells(points):
        for start in range(0, len(askers), CHUNK):
            rows = askers[start : start + CHUNK]
            near = candidates[nearest(points[candidates], points[rows], depth)[1]]
            owners = entities[near]
            fresh = owners != entities[rows, None]
            for place in range(1, near.shape[1]):
                fresh[:, place] &= (owners[:, :place] != owners[:, [place]]).all(axis=1)
            first = np.argsort(~fresh, axis=1, kind="stable")[:, :count]
            found[rows, : first.shape[1]] = np.take_along_axis(np.where(fresh, near, -1), first, axis=1)
    return found


def _cells(points: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Per cell, the rows that search it and the rows that they may find."""
    everything = np.arange(len(points))
    if len(points) <= EXACT_UP_TO:
        return [(everything, everything)]
    rng = np.random.default_rng(0)
    cells = len(points) // CELL_SIZE
    sample = np.unique(points[rng.choice(len(points), 30 * cells, replace=False)], axis=0)
    centres = KMeans(min(cells, len(sample)), init="random", n_init=1, max_iter=8, random_state=0).fit(sample)
    homes = nearest(centres.cluster_centers_, points, CELLS_PER_POINT)[1]
    askers, visitors = rows_by_label(homes[:, 0]), rows_by_label(homes.ravel())
    # Only masses of identical rows overfill a cell, and any of those is as near as another.
    return [
        (rows, rng.permutation(visitors[cell])[:EXACT_UP_TO] // homes.shape[1])
        for cell, rows in askers.items()
    ]

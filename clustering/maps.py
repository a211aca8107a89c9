"""Lay the rows out on a plane."""

from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from clustering.condensing import WIDEST, condense
from clustering.nearest import nearest
from clustering.settings import MapProjection
from clustering.space import Space
from scoring.errors import DataError

SAMPLE = 2_000


@dataclass(frozen=True, eq=False)
class Map:
    """`xy` has one position per row. `explained` and `loadings` (by axis of the space) describe PCA only."""

    xy: np.ndarray
    explained: tuple[float, ...] = ()
    loadings: tuple[tuple[float, float], ...] = ()


def draw_map(space: Space, projection: MapProjection = MapProjection.PCA, seed: int = 0) -> Map:
    """t-SNE and UMAP lay out a sample, and put every other row among its nearest rows of that sample."""
    points = space.points if space.points.shape[1] > 1 else np.pad(space.points, ((0, 0), (0, 1)))
    rng = np.random.default_rng(seed)
    if projection == MapProjection.PCA:
        sample = points[rng.permutation(len(points))[:100_000]]
        found = PCA(2, svd_solver="randomized" if points.shape[1] > WIDEST else "full", random_state=seed)
        plane = found.fit(sample.astype(np.float64)).components_.T
        # An axis has no sign of its own. Fixing one stops the map from flipping at a refresh.
        plane *= np.sign(plane[np.abs(plane).argmax(axis=0), [0, 1]])
        xy = points @ plane.astype(np.float32)
        explained = tuple(found.explained_variance_ratio_.tolist())
        return Map(xy - xy.mean(axis=0), explained, tuple(map(tuple, plane[: len(space.axes)].tolist())))

    points = condense(points, order := rng.permutation(len(points)))
    sample = points[order[:SAMPLE]]
    if projection == MapProjection.TSNE:
        layout = TSNE(perplexity=min(30, len(sample) / 4), max_iter=500, random_state=seed)
    elif find_spec("umap"):
        from umap import UMAP

        layout = UMAP(n_neighbors=min(15, len(sample) // 2), random_state=seed, n_jobs=1)
    else:
        raise DataError("UMAP is not installed. Install finaudit[umap], or choose PCA or t-SNE.")
    placed = layout.fit_transform(sample)
    distances, near = nearest(sample, points, 3)
    weights = 1 / (distances + 1e-4) ** 4
    return Map((placed[near] * weights[:, :, None]).sum(axis=1) / weights.sum(axis=1, keepdims=True))


def thin(rows: np.ndarray, groups: np.ndarray, limit: int, seed: int = 0) -> np.ndarray:
    """About `limit` of the rows, at random, but never so few of a small group that it vanishes."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    few = [shuffled[groups[shuffled] == group][:10] for group in np.unique(groups[rows])]
    return np.unique(np.concatenate([shuffled[:limit], *few]))

"""The ways to form groups. Each fits on a sample and yields anchors, by which any row is then assigned."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.cluster import DBSCAN, KMeans

from clustering.choice import centres, lloyd
from clustering.dendrogram import Branch, dendrogram
from clustering.nearest import nearest
from clustering.settings import ClusterMethod
from scoring.errors import DataError

NO_LABEL = -1
QUADRATIC_SAMPLE = 3_000
# The earlier groups are kept unless fresh ones are tighter by more than this factor.
LOYALTY = 1.05


@dataclass(frozen=True, eq=False)
class Fit:
    """A row takes the label of its nearest anchor, or `NO_LABEL` if that is further than `reach`."""

    anchors: np.ndarray
    labels: np.ndarray
    reach: float = np.inf
    tree: tuple[Branch, ...] = ()

    def assign(self, points: np.ndarray) -> np.ndarray:
        distance, anchor = nearest(self.anchors, points)
        return np.where(distance[:, 0] <= self.reach, self.labels[anchor[:, 0]], NO_LABEL)


def kmeans(points: np.ndarray, k: int, earlier: np.ndarray | None, seed: int) -> Fit:
    """Ten starts on a sample, then the best of them polished on up to 200,000 rows."""
    return Fit(_best_centres(points[:200_000], k, _earlier_centres(points, earlier), seed), np.arange(k))


def hierarchical(points: np.ndarray, k: int, earlier: np.ndarray | None, seed: int) -> Fit:
    """Ward's method, cut into k groups."""
    sample = points[: max(QUADRATIC_SAMPLE, 2 * k)]
    tree = ward(sample)
    labels = fcluster(tree, k, "maxclust") - 1
    if earlier is not None:
        # A few new rows can redraw Ward's whole tree, so also try joining within the earlier groups first.
        known = np.flatnonzero(earlier != NO_LABEL)[: len(sample)]
        before = Fit(points[known], earlier[known]).assign(sample)
        apart = (before[:, None] == np.unique(before)) * np.linalg.norm(sample)
        loyal_tree = ward(np.hstack([sample, apart]))
        loyal = fcluster(loyal_tree, k, "maxclust") - 1
        if _inertia(sample, loyal) <= LOYALTY * _inertia(sample, labels):
            tree, labels = loyal_tree, loyal
    return Fit(sample, labels, tree=dendrogram(tree, sample, labels))


def dbscan(points: np.ndarray, k: int, earlier: np.ndarray | None, seed: int) -> Fit:
    """Dense regions, however many. The radius is that at which nine rows in ten have enough neighbours."""
    sample = points[:QUADRATIC_SAMPLE]
    enough = int(np.clip(len(sample) // 100, 4, 15))
    radius = max(float(np.quantile(nearest(sample, sample, enough)[0][:, -1], 0.9)), 1e-3)
    found = DBSCAN(eps=radius * 1.0001, min_samples=enough, algorithm="brute").fit(sample)
    core = found.core_sample_indices_
    if not len(core):
        raise DataError("DBSCAN finds no dense region in so few rows. Use k-means.")
    return Fit(sample[core], found.labels_[core], reach=found.eps)


def som(points: np.ndarray, k: int, earlier: np.ndarray | None, seed: int) -> Fit:
    """Kohonen's batch map, laid out along the principal axes. k-means on its units gives the centres."""
    sample = points[:20_000].astype(np.float64)
    side = max(min(int(len(sample) ** 0.25 * 2.5), 14), int(np.sqrt(4 * k)) + 1)
    grid = np.indices((side, side)).reshape(2, -1).T
    grid_distance = ((grid[:, None] - grid) ** 2).sum(axis=2)
    _, spread, axes = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)
    plane = (spread[:, None] * axes)[:2] / np.sqrt(len(sample))
    units = sample.mean(axis=0) + (grid / (side - 1) * 4 - 2)[:, : len(plane)] @ plane
    for radius in np.geomspace(side / 3, 0.3, 20):
        winners = nearest(units, sample)[1][:, 0]
        hits, sums = np.bincount(winners, minlength=len(units)), np.zeros_like(units)
        np.add.at(sums, winners, sample)
        pull = np.exp(-grid_distance / (2 * radius**2)) + 1e-12
        units = pull @ sums / (pull @ hits)[:, None]
    units, hits = units[hits > 0], hits[hits > 0]
    middles = _best_centres(units, min(k, len(units)), _earlier_centres(points, earlier), seed, hits)
    return Fit(middles, np.arange(len(middles)))


# Each takes the points in sampling order, k, each row's earlier label (on a refresh), and a seed.
METHODS: dict[ClusterMethod, Callable[[np.ndarray, int, np.ndarray | None, int], Fit]] = {
    ClusterMethod.KMEANS: kmeans,
    ClusterMethod.HIERARCHICAL: hierarchical,
    ClusterMethod.DBSCAN: dbscan,
    ClusterMethod.SOM: som,
}


def _best_centres(
    points: np.ndarray, k: int, earlier: np.ndarray | None, seed: int, weights: np.ndarray | None = None
) -> np.ndarray:
    size = 8_000
    start = KMeans(k, n_init=10, random_state=seed).fit(
        points[:size], sample_weight=None if weights is None else weights[:size]
    )
    fresh = lloyd(points, start.cluster_centers_, weights)
    if earlier is not None and len(earlier) == k:
        # One step from the earlier groups: on data without sharp groups, further steps drift for no gain.
        cost = np.average(nearest(earlier, points)[0][:, 0] ** 2, weights=weights)
        if cost <= LOYALTY * fresh.inertia_ / (len(points) if weights is None else weights.sum()):
            return earlier
    return fresh.cluster_centers_


def _earlier_centres(points: np.ndarray, earlier: np.ndarray | None) -> np.ndarray | None:
    return None if earlier is None else centres(points[earlier != NO_LABEL], earlier[earlier != NO_LABEL])


def _inertia(points: np.ndarray, labels: np.ndarray) -> float:
    return float(((points - centres(points, labels)[np.unique(labels, return_inverse=True)[1]]) ** 2).sum())

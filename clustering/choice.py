"""Choose the number of groups by the gap statistic (Tibshirani, Walther and Hastie, 2001)."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.metrics import pairwise_distances, silhouette_score

from clustering.condensing import count_distinct
from clustering.islands import FEWEST_MEMBERS, count_islands
from scoring.inputs.rows import rows_by_label

SAMPLE = 2_000
MOST_GROUPS = 20
REFERENCE_SETS = 10
# On real data the gap creeps upwards for ever, and its standard error vanishes as rows are added. So each
# further group must raise the gap by this much: tighten the groups by 1.25% more than it would in noise.
PRICE_OF_A_GROUP = 0.0125
# Among few entities any clump of chance looks like a group, so the price is at least this over their number.
SMALL_SAMPLE_PRICE = 5


@dataclass(frozen=True)
class Candidate:
    """One number of groups, measured on a sample.

    `unexplained` is the elbow curve, 1 at one group. `apart` says that every group is an island,
    and `smallest` counts the entities in the smallest.
    """

    k: int
    gap: float
    gap_error: float
    silhouette: float
    unexplained: float
    apart: bool
    smallest: int


def compare_ks(sample: np.ndarray, entities: np.ndarray, seed: int) -> tuple[Candidate, ...]:
    """Measure every k that the sample can bear, against uniform sets in its principal-axis box."""
    sample = sample.astype(np.float64)
    most = max(min(MOST_GROUPS, len(sample) // 5, count_distinct(sample)), 1)
    ks = range(1, most + 1)
    tree, distances = ward(sample), pairwise_distances(sample)
    seeds = kmeans_plusplus(sample, most, random_state=seed)[0]
    fits = [
        min(
            (lloyd(sample, start) for start in (centres(sample, fcluster(tree, k, "maxclust")), seeds[:k])),
            key=lambda fit: fit.inertia_,
        )
        for k in ks
    ]
    # The floor keeps the logarithm finite where the groups are sets of identical rows.
    inertia = np.maximum([fit.inertia_ for fit in fits], 1e-6 * fits[0].inertia_ + 1e-12)

    rng = np.random.default_rng(seed)
    centred = sample - sample.mean(axis=0)
    box = centred @ np.linalg.svd(centred, full_matrices=False)[2].T
    reference = np.empty((REFERENCE_SETS, most))
    for row in reference:
        noise = rng.uniform(box.min(axis=0), box.max(axis=0), box.shape)
        seeds = kmeans_plusplus(noise, most, random_state=seed)[0]
        row[:] = np.log([lloyd(noise, seeds[:k]).inertia_ + 1e-12 for k in ks])

    gaps = reference.mean(axis=0) - np.log(inertia)
    errors = reference.std(axis=0) * np.sqrt(1 + 1 / REFERENCE_SETS)
    return tuple(
        Candidate(
            k=k,
            gap=float(gaps[k - 1]),
            gap_error=float(errors[k - 1]),
            silhouette=float(silhouette_score(distances, fit.labels_, metric="precomputed"))
            if k > 1
            else 0.0,
            unexplained=float(inertia[k - 1] / inertia[0]),
            apart=k > 1 and count_islands(sample, fit.labels_) == k,
            smallest=min(len(np.unique(entities[rows])) for rows in rows_by_label(fit.labels_).values()),
        )
        for k, fit in zip(ks, fits, strict=True)
    )


def choose_k(candidates: tuple[Candidate, ...], entities: int, earlier_k: int | None = None) -> int:
    """The smallest k within one standard error of the best gap, after the price of each group.

    Looking at the whole curve matters: the paper's rule stops at the first pause, and so misses groups
    that lie in clumps. The gap also gains from cutting a long group in two, so a k whose groups all
    stand apart wins if it has most of the gain. `earlier_k` stays while it is nearly as good, so that a
    refresh reshuffles nothing.
    """
    price = max(PRICE_OF_A_GROUP, SMALL_SAMPLE_PRICE / entities)
    candidates = tuple(each for each in candidates if each.k == 1 or each.smallest >= FEWEST_MEMBERS)
    worth = {each.k: each.gap - price * each.k for each in candidates}
    best = max(candidates, key=lambda each: worth[each.k])
    good_enough = worth[best.k] - best.gap_error
    if earlier_k and worth.get(earlier_k, -np.inf) >= good_enough - 0.05 - price:
        return earlier_k
    chosen = next(each for each in candidates if worth[each.k] >= good_enough)
    most_of_the_gain = worth[1] + 0.6 * (worth[best.k] - worth[1])
    for each in reversed(candidates):
        clearer = each.silhouette - chosen.silhouette > (0.03 if each.k < chosen.k else -0.07)
        if each.apart and clearer and worth[each.k] > most_of_the_gain:
            return each.k
    return chosen.k


def lloyd(points: np.ndarray, start: np.ndarray, weights: np.ndarray | None = None) -> KMeans:
    """k-means from the given centres."""
    return KMeans(len(start), init=start, n_init=1).fit(points, sample_weight=weights)


def centres(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean of each label's points, in rising order of label."""
    return np.array([points[rows].mean(axis=0, dtype=np.float64) for rows in rows_by_label(labels).values()])

"""Tell groups that stand apart from slices of one cloud."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from scoring.inputs.rows import rows_by_label

FEWEST_MEMBERS = 3
# In the sum of both groups' standard deviations. The halves of one cloud lie 1.3 to 1.7 apart.
_SPREADS_APART = 3


def count_islands(points: np.ndarray, labels: np.ndarray) -> int:
    """The number of sets of groups with a valley of density between them and all the others."""
    groups = [points[rows] for rows in rows_by_label(labels).values()]
    touching = np.zeros((len(groups), len(groups)), dtype=bool)
    for one, other in combinations(range(len(groups)), 2):
        touching[one, other] = not _valley_between(groups[one], groups[other])
    return connected_components(touching, directed=False)[0]


def _valley_between(one: np.ndarray, other: np.ndarray) -> bool:
    """Along the line through both centres: is some stretch between them far emptier than either centre?"""
    start, line = one.mean(axis=0), other.mean(axis=0) - one.mean(axis=0)
    along = (np.vstack([one, other]) - start) @ line / max(line @ line, 1e-12)
    counts = (np.abs(along[:, None] - (0, 1, 0.35, 0.5, 0.65)) < 1 / 6).sum(axis=0)
    peak, valley = counts[:2].min(), counts[2:].min()
    clear = valley < 0.4 * peak and peak - valley > 2 * np.sqrt(peak + valley)
    # A handful of rows cannot show a valley by their counts, but can by lying close together and far away.
    if not valley and min(len(one), len(other)) >= FEWEST_MEMBERS:
        return _SPREADS_APART * sum(side.std(ddof=1) for side in np.split(along, [len(one)])) < 1 or clear
    return clear

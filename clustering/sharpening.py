"""Find the scales that would blur groups which stand apart. Data without such groups is left as it is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import f_oneway
from sklearn.cluster import KMeans

from clustering.condensing import condense, count_distinct
from clustering.islands import count_islands
from scoring.inputs.rows import rows_by_label

FEWEST_ROWS = 100
# A correlation of this many standard errors is no accident, even among hundreds of figures.
BEYOND_CHANCE = 4
# Groups differ in spread by chance too, so logarithms must fit this much better, in log-likelihood per row.
CLEAR_GAIN = 0.05


@dataclass(frozen=True)
class Sharpening:
    """The names of the figures that were found `proportional`, and of those found `unrelated`."""

    logarithmic: tuple[str, ...] = ()
    faint: tuple[str, ...] = ()


def proportional(sample: pd.DataFrame) -> list[str]:
    """The positive figures whose spread within a group grows with its level, as that of amounts does.

    Unless they go on a logarithmic scale, k-means cuts up the high groups and merges the low ones.
    This is Box and Cox's (1964) comparison, on groups formed from ranks, which favour neither scale.
    """
    if len(sample) < FEWEST_ROWS or sample.empty:
        return []
    values = sample.to_numpy(np.float64)
    low, high = pd.DataFrame(values).quantile([0.02, 0.98]).to_numpy()
    axes = np.flatnonzero((low > 0) & (high > 3 * low))
    if not len(axes):
        return []
    labels = _cut(pd.DataFrame(values).rank(pct=True).fillna(0.5).to_numpy(), 10)

    def spread(figures: np.ndarray) -> np.ndarray:
        middles = pd.DataFrame(figures).groupby(labels).transform("median").to_numpy()
        return np.log(np.nanmean(np.abs(figures - middles), axis=0) + 1e-300)

    tamed = values.clip(low, high)
    logs = np.log(tamed[:, axes])
    gains = spread(tamed[:, axes]) - spread(logs) - np.nanmean(logs, axis=0) > CLEAR_GAIN
    tamed[:, axes[gains]] = logs[:, gains]
    scaled = pd.DataFrame(tamed)
    points = ((scaled - scaled.mean()) / scaled.std().where(lambda spread: spread > 0)).fillna(0).to_numpy()
    return list(sample.columns[axes[gains]]) if gains.any() and _stand_apart(points, (3, 5, 8)) else []


def unrelated(sample: np.ndarray) -> np.ndarray:
    """The axes of standardised figures that are one cloud, unrelated to the others and alike in their groups.

    Standardising gives such a figure several times the spread within groups of one that separates them,
    so k-means would cut along it.
    """
    none = np.empty(0, dtype=int)
    if len(sample) < FEWEST_ROWS or sample.shape[1] < 2 or not sample.std(axis=0).all():
        return none
    related = np.abs(np.corrcoef(sample.T) - np.eye(sample.shape[1])).max(axis=0)
    lone = np.flatnonzero(related < BEYOND_CHANCE / np.sqrt(len(sample)))
    axes = [axis for axis in lone if count_islands(sample[:, [axis]], _thirds(sample[:, axis])) == 1]
    others = np.delete(sample, axes, axis=1)
    if not axes or not others.size or not _stand_apart(others, (3, 5, 8)):
        return none
    groups = [sample[rows][:, axes] for rows in rows_by_label(_cut(others, 10)).values()]
    return np.array(axes)[f_oneway(*groups).pvalue > 1e-4]


def _cut(points: np.ndarray, k: int) -> np.ndarray:
    return KMeans(min(k, count_distinct(points)), n_init=1, random_state=0).fit_predict(points)


def _thirds(values: np.ndarray) -> np.ndarray:
    """Three-means on a line. Among thousands of columns, scikit-learn's checks would be most of the work."""
    centres = np.linspace(values.min(), values.max(), 3)
    for _ in range(10):
        labels = (values > centres[:2].mean()).astype(int) + (values > centres[1:].mean())
        sizes = np.bincount(labels, minlength=3)
        centres = np.where(sizes, np.bincount(labels, values, 3) / sizes.clip(1), centres)
    return labels


def _stand_apart(points: np.ndarray, ks: tuple[int, ...]) -> bool:
    points = condense(points)
    return any(count_islands(points, _cut(points, k)) > 1 for k in ks)

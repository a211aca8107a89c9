"""Making the rarer outcome count as much as the other."""

from dataclasses import replace

import numpy as np

from scoring.features.ranks import percentiles
from scoring.learners.contract import TrainingRows

SMOTE_ROWS = 2000
_SMOTE_NEIGHBOURS = 5


def balanced(sample: TrainingRows, remedy: str, figures: int) -> TrainingRows:
    """`remedy` is as in `Settings.imbalance`. The columns after the first `figures` are flags."""
    if remedy == "none":
        return sample
    rare, common = sample.sides()
    if remedy == "weights":
        return replace(sample, weights=class_weights(sample))
    if remedy == "undersample":
        return sample.take(np.sort(np.concatenate([rare, common[: len(rare)]])))
    random = np.random.default_rng(sample.seed)
    parents, made_up = _smote(sample.matrix[rare[:SMOTE_ROWS]], figures, len(common) - len(rare), random)
    grown = sample.take(np.concatenate([np.arange(len(sample.target)), rare[parents]]))
    grown.matrix[len(sample.target) :] = made_up
    return grown.take(random.permutation(len(grown.target)))


def class_weights(sample: TrainingRows) -> np.ndarray:
    rate = sample.target.mean()
    return np.where(sample.target == 1, 0.5 / rate, 0.5 / (1 - rate))


def _smote(
    failures: np.ndarray, figures: int, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """New rows on the line from a failure to one of its nearest (Chawla et al. 2002), and those failures.

    Nearness is by ranks, so that no unit decides it. A new row keeps its failure's flags and blanks.
    """
    ranks = np.array([percentiles(values) for values in failures.T]).T
    distances = (ranks**2).sum(axis=1) - 2 * ranks @ ranks.T
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1, kind="stable")[
        :, : np.clip(len(failures) - 1, 1, _SMOTE_NEIGHBOURS)
    ]
    parents = np.arange(count) % len(failures)
    others = nearest[parents, random.integers(nearest.shape[1], size=count)]
    rows = failures[parents]
    rows[:, :figures] += random.random((count, 1)) * np.nan_to_num(failures[others] - rows)[:, :figures]
    return parents, rows

"""Order statistics and correlations of every column of a matrix at once, passing over blanks."""

import numpy as np


def quantiles(matrix: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Columns by levels. Each is a value that occurs; NaN for a column that is all blank."""
    ordered = matrix.T.copy()
    ordered.sort(axis=1)
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1) - 1, 0)
    return np.take_along_axis(ordered, np.rint(last[:, None] * levels).astype(int), axis=1)


def medians(matrix: np.ndarray) -> np.ndarray:
    return quantiles(matrix, np.array([0.5]))[:, 0]


def median_of(values: np.ndarray) -> float:
    """As users are shown it: like a spreadsheet's, halfway between two middle values. NaN without any."""
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def percentiles(values: np.ndarray) -> np.ndarray:
    """The share of values below each one, counting ties as half. Blanks get the middle."""
    known = ~np.isnan(values)
    _, place, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    ranks = np.full(len(values), 0.5)
    ranks[known] = (counts.cumsum() - counts / 2)[place] / max(len(place), 1)
    return ranks


def tamed(values: np.ndarray) -> np.ndarray:
    """With wild values pulled in to ten times the width of the bulk. One slip would outweigh all the rest."""
    low, high = np.quantile(values, 0.01, method="higher"), np.quantile(values, 0.99, method="lower")
    reach = 10 * (high - low) or np.inf
    return values.clip(low - reach, high + reach)


def spaced(matrix: np.ndarray) -> np.ndarray:
    """At most 2,000 rows, evenly spaced."""
    return matrix[:: (len(matrix) - 1) // 2000 + 1]


def correlations(matrix: np.ndarray) -> np.ndarray:
    """The size of Spearman's correlation between every two columns, on at most 2,000 rows."""
    ranks = np.array([percentiles(values) - 0.5 for values in spaced(matrix).T])
    ranks /= np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9)
    return np.abs(ranks @ ranks.T)


def pearson(variables: np.ndarray) -> np.ndarray:
    """As `np.corrcoef`, but a constant variable is unrelated to the rest and huge values do not overflow."""
    centred = variables / np.abs(variables).max(axis=1, keepdims=True).clip(1e-300)
    centred -= centred.mean(axis=1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-12)
    matrix = centred @ centred.T
    np.fill_diagonal(matrix, 1)
    return matrix

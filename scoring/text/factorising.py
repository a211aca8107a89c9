"""Non-negative matrix factorisation. On most portfolios it takes less time than loading scikit-learn."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

_ROUNDS = 40


def factorise(matrix: csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Parts by rows, and parts by columns, whose product is near the matrix. Nothing is random.

    By alternating coordinate descent (Cichocki and Phan 2009), from the larger side of each singular pair
    (Boutsidis and Gallopoulos 2008).
    """
    left, sizes, right = svds(matrix, count, v0=np.linspace(1, 2, min(matrix.shape), dtype=matrix.dtype))
    sizes[sizes < 1e-2 * sizes.max()] = 0  # beyond the matrix's rank, the solver gives noise
    amounts, weights = np.ascontiguousarray(left.T[::-1]), np.ascontiguousarray(right[::-1])
    for part, size in enumerate(sizes[::-1]):
        sides = [(np.maximum(s * amounts[part], 0), np.maximum(s * weights[part], 0)) for s in (1, -1)]
        rows, columns = max(sides, key=lambda side: np.linalg.norm(side[0]) * np.linalg.norm(side[1]))
        amounts[part], weights[part] = rows * np.sqrt(size), columns * np.sqrt(size)
    for _ in range(_ROUNDS):
        _improve(amounts, weights, matrix)
        _improve(weights, amounts, matrix.T)
    return amounts, weights


def _improve(factor: np.ndarray, other: np.ndarray, matrix: csr_array) -> None:
    gram, wanted = other @ other.T, np.ascontiguousarray((matrix @ other.T).T)
    for part in np.flatnonzero(gram.diagonal() > 1e-12):
        factor[part] = np.maximum(factor[part] + (wanted[part] - gram[part] @ factor) / gram[part, part], 0)

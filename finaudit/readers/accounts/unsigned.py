"""The sides of amounts that are written as rises of their accounts, with no debit or credit."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from finaudit.readers.accounts.meaning import is_contra, side_of_account
from finaudit.readers.headings import mentions

_MOST_IN_DOUBT = 12
_DEDUCTED = "depreciation|amorti[sz]ation"
_side = lru_cache(maxsize=8192)(side_of_account)


def usual_sides(names: Sequence[str], kinds: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """1 for each account that rises by debits, -1 by credits and 0 if unknown; and which are in doubt."""
    found = list(map(_side, names, kinds))
    return np.array([side for side, _ in found], "int64"), np.array([doubt for _, doubt in found], bool)


def balancing_sides(names: Sequence[str], kinds: Sequence[str], values: np.ndarray) -> np.ndarray | None:
    """The sides with which every column of `values` nets to nil, if names and sums leave only one way."""
    sides, doubt = usual_sides(names, kinds)
    if sides[values.any(axis=1)].all() and not (sides @ values).any():
        return np.where(sides == 0, 1, sides)
    # An account that is deducted from its item may be written with a minus or without.
    doubt = (doubt | np.array([is_contra(n) or mentions(n, _DEDUCTED) for n in names], bool)) & values.any(
        axis=1
    )
    if (count := int(doubt.sum())) > _MOST_IN_DOUBT or not sides[~doubt].any():
        return None
    ways = 1 - 2 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)
    nets = sides[~doubt] @ values[~doubt] + ways @ values[doubt]
    if len(fitting := np.flatnonzero(~nets.any(axis=1))) != 1:
        return None
    sides[doubt] = ways[fitting[0]]
    return np.where(sides == 0, 1, sides)

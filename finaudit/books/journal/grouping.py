"""Grouping and sorting of integer arrays, several times as fast as a DataFrame's."""

import math
from collections.abc import Sequence

import numpy as np

_CACHED = 32_768


def mix(*columns: np.ndarray) -> np.ndarray:
    """One 64-bit hash per position. Among a million keys, a collision has a chance of 1 in 37 million."""
    whole = np.ones(len(columns[0]), "uint64")
    # Block by block, so that the passes stay in the processor's cache.
    for start in range(0, len(whole), _CACHED):
        mixed = whole[start : start + _CACHED]
        for column in columns:
            np.add(mixed, column[start : start + _CACHED], out=mixed, dtype="uint64", casting="unsafe")
            for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
                mixed *= np.uint64(multiplier)
                mixed ^= mixed >> np.uint64(31)
    return whole


def group(*columns: np.ndarray) -> np.ndarray:
    """Number the distinct combinations from 0, in no particular order."""
    keys, span = _key(columns)
    if span <= 2 * len(keys):
        used = np.zeros(span, bool)
        used[keys] = True
        return (np.cumsum(used) - 1)[keys]
    order = in_order(keys) if span < 2 ** (63 - len(keys).bit_length()) else np.argsort(keys)
    keys = keys[order]
    new = keys[1:] != keys[:-1]
    keys = keys.view("int64")
    keys[:1] = 0
    np.cumsum(new, out=keys[1:])
    numbers = np.empty_like(keys)
    numbers[order] = keys
    return numbers


def _key(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, int]:
    """One number for each combination, and a bound on them. It is a hash only where 63 bits are too few."""
    ranges = [(int(column.min(initial=0)), int(column.max(initial=0)) + 1) for column in columns]
    if (span := math.prod(end - low for low, end in ranges)) >= 2**63:
        return mix(*columns), 2**64
    keys = np.zeros(len(columns[0]), "int64")
    for column, (low, end) in zip(columns, ranges, strict=True):
        if end - low > 1:
            keys *= end - low
            np.add(keys, column, out=keys, dtype="int64", casting="unsafe")
            keys -= low
    return keys, span


def sizes(groups: np.ndarray) -> np.ndarray:
    """For each position, how many positions its group has."""
    return np.bincount(groups)[groups]


def repeated(groups: np.ndarray) -> np.ndarray:
    """For each position, whether its group has another."""
    return (np.bincount(groups) > 1)[groups]


def sum_by(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Sums in the values' own type; bincount would round large amounts through floats."""
    totals = np.zeros(groups.max(initial=-1) + 1, values.dtype)
    np.add.at(totals, groups, values)
    return totals


def firsts(groups: np.ndarray) -> np.ndarray:
    """The first position of each group that occurs, in the order of the positions."""
    first = np.full(groups.max(initial=-1) + 1, len(groups))
    np.minimum.at(first, groups, np.arange(len(groups)))
    return np.sort(first[first < len(groups)])


def by_day(groups: np.ndarray, day: np.ndarray) -> np.ndarray:
    """One sortable number for a group and a day, in which groups lie further apart than any two dates."""
    return (groups.astype("int64") << 18) + day + (1 << 16)


def in_order(keys: np.ndarray) -> np.ndarray:
    """A stable argsort of keys from 0 up. Sorting them with their positions packed in is faster."""
    bits = len(keys).bit_length()
    if keys.max(initial=0) >> (63 - bits):
        return np.argsort(keys, kind="stable")
    packed = np.left_shift(keys, bits, dtype="int64")
    packed |= np.arange(len(keys), dtype="int32")
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def distinct(keys: np.ndarray) -> np.ndarray:
    ordered = np.sort(keys)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(keys)]]


def distinct_in(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` groups, how many different values it has."""
    return np.bincount(groups[firsts(group(groups, values))], minlength=count)

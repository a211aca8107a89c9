"""Grouping and sorting of integer arrays, several times as fast as a DataFrame's."""

import math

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
    spans = [int(column.max(initial=0)) + 1 for column in columns]
    if math.prod(spans) <= 2 * len(columns[0]) and all(column.min(initial=0) >= 0 for column in columns):
        cell = np.ravel_multi_index([column.astype("int64", copy=False) for column in columns], spans)
        return (np.cumsum(np.bincount(cell) > 0) - 1)[cell]
    keys = mix(*columns) if len(columns) > 1 else columns[0]
    order = np.argsort(keys)
    keys = keys[order]
    new = keys[1:] != keys[:-1]
    del keys
    numbers = np.zeros(len(order), "int64")
    numbers[order[1:]] = np.cumsum(new, dtype="int32")
    return numbers


def sizes(groups: np.ndarray) -> np.ndarray:
    """For each position, how many positions its group has."""
    return np.bincount(groups)[groups]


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
    return np.sort((keys.astype("int64", copy=False) << bits) | np.arange(len(keys))) & ((1 << bits) - 1)


def distinct(keys: np.ndarray) -> np.ndarray:
    ordered = np.sort(keys)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(keys)]]


def distinct_in(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` groups, how many different values it has."""
    return np.bincount(groups[firsts(group(groups, values))], minlength=count)

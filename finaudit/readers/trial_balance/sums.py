"""Rows of a printed list that only add up other rows, whatever their label."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Sum:
    """The row at `at` adds up `terms` rows, which lie from `first` to `last`."""

    at: int
    first: int
    last: int
    terms: int


def row_keys(values: np.ndarray) -> list[int]:
    """One number for each row's exact amounts. Rows add up just where their numbers do."""
    columns = values[:, -8:].astype(object)
    return (columns @ np.array([2 ** (64 * at) for at in range(columns.shape[1])], object)).tolist()


def find_sums(
    keys: Sequence[int],
    eligible: np.ndarray,
    skipped: np.ndarray,
    *,
    leading: bool = False,
    anchored: bool = False,
    several: Collection[int] = (),
) -> list[Sum]:
    """The eligible rows that equal a run of the other rows just above them.

    Args:
        skipped: Headings and known totals, which are no terms.
        leading: Look below each row instead, as for the head of a group.
        anchored: A run must begin at the list's edge, a heading or another sum.
        several: Rows that a run of one term does not explain.
    """
    order = range(len(keys))[:: -1 if leading else 1]
    # The sum of a run is the difference of two running totals.
    running = terms = 0
    starts = {0: (order.start, 0)}
    found = []
    for at, may_be, skip in zip(order, eligible[order].tolist(), skipped[order].tolist(), strict=True):
        start = starts.get(running - keys[at]) if keys[at] and may_be else None
        if start and (terms - start[1] > 1 or at not in several):
            first, last = sorted((start[0], at - order.step))
            found.append(Sum(at, first, last, terms - start[1]))
        elif not skip:
            running, terms = running + keys[at], terms + bool(keys[at])
            if anchored or not keys[at]:
                continue
        starts[running] = at + order.step, terms
    return found

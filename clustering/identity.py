"""Carry group numbers over from an earlier segmentation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from clustering.choice import centres
from clustering.methods import NO_LABEL
from clustering.settings import NOISE
from clustering.sharpening import Sharpening
from scoring.dataset import Dataset
from scoring.inputs.rows import period_days

CLEARLY_NEARER = 1.15


@dataclass(frozen=True, eq=False)
class Remembered:
    """A group as it once was: a sample of its `rows` in the new dataset, and its `share` of all rows."""

    number: int
    rows: np.ndarray
    share: float


@dataclass(frozen=True, eq=False)
class Earlier:
    """The segmentation that is being refreshed.

    Attributes:
        groups: The earlier group number of each row of the new dataset, or -1 for a new row.
        names: Group number to the name that it keeps. Others are named afresh.
        last_number: The highest number ever used, which no new group may take.
        same_settings: Whether to prefer the earlier groups to fresh ones that are barely better.
        sharpening: That of its space.
        remembered: Groups from before it, which get their numbers back if they form again.
    """

    groups: np.ndarray
    names: Mapping[int, str] = field(default_factory=dict)
    same_settings: bool = True
    last_number: int = NOISE
    sharpening: Sharpening | None = None
    remembered: Sequence[Remembered] = ()


def number_groups(labels: np.ndarray, earlier: Earlier | None) -> dict[int, int]:
    """Label to group number. New groups are numbered by falling size.

    A group succeeds an earlier one when the rows that they share are most of each. Otherwise a name and
    notes written for one set of entities would come to describe another.
    """
    sizes = np.bincount(labels[labels != NO_LABEL])
    numbers = {NO_LABEL: NOISE}
    last = NOISE
    if earlier is not None:
        last = max(earlier.last_number, int(earlier.groups.max()))
        for _, label, number in sorted(_successions(labels, sizes, earlier), reverse=True):
            if label not in numbers and number not in numbers.values():
                numbers[label] = number
    new = [
        label for label in np.argsort(-sizes, kind="stable").tolist() if sizes[label] and label not in numbers
    ]
    return numbers | {label: last + place for place, label in enumerate(new, start=1)}


def _successions(labels: np.ndarray, sizes: np.ndarray, earlier: Earlier) -> Iterator[tuple[float, int, int]]:
    """Each label that could take an earlier number, after the strength of its claim."""
    both = (labels != NO_LABEL) & (earlier.groups > NOISE)
    shared = np.zeros((len(sizes), max(earlier.groups.max(), NOISE) + 1))
    np.add.at(shared, (labels[both], earlier.groups[both]), 1)
    overlap = shared / np.maximum(shared.sum(axis=1, keepdims=True), shared.sum(axis=0)).clip(1)
    for label, number in np.argwhere(overlap > 0.5).tolist():
        # At a refresh, a group that goes on comes before any that is only remembered.
        yield overlap[label, number] + earlier.same_settings, label, number
    for group in earlier.remembered:
        now = labels[group.rows]
        kept = np.bincount(now[now != NO_LABEL], minlength=len(sizes)) / max(len(now), 1)
        overlap = kept * group.share / np.maximum(group.share, sizes / len(labels))
        for label in np.flatnonzero(overlap > 0.5).tolist():
            yield overlap[label], label, group.number


def hold_borderline(
    points: np.ndarray, numbers: np.ndarray, earlier: Earlier, dataset: Dataset
) -> np.ndarray:
    """Leave a row in its earlier group, or a new period in its entity's, unless another is clearly nearer.

    Otherwise entities on a border would be listed as having moved at every refresh.
    """
    in_time = np.argsort(period_days(dataset), kind="stable")
    known = pd.Series(earlier.groups).where(earlier.groups >= NOISE).iloc[in_time]
    before = known.groupby(dataset.keys).ffill().sort_index().fillna(NOISE).to_numpy(int)
    present = np.unique(numbers)
    rows = np.flatnonzero(
        (before != numbers) & np.isin(before, present) & (np.minimum(before, numbers) > NOISE)
    )
    middles = centres(points, numbers)
    old, new = (
        np.linalg.norm(points[rows] - middles[np.searchsorted(present, each[rows])], axis=1)
        for each in (before, numbers)
    )
    held, stay = numbers.copy(), rows[old <= CLEARLY_NEARER * new]
    held[stay] = before[stay]
    return held

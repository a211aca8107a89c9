"""Describe each peer group: its profile, name, typical members and industries."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustering.names import Trait, name_group
from clustering.settings import NOISE
from clustering.space import CATEGORY_WEIGHT, Space
from clustering.table import PeerTable
from scoring.inputs.rows import rows_by_label

TYPICAL = 5
INDUSTRIES = 6


@dataclass(frozen=True)
class Group:
    """A peer group. An entity is a member of the group of its latest row.

    Attributes:
        name: The earlier name where the group continues an earlier one, or else `description`.
        description: The name generated from what sets it apart now.
        size, rows: How many entities are members, and how many rows of all periods fall in it.
        typical: The rows of the members nearest its centre.
        industries: The commonest industries, with their numbers of members.
    """

    number: int
    name: str
    description: str
    size: int
    rows: int
    traits: tuple[Trait, ...]
    typical: tuple[int, ...]
    industries: tuple[tuple[str, int], ...]


def describe_groups(
    table: PeerTable, space: Space, numbers: np.ndarray, earlier_names: Mapping[int, str]
) -> tuple[Group, ...]:
    """The groups by number, with any noise last."""
    figures = [figure for name in space.figures for figure in table.figures if figure.name == name]
    values = table.values[list(space.figures)]
    overall, middle = values.median(), space.points.mean(axis=0, dtype=np.float64)
    rows_of = rows_by_label(numbers)
    taken = {name for number, name in earlier_names.items() if number in rows_of}
    groups = []
    for number, rows in rows_of.items():
        centre = space.points[rows].mean(axis=0, dtype=np.float64)
        shifts, medians = centre - middle, values.iloc[rows].median()
        traits = tuple(
            Trait(figure, None if pd.isna(median) else float(median), float(usual), float(shift))
            for figure, median, usual, shift in zip(figures, medians, overall, shifts, strict=False)
        )
        # A category is named where most members have it, and far more often than the rest do.
        categories = [
            space.axes[axis]
            for axis in np.argsort(-shifts)
            if axis >= len(figures) and centre[axis] > 0.6 * CATEGORY_WEIGHT < 2.5 * shifts[axis]
        ]
        if number == NOISE:
            description = "In no group (noise)"
        elif len(rows) == len(numbers):
            description = "All entities"
        else:
            description = name_group(traits, categories, taken - {earlier_names.get(number)})
        name = earlier_names.get(number, description)
        taken.add(name)
        members = rows[table.latest[rows]]
        closest = members[np.argsort(((space.points[members] - centre) ** 2).sum(axis=1))[:TYPICAL]]
        industries = tuple(Counter(filter(None, table.industries[members])).most_common(INDUSTRIES))
        groups.append(
            Group(
                number,
                name,
                description,
                len(members),
                len(rows),
                traits,
                tuple(closest.tolist()),
                industries,
            )
        )
    return tuple(sorted(groups, key=lambda group: group.number == NOISE))

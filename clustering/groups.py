"""Describe each peer group: its profile, name, typical members and industries."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clustering.names import name_group
from clustering.settings import NOISE
from clustering.space import Space
from clustering.table import PeerTable
from clustering.traits import Mix, Trait, mixes_of, traits_of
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
    mixes: tuple[Mix, ...]
    typical: tuple[int, ...]
    industries: tuple[tuple[str, int], ...]


def describe_groups(
    table: PeerTable, space: Space, numbers: np.ndarray, earlier_names: Mapping[int, str]
) -> tuple[Group, ...]:
    """The groups by number, with any noise last."""
    rows_of, figures = rows_by_label(numbers), {figure.name: figure for figure in table.figures}
    by_figure = [
        [*traits_of(figures[name], table.values[name].to_numpy(), rows_of)] for name in space.figures
    ]
    by_category = [[*mixes_of(table.choices[name], table.values[name], rows_of)] for name in space.categories]
    taken = {name for number, name in earlier_names.items() if number in rows_of}
    groups = []
    for place, (number, rows) in enumerate(rows_of.items()):
        traits, mixes = tuple(each[place] for each in by_figure), tuple(each[place] for each in by_category)
        if number == NOISE:
            description = "In no group (noise)"
        elif len(rows) == len(numbers):
            description = "All entities"
        else:
            description = name_group(traits, mixes, taken - {earlier_names.get(number)})
        name = earlier_names.get(number, description)
        taken.add(name)
        members, centre = rows[table.latest[rows]], space.points[rows].mean(axis=0, dtype=np.float64)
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
                mixes,
                tuple(closest.tolist()),
                industries,
            )
        )
    return tuple(sorted(groups, key=lambda group: group.number == NOISE))

"""What a new segmentation is told of the groups so far, so that they keep their numbers and names."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clustering.identity import Earlier, Remembered
from clustering.nearest import CHUNK
from clustering.settings import NOISE, Settings
from clustering.sharpening import Sharpening
from finaudit.peers.models import PeerGroup, Segmentation
from finaudit.portfolios.data.tables import FrozenTable
from scoring.inputs.rows import period_days

SAMPLED_ROWS, SETTINGS_REMEMBERED = 200, 20


@dataclass(frozen=True, eq=False)
class Past:
    """`was_in` has, for each row, the group of which its entity was a member, or -1.

    `memories` holds each group's new `PeerGroup.memories`, by number.
    """

    was_in: np.ndarray
    earlier: Earlier | None = None
    memories: dict[int, list[dict[str, Any]]] = field(default_factory=dict)


def recall(active: Segmentation | None, frozen: FrozenTable, settings: Settings) -> Past:
    if active is None:
        return Past(np.full(len(frozen.dataset), -1))
    fields = ["entity", "period_end", "number", "latest"]
    stored = pd.DataFrame(active.placements.values_list(*fields).iterator(CHUNK), columns=fields)
    ends = pd.to_datetime(stored["period_end"]).fillna(pd.Timestamp(0))
    stored["day"] = ends.to_numpy("datetime64[D]").astype(int)
    rows = pd.MultiIndex.from_arrays([frozen.entity_ids, period_days(frozen.dataset)])
    numbers = stored.set_index(["entity", "day"])["number"].reindex(rows, fill_value=-1).to_numpy()
    members = stored[stored["latest"]].set_index("entity")["number"]

    same, groups = active.settings == settings, list(active.portfolio.peer_groups.all())
    # Other settings give a group other traits, so then only the names that auditors have touched stay.
    names = {each.number: each.name for each in groups if each.revision or (same and not active.outdated)}
    remembered = []
    for group in groups:
        for memory in group.memories:
            places = rows.get_indexer(pd.MultiIndex.from_tuples(map(tuple, memory["rows"])))
            remembered.append(Remembered(group.number, places[places >= 0], memory["share"]))
    sharpening = Sharpening(**{kind: tuple(each) for kind, each in active.layout["sharpening"].items()})
    return Past(
        members.reindex(frozen.entity_ids, fill_value=-1).to_numpy(),
        Earlier(numbers, names, same, max(group.number for group in groups), sharpening, remembered),
        {each.number: _memories(each, active, stored) for each in groups if each.number != NOISE},
    )


def _memories(group: PeerGroup, active: Segmentation, stored: pd.DataFrame) -> list[dict[str, Any]]:
    """With the group as it is now in place of what was remembered under the same settings."""
    own = stored.loc[stored["number"] == group.number, ["entity", "day"]]
    if own.empty:
        return group.memories
    settings = [active.method, active.requested_k, active.columns]
    sample = own.sample(min(len(own), SAMPLED_ROWS), random_state=0).to_numpy().tolist()
    others = [memory for memory in group.memories if memory["settings"] != settings]
    return [*others, {"settings": settings, "share": len(own) / len(stored), "rows": sample}][
        -SETTINGS_REMEMBERED:
    ]

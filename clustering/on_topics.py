"""Each report's nearest peers on topics, and whether they say that it reads like another industry."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustering.nearest import nearest_entities

PEERS = 5


@dataclass(frozen=True)
class TopicPeers:
    """`places` are other entities' reports, nearest first, and `likeness` their cosines."""

    places: tuple[int, ...] = ()
    likeness: tuple[float, ...] = ()
    reads_like: str = ""


def peers_on_topics(shares: np.ndarray, keys: Sequence[str], industries: Sequence[str]) -> list[TopicPeers]:
    """Four of the five must share another industry and none its own, which must have five others to offer."""
    found = [TopicPeers()] * len(keys)
    if not len(known := np.flatnonzero(~np.isnan(shares).any(axis=1))):
        return found
    unit = shares / np.linalg.norm(shares, axis=1, keepdims=True)
    entities = pd.factorize(np.array(keys, object)[known])[0]
    sizes = Counter(industry for industry, _ in {(industries[at], keys[at]) for at in known.tolist()})
    for at, nearest in zip(known.tolist(), nearest_entities(unit[known], entities, PEERS), strict=True):
        places, own = known[nearest[nearest >= 0]].tolist(), industries[at]
        votes = Counter(industries[place] for place in places)
        others = [name for name, count in votes.items() if count >= PEERS - 1]
        is_odd = others and own and own not in votes and sizes[own] > PEERS
        found[at] = TopicPeers(
            tuple(places), tuple((unit[places] @ unit[at]).tolist()), others[0] if is_odd else ""
        )
    return found

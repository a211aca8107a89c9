"""Numbers as stored in the binary columns, readable without a numerical library."""

import struct
from collections.abc import Sequence
from itertools import islice

from clustering.spread import POINTS, Spread, landmark_ranks


def unpack(stored: bytes | memoryview, code: str = "d") -> list:
    return [value for (value,) in struct.iter_unpack(f"<{code}", stored)]


def pack_spreads(spreads: Sequence[Spread]) -> bytes:
    """Each figure's count and points, and after them all, the landmarks of those that have some."""
    numbers = [number for spread in spreads for number in (spread.count, *spread.points)]
    numbers += [number for spread in spreads for number in spread.landmarks]
    return struct.pack(f"<{len(numbers)}d", *numbers)


def unpack_spreads(stored: bytes | memoryview, figures: int) -> list[Spread]:
    numbers = iter(unpack(stored))
    heads = [(int(n), tuple(islice(numbers, min(int(n), POINTS)))) for n in islice(numbers, figures)]
    return [
        Spread(count, points, tuple(islice(numbers, len(landmark_ranks(count)) * (count > POINTS))))
        for count, points in heads
    ]

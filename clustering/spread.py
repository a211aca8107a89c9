"""A figure's distribution among peers, small enough to store, and readable without a numerical library."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

POINTS = 101
# The lower end of the peers' usual range, their median, and the upper end.
LEVELS = (0.1, 0.5, 0.9)


def landmark_ranks(count: int) -> list[int]:
    """The places, among `count` values in order, that give the `LEVELS` of all but any one of them."""
    return [int(level * (count - 2)) + step for level in LEVELS for step in range(3)]


@dataclass(frozen=True)
class Spread:
    """`points` holds all `count` values in order or, where there are more than `POINTS`, the percentiles.

    `landmarks` then holds the values at the `landmark_ranks`. Without them the levels are estimates.
    """

    count: int
    points: tuple[float, ...]
    landmarks: tuple[float, ...] = ()

    def levels(self, own: float | None) -> list[float]:
        """The `LEVELS` of the others, since a value must not set its own expectation. None takes out none."""
        found = []
        for level in LEVELS:
            rank, part = divmod(level * (self.count - 1 - (own is not None)), 1)
            low, high = (self._at(int(rank) + step, own) for step in (0, 1))
            found.append(low + part * (high - low))
        return found

    def percentile(self, value: float, own: float | None) -> float:
        """The percentage of the others that are below `value`, with equal ones counting half."""
        points = list(self.points)
        if own is not None and self.count <= POINTS:
            points.remove(own)
        return 50 * (bisect_left(points, value) + bisect_right(points, value)) / len(points)

    def _at(self, rank: int, without: float | None = None) -> float:
        if without is not None:
            return self._at(rank + (without <= self._at(rank)))
        if self.landmarks and rank in (ranks := landmark_ranks(self.count)):
            return self.landmarks[ranks.index(rank)]
        place, part = divmod(rank * (len(self.points) - 1) / (self.count - 1), 1)
        low = self.points[int(place)]
        return low + part * (self.points[int(place) + 1] - low) if part else low

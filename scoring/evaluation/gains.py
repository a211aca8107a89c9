"""What reviewing the top of a list can be expected to find, claiming no more than was tested.

Importing this loads nothing heavy.
"""

from bisect import bisect_left
from dataclasses import dataclass
from math import sqrt

LEAST_TESTED = 10
_Z = 1.96


@dataclass(frozen=True)
class Gains:
    """Down the validation rows in the ranking's order: the failures `found` and the amount `lost` so far."""

    reviewed: list[int]
    found: list[int]
    lost: list[float] | None

    def sentence(self, share: float) -> str:
        """The same share of the validation rows is looked at: the same cut-off may flag far fewer of them."""
        reviewed, failures = self.reviewed, self.found[-1]
        wanted = min(round(share * reviewed[-1]), reviewed[-1])
        if wanted < LEAST_TESTED:
            return "That share of the rows tested is too few to say what it finds."
        after = bisect_left(reviewed, wanted)
        step = (wanted - reviewed[after - 1]) / (reviewed[after] - reviewed[after - 1])

        def between(values: list[int] | list[float]) -> float:
            return (values[after - 1] + step * (values[after] - values[after - 1])) / values[-1]

        low, high = _interval(between(self.found), failures)
        losses = f" and {between(self.lost):.0%} of the losses" if self.lost and self.lost[-1] else ""
        return (
            f"In testing, that share of the rows held {between(self.found):.0%} of the {failures:,} "
            f"known failures (likely {low:.0%} to {high:.0%}){losses}."
        )


def size_of_high_band(high: int, listed: int, capacity: int | None) -> str:
    if not high:
        return "The high band is empty."
    share = high / listed
    shown = "under 0.1%" if share < 0.001 else f"{share:.{1 if share < 0.1 else 0}%}"
    words = f"The high band is the top {high:,}, or {shown} of the list"
    if capacity == high:
        return f"{words}: as many as you can examine."
    ties = ": equal scores share a band" if high < listed else ""
    return f"{words}, for a capacity of {capacity:,}{ties}." if capacity else f"{words}."


UNMEASURED = "Without known outcomes, what it will find cannot be measured."


def _interval(share: float, count: float) -> tuple[float, float]:
    """Wilson's, at 95%."""
    centre = share + _Z**2 / (2 * count)
    spread = _Z * sqrt(share * (1 - share) / count + (_Z / count) ** 2 / 4)
    return max(centre - spread, 0) / (1 + _Z**2 / count), (centre + spread) / (1 + _Z**2 / count)

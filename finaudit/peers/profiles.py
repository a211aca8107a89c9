"""What sets a peer group apart, ready to read."""

from dataclasses import dataclass
from typing import Any

from finaudit.peers.models import Profile, Segmentation

MOST_SHOWN = 12
_UNMARKED = 2
# In standard deviations: the median of a group that makes up the top or bottom 5% of the portfolio.
_FULL_BAR = 2


@dataclass(frozen=True)
class Difference:
    """Two medians as text. `bar` runs from -1 to 1, and is None where the segmentation cannot give one."""

    label: str
    median: str
    overall: str
    bar: float | None

    @property
    def length(self) -> float:
        return abs(self.bar or 0)


def differences(segmentation: Segmentation, profile: Profile) -> list[Difference]:
    """The figures that set the group apart most."""
    found = []
    for trait in sorted(profile.traits, key=lambda trait: -abs(trait["shift"]))[:MOST_SHOWN]:
        figure = segmentation.figures[trait["figure"]]
        median, overall = figure.show(trait["median"]) or "blank", figure.show(trait["overall"])
        bar = max(-1, min(trait["shift"] / _FULL_BAR, 1)) * (median != overall)
        found.append(Difference(figure.label, median, overall, None if segmentation.outdated else bar))
    return found


def mixes(profile: Profile) -> list[dict[str, Any]]:
    """The categories that set it apart or, if none does, the first few; with the levels that it has."""
    marked = sorted((mix for mix in profile.categories if mix["marked"]), key=lambda mix: -mix["shift"])
    return [
        mix | {"levels": [level for level in mix["levels"] if level["share"]]}
        for mix in marked[:MOST_SHOWN] or profile.categories[:_UNMARKED]
    ]

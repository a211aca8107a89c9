"""What reviewing the high band can be expected to find, in a sentence that claims no more than was tested."""

from bisect import bisect_left
from collections.abc import Mapping
from math import sqrt
from typing import Any

from finaudit.risk.models import Ranking
from finaudit.risk.workbench.wording import headline

LEAST_TESTED = 10
_USUAL_SHARE = 0.05
_Z = 1.96


def outlook(ranking: Ranking, high: int, listed: int) -> str:
    """`high` of the `listed` entities are in the high band."""
    summary, share = ranking.run.summary, high / max(listed, 1)
    validated, size = "top" in summary, _size(ranking, high, share)
    if not validated:
        return (
            f"{size} Without known outcomes, what it will find cannot be measured."
            if ranking.capacity
            else ""
        )
    is_usual = abs(high - _USUAL_SHARE * listed) <= max(1, listed / 200)
    if is_usual and not ranking.capacity:
        return headline(summary)
    if summary["like_chance"] or not (high and summary.get("gains")):
        return f"{size} {headline(summary)}"
    return f"{size} {_found(summary['gains'], share) or headline(summary)}"


def _size(ranking: Ranking, high: int, share: float) -> str:
    if not high:
        return "The high band is empty."
    words = f"The high band is the top {high:,}, or {_share(share)} of the list"
    if ranking.capacity == high:
        return f"{words}: as many as you can examine."
    return f"{words}, for a capacity of {ranking.capacity:,}." if ranking.capacity else f"{words}."


def _found(gains: Mapping[str, Any], share: float) -> str:
    """The same share of the validation rows is looked at: the same cut-off may flag far fewer of them."""
    reviewed, found, lost = gains["reviewed"], gains["found"], gains["lost"]
    wanted = min(round(share * reviewed[-1]), reviewed[-1])
    if wanted < LEAST_TESTED:
        return ""
    after = bisect_left(reviewed, wanted)
    step = (wanted - reviewed[after - 1]) / (reviewed[after] - reviewed[after - 1])

    def between(values: list[float]) -> float:
        return (values[after - 1] + step * (values[after] - values[after - 1])) / values[-1]

    low, high = _interval(between(found), found[-1])
    losses = f" and {between(lost):.0%} of the losses" if lost and lost[-1] else ""
    return (
        f"In validation, that share of the rows held {between(found):.0%} of cases "
        f"(likely {low:.0%} to {high:.0%}){losses}."
    )


def _interval(share: float, count: float) -> tuple[float, float]:
    """Wilson's, at 95%."""
    centre, spread = (
        share + _Z**2 / (2 * count),
        _Z * sqrt(share * (1 - share) / count + (_Z / count) ** 2 / 4),
    )
    return max(centre - spread, 0) / (1 + _Z**2 / count), (centre + spread) / (1 + _Z**2 / count)


def _share(share: float) -> str:
    return "under 0.1%" if share < 0.001 else f"{share:.{1 if share < 0.1 else 0}%}"

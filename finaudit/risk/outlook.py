"""The sentence above the list: how large the high band is, and what it can be expected to find."""

from finaudit.risk.models import Ranking
from finaudit.risk.workbench.wording import headline
from scoring.evaluation.gains import UNMEASURED, Gains, size_of_high_band

_USUAL_SHARE = 0.05


def outlook(ranking: Ranking, high: int, listed: int) -> str:
    """`high` of the `listed` entities are in the high band."""
    summary, size = ranking.run.summary, size_of_high_band(high, listed, ranking.capacity)
    if "top" not in summary:
        return f"{size} {UNMEASURED}" if ranking.capacity else ""
    if not ranking.capacity and abs(high - _USUAL_SHARE * listed) <= max(1, listed / 200):
        return headline(summary)
    if summary["like_chance"] or not (high and summary.get("gains")):
        return f"{size} {headline(summary)}"
    return f"{size} {Gains(**summary['gains']).sentence(high / listed)}"

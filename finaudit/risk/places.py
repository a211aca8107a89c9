"""From a priority to its place in the current ranking and back, exactly, by bisecting the index."""

from bisect import bisect_left
from math import inf

from finaudit.risk.models import Ranking


def reaching(ranking: Ranking, least: float) -> tuple[int, int]:
    """How many listed entities have at least this score, or expected loss, and the last such position."""
    end = bisect_left(_positions(ranking), True, key=lambda at: _last_listed(ranking, at)[1] < least)
    return _last_listed(ranking, end)[0], end


def priority_at(ranking: Ranking, share: float) -> float:
    """The least score, or expected loss, within this top share of the listed entities."""
    rank, positions = max(1, int(share * ranking.listed + 1e-9)), _positions(ranking)
    place = bisect_left(positions, rank, key=lambda at: _last_listed(ranking, at)[0])
    return _last_listed(ranking, positions[min(place, len(positions) - 1)])[1]


def _positions(ranking: Ranking) -> range:
    return range(1, ranking.snapshot.rows + 1)


def _last_listed(ranking: Ranking, position: int) -> tuple[int, float]:
    """The rank and priority of the last listed score at or before this position."""
    scores = ranking.scores.filter(is_listed=True, position__lte=position).order_by("-position")
    found = scores.values_list("rank", ranking.priority_name).first() or (0, inf)
    return (ranking.listed, -inf) if found[1] is None else found

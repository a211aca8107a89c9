"""Showing a ranking, or its revision. Call these in the job's publishing transaction."""

from typing import Any

from django.utils import timezone

from finaudit.portfolios.models import Portfolio
from finaudit.risk.models import Ranking
from finaudit.risk.moves import Moves
from finaudit.risk.signals import ranking_published
from finaudit.trail.services import record


def publish_ranking(*, user: Any, portfolio: Portfolio, ranking: Ranking | None) -> None:
    """Make the ranking current, or withdraw the current one when no observation is left."""
    previous = Ranking.objects.current_of(portfolio)
    portfolio.rankings.filter(is_current=True).update(is_current=False)
    before = standing_of(previous) if previous else {}
    if ranking is None:
        summary = "Withdrew the ranking, since no observation is left"
        record(user=user, action="ranking.withdrawn", summary=summary, portfolio=portfolio, before=before)
        return
    is_first = not portfolio.rankings.exclude(published_at=None).exists()
    ranking.published_at, ranking.is_current = timezone.now(), True
    moves = Moves(ranking, [ranking.scores.all()], is_first=is_first)
    announce(user, moves, f"{ranking.run} ranked {ranking.rows:,} observations", before)


def announce(user: Any, moves: Moves, summary: str, before: dict[str, int]) -> None:
    """Save the ranking, tell the higher apps, and record which data it now shows."""
    ranking = moves.ranking
    ranking.updated_at = timezone.now()
    ranking.save()
    ranking_published.send(Ranking, portfolio=ranking.portfolio, ranking=ranking, moves=moves)
    data = {"snapshot": ranking.snapshot.sha256, "version": ranking.version, "data": ranking.sha256}
    record(
        user=user,
        action="ranking.published",
        summary=summary,
        portfolio=ranking.portfolio,
        subject=ranking,
        before=before,
        after=standing_of(ranking) | data,
    )


def standing_of(ranking: Ranking) -> dict[str, int]:
    return {"run": ranking.run.number, **ranking.counts}

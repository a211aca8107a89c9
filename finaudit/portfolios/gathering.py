"""Work on a whole portfolio does not follow each small change. It waits, and takes in many at once."""

from datetime import timedelta

from django.utils import timezone

from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.portfolios.models import Portfolio

HOUR, LONGEST = timedelta(hours=1), timedelta(days=1)
ROWS_AN_HOUR = 25_000
"""What each kind of work may read on account of small changes."""
FEWEST_ROWS = 2_500
"""A job costs about as much as this many rows, however few it reads."""
SMALL_SHARE, ALWAYS_SMALL = 0.01, 5


def pause_for(portfolio: Portfolio, *kinds: str, since: int | None = None) -> timedelta:
    """How long jobs of these kinds should wait after the latest change, or after all `since` that version.

    A change that wrote no row, such as an undo or an exclusion, may affect any number, so it is not small.
    """
    rows = portfolio.observation_count
    most = max(ALWAYS_SMALL, int(rows * SMALL_SHARE))
    written = portfolio.observations.filter(added_in__gt=portfolio.version - 1 if since is None else since)
    if not 0 < written[: most + 1].count() <= most:
        return timedelta()
    lately = portfolio.jobs.filter(kind__in=kinds, started_at__gt=timezone.now() - HOUR).count()
    if (lately + 1) * max(rows, FEWEST_ROWS) <= ROWS_AN_HOUR:
        return timedelta()
    return min(HOUR * max(1, rows / ROWS_AN_HOUR), LONGEST)


def follow_change(portfolio: Portfolio, kind: str) -> Job:
    """Ask for upkeep of a kind that coalesces. A large change ends the pause that small ones began."""
    return enqueue(kind, portfolio=portfolio, upkeep=True, delay=pause_for(portfolio, kind))

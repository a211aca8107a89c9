"""When the data has moved so far from what a run learnt that it must be trained again."""

from typing import Any

from django.db.models import Max, Q, QuerySet

from finaudit.portfolios.models import Portfolio
from finaudit.readers.observations.mapping import OutcomeKind
from finaudit.risk.models import Ranking
from scoring.settings import Method

# Up to here a training takes seconds, and one row may matter.
SMALL = 2_000
MOST_UNSEEN_OUTCOMES, MOST_UNSEEN_PEERS = 0.05, 0.2


def is_small(portfolio: Portfolio) -> bool:
    return portfolio.observation_count <= SMALL


def last_learnt(portfolio: Portfolio) -> int:
    """The latest version that an active run has been trained on, whatever was rolled back since."""
    published = portfolio.rankings.filter(published_at__isnull=False)
    return published.aggregate(last=Max("run__snapshot__version"))["last"] or 0


def is_due(current: Ranking, portfolio: Portfolio) -> bool:
    return _has_new_outcomes(current, portfolio) or _has_new_peers(current, portfolio)


def _has_new_outcomes(current: Ranking, portfolio: Portfolio) -> bool:
    """Whether a twentieth of the known outcomes, or of the cases, came, changed or went since a training."""
    seen, summary, schema = last_learnt(portfolio), current.run.summary, portfolio.schema
    if schema.case_outcomes != portfolio.schema_at(seen).case_outcomes:
        return True
    kinds = [(Q(outcome__isnull=False) | Q(loss__isnull=False), summary["known"])]
    if schema.outcome_kind == OutcomeKind.YES_NO:
        kinds.append((Q(outcome=1) | Q(loss__gt=0), summary["cases"]))
    recorded = portfolio.case_outcomes.filter(added_in__gt=seen)
    return (schema.case_outcomes and _exceed([recorded], summary["cases"] * MOST_UNSEEN_OUTCOMES)) or any(
        _exceed([rows.filter(kind) for rows in _changed(portfolio, seen)], count * MOST_UNSEEN_OUTCOMES)
        for kind, count in kinds
        if schema.outcome_name or schema.loss_name
    )


def _has_new_peers(current: Ranking, portfolio: Portfolio) -> bool:
    """Without outcomes, a run's peers stand until one is excluded, or a fifth came, changed or went."""
    if current.run.summary["method"] == Method.SUPERVISED:
        return False
    seen, published = current.run.snapshot, portfolio.observations.published
    if portfolio.schema_at(seen.version).excluded != portfolio.schema.excluded:
        return True
    if is_small(portfolio) and portfolio.observation_count < published(current.version).count():
        return True
    return _exceed(_changed(portfolio, seen.version), seen.rows * MOST_UNSEEN_PEERS)


def _changed(portfolio: Portfolio, since: int) -> list[QuerySet[Any]]:
    """The present rows that this version lacked, and its rows that are gone. A corrected one is in both."""
    observations = portfolio.observations
    return [
        observations.published(portfolio.version).filter(added_in__gt=since),
        observations.published(since).filter(replaced_in__range=(since + 1, portfolio.version)),
    ]


def _exceed(lists: list[QuerySet[Any]], most: float) -> bool:
    return any(rows[int(most) :].exists() for rows in lists)

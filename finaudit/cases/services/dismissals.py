"""Dismissing a flagged entity, and bringing it back."""

import json
import struct
from collections.abc import Sequence
from math import isnan
from typing import Any

from django.db import transaction
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.models import Case, Dismissal
from finaudit.cases.services.changes import checked
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Entity, Observation, Portfolio, Role
from finaudit.risk.models import Ranking, Score
from finaudit.risk.services import follow_dismissals
from finaudit.trail.services import record

MOST_AT_ONCE = 1_000
BAND_ORDER = {"low": 0, "medium": 1, "high": 2}
# Odds, because they can double at any level: from 2% to 3.9%, and from the 96th percentile to the 98th.
MATERIAL_RISE = 2.0
MATERIAL_RISE_INTO_A_HIGHER_BAND = 1.25


@transaction.atomic
def dismiss_entities(
    *, user: User, portfolio: Portfolio, entities: Sequence[Entity], reason: str
) -> list[Dismissal]:
    """Take entities off the ranking. One that is unscored, dismissed or has a current case is skipped."""
    _lock(user, portfolio)
    reason = checked(Dismissal, "reason", reason)
    if len(entities) > MOST_AT_ONCE:
        raise UserError(f"Dismiss at most {MOST_AT_ONCE:,} entities at a time.")
    # Only cases that the user can see count: a refusal would betray a closed team's case.
    scores = (
        Score.objects.latest_of(portfolio)
        .filter(entity__in=entities)
        .exclude(entity__in=Case.objects.current_for(user).values("entity"))
        .exclude(entity__in=Dismissal.objects.standing().values("entity"))
        .select_related("entity")
    )
    ranking = Ranking.objects.current_of(portfolio)
    common = {
        "portfolio": portfolio,
        "reason": reason,
        "dismissed_by": user,
        "score_kind": ranking.run.scale.meaning if ranking else "",
        "version": ranking.version if ranking else 0,
    }
    dismissals = Dismissal.objects.bulk_create(
        Dismissal(entity=score.entity, score=score.score, band=score.band, **common)
        for score in scores
        if score.score is not None
    )
    if not dismissals:
        raise Conflict(
            "Nothing was dismissed: an entity must have a score, no dismissal yet, and no case in an "
            "engagement that is still unsealed."
        )
    for dismissal in dismissals:
        after = {"reason": reason, "score": dismissal.score, "band": dismissal.band}
        record(
            user=user, action="entity.dismissed", portfolio=portfolio, subject=dismissal.entity, after=after
        )
    follow_dismissals(portfolio)
    return dismissals


@transaction.atomic
def restore_entity(*, user: User, dismissal: Dismissal) -> None:
    _lock(user, dismissal.portfolio)
    if not _lift(user, dismissal, f"Restored by {user}"):
        raise Conflict(f"{dismissal.entity} is already back in the ranking.")


def lift_for(case: Case, user: User | None) -> None:
    """A case takes the place of a dismissal. Every member reads why, so a closed team's case is not named."""
    if dismissal := Dismissal.objects.standing().filter(entity=case.entity_id).first():
        named = f"Case {case.number} in {case.engagement} took its place"
        _lift(user, dismissal, f"Restored by {user or 'FinAudit'}" if case.engagement.team_only else named)


def restore_risen(portfolio: Portfolio) -> None:
    """Bring back the entities whose risk has risen materially, or is high on figures not seen before."""
    if not (ranking := Ranking.objects.current_of(portfolio)):
        return
    standing = Dismissal.objects.standing().filter(portfolio=portfolio)
    scores = ranking.scores.with_bands(ranking).filter(is_latest=True, entity__in=standing.values("entity"))
    now = {entity: (score, band) for entity, score, band in scores.values_list("entity", "score", "band")}
    for dismissal in standing:
        if dismissal.entity_id not in now:
            continue
        score, band = now[dismissal.entity_id]
        if score is None:  # It is no longer assessed.
            continue
        if has_risen(dismissal, score, band, ranking.run.scale.meaning):
            _lift(None, dismissal, "Its risk rose materially")
        elif band == "high" and _figures(dismissal, dismissal.version) != _figures(
            dismissal, ranking.version
        ):
            _lift(None, dismissal, "It is in the high band on new figures")


def _figures(dismissal: Dismissal, version: int) -> tuple[Any, ...]:
    """The entity's latest period and its values. An outcome, or a column that it lacks, changes neither."""
    rows = Observation.objects.filter(entity=dismissal.entity_id).published(version)
    if not (latest := rows.order_by("period_end").last()):
        return ()
    numbers = {
        place: n for place, (n,) in enumerate(struct.iter_unpack("<d", latest.figures)) if not isnan(n)
    }
    texts = {place: text for place, text in enumerate(json.loads(f"[{latest.texts}]")) if text}
    return latest.period_end, numbers, texts


def has_risen(dismissal: Dismissal, score: float, band: str, kind: str) -> bool:
    higher_band = BAND_ORDER[band] > BAND_ORDER[dismissal.band]
    if kind != dismissal.score_kind:
        return higher_band  # a percentile and a probability cannot be compared
    factor = MATERIAL_RISE_INTO_A_HIGHER_BAND if higher_band else MATERIAL_RISE
    then = dismissal.score
    return band != "low" and score > then and score * (1 - then) >= factor * then * (1 - score)


def _lock(user: User, portfolio: Portfolio) -> None:
    Portfolio.objects.lock(portfolio.pk)
    require_role(user, portfolio, Role.AUDITOR)


def _lift(user: User | None, dismissal: Dismissal, why: str) -> bool:
    with transaction.atomic():
        standing = Dismissal.objects.standing().filter(pk=dismissal.pk)
        if not standing.update(lifted_at=timezone.now(), lifted_because=why):
            return False
        record(
            user=user,
            action="entity.restored",
            portfolio=dismissal.portfolio,
            subject=dismissal.entity,
            before={"dismissed": dismissal.reason},
            after={"restored": why},
        )
        follow_dismissals(dismissal.portfolio)
    return True

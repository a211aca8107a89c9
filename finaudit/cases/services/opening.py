"""Opening cases: by hand, for a selection, or by an engagement's rule."""

import datetime
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from django.db import transaction
from django.db.models import Max

from finaudit.accounts.models import User
from finaudit.cases.basis import take_area_basis, take_basis
from finaudit.cases.guard import lock_engagement, people_of
from finaudit.cases.models import Activity, Case, Dismissal, Engagement, Priority, Procedure, Risk, Tag
from finaudit.cases.programmes import PRESUMED
from finaudit.cases.services.changes import checked
from finaudit.cases.services.dismissals import MOST_AT_ONCE, lift_for
from finaudit.cases.services.notifications import notify
from finaudit.cases.services.recording import log
from finaudit.cases.services.work import set_plan, tag_names
from finaudit.cases.suggestions import Suggestion, lists_in_force, suggest_procedures
from finaudit.errors import Conflict, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.portfolios.models import Entity, Portfolio, Role
from finaudit.risk.models import Score
from scoring.results.words import counted
from scoring.running.progress import Progress

MOST_WITHOUT_A_JOB = 10
RULE_BANDS = {"high": ["high"], "medium": ["high", "medium"]}


class AlreadyOpen(Conflict):
    """The entity has an open case in the engagement, in the same area."""


class RankingChanged(Conflict):
    """The scores are no longer those that the author saw."""


@dataclass(frozen=True)
class Opened:
    cases: list[Case]
    already_open: int


def open_case(
    *,
    user: User | None,
    engagement: Engagement,
    entity: Entity,
    area: str = "",
    procedures: Sequence[Suggestion] = (),
    tags: Iterable[str] = (),
    **plan: Any,
) -> Case:
    """Freeze what the author sees now, and suggest procedures. `plan` holds any of `work.PLAN`.

    Without an `area` it is about the whole entity. `procedures` take the place of the area's list.
    """
    case = _open(user, engagement, entity, tags, plan, area=checked(Case, "area", area), steps=procedures)
    return _announce(user, [case])[0]


def open_cases(
    *,
    user: User | None,
    engagement: Engagement,
    entities: Sequence[Entity],
    tags: Iterable[str] = (),
    progress: Progress | None = None,
    ranking_seen: str | None = None,
    **plan: Any,
) -> Opened:
    """One short transaction for each case. Entities that have an open one are skipped, so a retry is safe.

    With `ranking_seen`, from `as_seen`, no case is opened on any other score or band.
    """
    _check_size(entities)
    taken = set(engagement.cases.unfinished().filter(area="").values_list("entity", flat=True))
    cases, tags = [], list(tags)
    try:
        for done, entity in enumerate(entities):
            if progress:
                progress(done / len(entities), "Opening cases")
            if entity.pk not in taken:
                with suppress(AlreadyOpen):
                    cases.append(_open(user, engagement, entity, tags, plan, ranking_seen))
    except UserError:
        _announce(user, cases)
        raise
    return Opened(_announce(user, cases), len(entities) - len(cases))


def latest_scores(portfolio: Portfolio, entities: Sequence[Entity]) -> list[Score]:
    return list(
        Score.objects.of(portfolio).filter(is_latest=True, entity__in=entities).select_related("entity")
    )


def as_seen(entities: Sequence[Entity], scores: Iterable[Score]) -> str:
    """A mark for each entity's score and band, so that changes to other entities stop nobody."""
    found = {s.entity_id: (s.ranking.run_id, s.score, s.band * (s.score is not None)) for s in scores}
    return " ".join(_mark(entity, *found.get(entity.pk, (None, None, ""))) for entity in entities)


def _mark(entity: Entity, run_id: int | None, score: float | None, band: str) -> str:
    return f"{crc32(repr((entity.pk, run_id, score, band)).encode()):x}"


def _require_seen(marks: str, seen: str | None) -> None:
    if seen is not None and not set(marks.split()) <= set(seen.split()):
        raise RankingChanged(
            "The ranking has changed since you saw it, and a case keeps what its author saw. Read the new "
            "scores, then open the cases that are still wanted."
        )


@transaction.atomic
def open_cases_later(
    *,
    user: User,
    engagement: Engagement,
    entities: Sequence[Entity],
    tags: Iterable[str] = (),
    ranking_seen: str | None = None,
    **plan: Any,
) -> Job:
    """`open_cases` as a job. What can be refused now is refused now."""
    _check_size(entities)
    draft = Case(engagement=lock_engagement(user=user, engagement_id=engagement.pk))
    _require_seen(as_seen(entities, latest_scores(engagement.portfolio, entities)), ranking_seen)
    set_plan(draft, _given(plan))
    arguments = {
        "entity_ids": [entity.pk for entity in entities],
        "ranking_seen": ranking_seen,
        "tags": tag_names(tags),
        "people": {part: person.pk for part in ("assignee", "reviewer") if (person := getattr(draft, part))},
        "priority": plan.get("priority"),
        "due_date": draft.due_date and draft.due_date.isoformat(),
    }
    return enqueue(
        "cases.open",
        user=user,
        portfolio=engagement.portfolio,
        engagement_id=engagement.pk,
        arguments=arguments,
    )


def schedule_rule(engagement: Engagement) -> None:
    if engagement.rule:
        enqueue("cases.rule", portfolio=engagement.portfolio, engagement_id=engagement.pk)


def apply_rule(engagement: Engagement, progress: Progress | None = None) -> list[Case]:
    """Open a case for each entity in the rule's bands that has had none here and is not dismissed."""
    if engagement.sealed_at or not engagement.rule:
        return []
    scores = (
        Score.objects.listed_in(engagement.portfolio, *RULE_BANDS[engagement.rule])
        .exclude(entity__in=engagement.cases.values("entity"))
        .exclude(entity__in=Dismissal.objects.standing().values("entity"))
        .select_related("entity")
    )
    entities = [score.entity for score in scores[: MOST_AT_ONCE + 1]]
    cases = open_cases(
        user=None, engagement=engagement, entities=entities[:MOST_AT_ONCE], progress=progress
    ).cases
    if cases:
        deed = f"opened {counted(len(cases), 'case')}"
        notify(people_of(engagement, Role.MANAGER), None, deed, engagement)
    if cases and len(entities) > MOST_AT_ONCE:
        schedule_rule(engagement)
    return cases


def _given(plan: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in plan.items() if value is not None}


def _check_size(entities: Sequence[Entity]) -> None:
    if len(entities) > MOST_AT_ONCE:
        raise UserError(f"Open at most {MOST_AT_ONCE:,} cases at a time, or give the engagement a rule.")


def _open(
    user: User | None,
    engagement: Engagement,
    entity: Entity,
    tags: Iterable[str],
    plan: dict[str, Any],
    ranking_seen: str | None = None,
    area: str = "",
    steps: Sequence[Suggestion] = (),
) -> Case:
    if entity.portfolio_id != engagement.portfolio_id:
        raise UserError("That entity is not in this engagement's portfolio.")
    # Before the lock, since explaining a score can take a moment.
    basis = (
        take_area_basis(Case(engagement=engagement, entity=entity, area=area)) if area else take_basis(entity)
    )
    risk = basis.risk or {}
    with transaction.atomic():
        engagement = lock_engagement(user=user, engagement_id=engagement.pk)
        if other := engagement.cases.unfinished().filter(entity=entity, area=area).first():
            raise AlreadyOpen(f"{other.title} already has an open case in {engagement}: case {other.number}.")
        mark = _mark(entity, risk.get("run", {}).get("id"), risk.get("score"), risk.get("band", ""))
        _require_seen(mark, ranking_seen)
        case = Case(
            engagement=engagement,
            entity=entity,
            area=area,
            entity_name=str(entity),
            number=engagement.cases.aggregate(last=Max("number", default=0))["last"] + 1,
            opened_by=user,
            score=risk.get("score"),
            band=risk.get("band", ""),
            rank=risk.get("rank"),
            period_end=datetime.date.fromisoformat(end) if (end := risk.get("period_end")) else None,
            priority=Priority.HIGH if risk.get("band") == "high" else Priority.NORMAL,
        )
        change = set_plan(case, _given(plan))
        case.save()
        basis.case = case
        basis.save(force_insert=True)
        names = tag_names(tags)
        Tag.objects.bulk_create(Tag(case=case, name=name) for name in names)
        if area in PRESUMED:
            assertion, reason = PRESUMED[area]
            case.risks.create(assertion=assertion, level=Risk.Level.SIGNIFICANT, reason=reason)
        reasons = (basis.area or risk).get("reasons") or []
        suggested = suggest_procedures(reasons, area, steps or lists_in_force()[area].steps)
        Procedure.objects.bulk_create(Procedure(case=case, **vars(step)) for step in suggested)
        why = "" if user else engagement.get_rule_display()
        after = {"entity": entity.key, "score": case.score, "band": case.band, "tags": names, **change.after}
        log(case, user, Activity.Kind.OPENED, why, after=after | ({"area": area} if area else {}))
        lift_for(case, user)
    return case


def _announce(user: User | None, cases: list[Case]) -> list[Case]:
    """One notification for a whole selection."""
    if cases:
        first, count = cases[0], len(cases)
        what, case = ("a case", first) if count == 1 else (f"{count:,} cases", None)
        notify([first.assignee], user, f"assigned {what} to you", first.engagement, case)
        notify([first.reviewer], user, f"named you as the reviewer of {what}", first.engagement, case)
    return cases

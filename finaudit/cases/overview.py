"""Where each of a user's engagements stands, in a fixed number of queries."""

import datetime
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from finaudit.cases.misstatements import Misstatements, found_in
from finaudit.cases.models import Case, Engagement, ReviewNote, State

STAGES = ("Planning", "Fieldwork", "Review", "Ready to seal", "Sealed")


@dataclass(frozen=True)
class EngagementStanding:
    """`errors` leaves out loose ends, which only the engagement's own page looks for."""

    engagement: Engagement
    errors: Misstatements
    open_notes: int
    cases: int = 0
    closed: int = 0
    started: int = 0
    in_review: int = 0
    overdue_cases: int = 0

    @property
    def stage(self) -> str:
        if self.engagement.sealed_at:
            return "Sealed"
        if not self.started:
            return "Planning"
        if self.closed == self.cases:
            return "Ready to seal"
        return "Review" if self.closed + self.in_review == self.cases else "Fieldwork"

    @property
    def deadline(self) -> datetime.date | None:
        """For the seal, while it is still to come."""
        return None if self.engagement.sealed_at else self.engagement.seal_deadline

    @property
    def seal_overdue(self) -> bool:
        return not self.engagement.sealed_at and self.engagement.seal_is_late

    @property
    def overdue(self) -> int:
        return self.overdue_cases + self.seal_overdue


def standings(engagements: Iterable[Engagement]) -> list[EngagementStanding]:
    own = {engagement.pk: engagement for engagement in engagements}
    unfinished = ~Q(state=State.CLOSED)
    tallies: Any = (
        Case.objects.filter(engagement__in=own)
        .values("engagement")
        .annotate(
            cases=Count("pk"),
            closed=Count("pk", filter=~unfinished),
            started=Count("pk", filter=~Q(state=State.OPEN)),
            in_review=Count("pk", filter=Q(state=State.IN_REVIEW)),
            overdue_cases=Count("pk", filter=unfinished & Q(due_date__lt=timezone.localdate())),
        )
    )
    counts, found = {row.pop("engagement"): row for row in tallies}, found_in(own)
    uncleared = ReviewNote.objects.filter(cleared_at=None, case__engagement__in=own).order_by()
    notes = dict(uncleared.values_list("case__engagement").annotate(Count("pk")))
    return [
        EngagementStanding(
            each, Misstatements(each.materiality, found[pk], []), notes.get(pk, 0), **counts.get(pk, {})
        )
        for pk, each in own.items()
    ]


SORTS: dict[str, Callable[[EngagementStanding], Any]] = {
    "client": lambda row: (row.engagement.portfolio.name.casefold(), row.engagement.name.casefold()),
    "stage": lambda row: STAGES.index(row.stage),
    "deadline": lambda row: row.deadline,
    "overdue": lambda row: (row.seal_overdue, row.overdue_cases),
    "review": lambda row: row.in_review,
    "notes": lambda row: row.open_notes,
    "errors": lambda row: row.errors.share,
}


def in_order(rows: list[EngagementStanding], sort: str) -> list[EngagementStanding]:
    """By one of `SORTS`, with blanks last. Otherwise, and within it, the most pressing come first."""
    rows = sorted(
        rows,
        key=lambda row: (
            *(bool(row.engagement.sealed_at), not row.seal_overdue, not row.overdue),
            *(row.deadline or datetime.date.max, SORTS["client"](row)),
        ),
    )
    if not (key := SORTS.get(sort.removeprefix("-"))):
        return rows
    known = sorted((row for row in rows if key(row) is not None), key=key, reverse=sort.startswith("-"))
    return known + [row for row in rows if key(row) is None]

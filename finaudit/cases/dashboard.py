"""The figures that a manager watches, each from one grouped query."""

import datetime
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from finaudit.cases.models import CaseQuerySet, Conclusion, State
from finaudit.risk.models import BAND_CHOICES

# The filter's value, its label, and the age in days from which and below which it applies.
AGES = (
    ("week", "Under a week", 0, 7),
    ("month", "7 to 29 days", 7, 30),
    ("quarter", "30 to 89 days", 30, 90),
    ("older", "90 days or more", 90, None),
)
BANDS = BAND_CHOICES | {"": "No score"}


@dataclass(frozen=True)
class CaseCount:
    value: str
    label: str
    count: int


@dataclass(frozen=True)
class BandConclusions:
    """The conclusions count approved cases only."""

    band: str
    cases: int
    confirmed: int
    cleared: int
    inconclusive: int

    @property
    def label(self) -> str:
        return BANDS[self.band]

    @property
    def closed(self) -> int:
        return self.confirmed + self.cleared + self.inconclusive

    @property
    def share_text(self) -> str:
        return f"{self.confirmed / self.closed:.0%}" if self.closed else ""


def aged(name: str) -> Q:
    now = timezone.now()
    least, below = next(age[2:] for age in AGES if age[0] == name)
    within = Q(opened_at__gt=now - datetime.timedelta(below)) if below else Q()
    return within & Q(opened_at__lte=now - datetime.timedelta(least))


def by_state(cases: CaseQuerySet) -> list[CaseCount]:
    counts = dict(cases.values_list("state").annotate(Count("pk")))
    return [CaseCount(value, str(label), counts.get(value, 0)) for value, label in State.choices]


def by_age(cases: CaseQuerySet) -> list[CaseCount]:
    counts = cases.unfinished().aggregate(**{name: Count("pk", filter=aged(name)) for name, *_ in AGES})
    return [CaseCount(name, label, counts[name]) for name, label, *_ in AGES]


def by_assignee(cases: CaseQuerySet) -> list[Any]:
    return list(
        cases.unfinished()
        .values("assignee", "assignee__name", "assignee__email")
        .annotate(
            count=Count("pk"),
            in_review=Count("pk", filter=Q(state=State.IN_REVIEW)),
            overdue=Count("pk", filter=Q(due_date__lt=timezone.localdate())),
        )
        .order_by("-count", "assignee")
    )


def by_band(cases: CaseQuerySet) -> list[BandConclusions]:
    concluded = {
        name: Count("pk", filter=Q(state=State.CLOSED, conclusion=name)) for name in Conclusion.values
    }
    rows: dict[str, Any] = {
        row["band"]: row for row in cases.values("band").annotate(cases=Count("pk"), **concluded)
    }
    return [BandConclusions(**rows[band]) for band in BANDS if band in rows]

"""The case list as a sheet."""

from collections.abc import Callable, Iterator
from typing import Any

from django.utils import timezone

from finaudit.bulk import chunks
from finaudit.cases.models import Case, CaseQuerySet
from finaudit.cases.names import names_in
from finaudit.spreadsheets import Sheet

# `prefetch_related` joins one condition for each related row, and SQLite refuses a thousand.
BATCH = 500
FORMATS = {"Score at opening": "0.0000", "Misstatement": "#,##0.00"}


def case_sheet(cases: CaseQuerySet) -> Sheet:
    return Sheet("Cases", list(COLUMNS), _rows(cases), FORMATS)


def _rows(cases: CaseQuerySet) -> Iterator[list[Any]]:
    """In batches, with no cursor left open while a slow client reads."""
    related = ("engagement", "assignee", "reviewer", "submitted_by", "approved_by", "tags", "misstatements")
    whole = Case.objects.select_related("entity").prefetch_related(*related)
    for ids in chunks(cases.values_list("pk", flat=True), BATCH):
        found = whole.in_bulk(ids)
        yield from ([value(found[pk]) for value in COLUMNS.values()] for pk in ids)


def _local(moment: Any) -> Any:
    return moment and timezone.localtime(moment).replace(microsecond=0)


def _corrected(case: Case) -> bool | None:
    found = [each.corrected for each in case.misstatements.all()] + ([case.corrected] if case.amount else [])
    return all(found) if found else None


COLUMNS: dict[str, Callable[[Case], Any]] = {
    "Engagement": lambda case: case.engagement.name,
    "Case": lambda case: case.number,
    "Entity key": lambda case: case.entity.key,
    "Entity": lambda case: case.entity_name,
    "Score at opening": lambda case: case.score,
    "Band at opening": lambda case: case.band,
    "State": lambda case: case.get_state_display(),
    "Priority": lambda case: case.get_priority_display(),
    "Assignee": lambda case: names_in(case).of(case.assignee),
    "Reviewer": lambda case: names_in(case).of(case.reviewed_by),
    "Opened": lambda case: _local(case.opened_at),
    "Due": lambda case: case.due_date,
    "Tags": lambda case: ", ".join(tag.name for tag in case.tags.all()),
    "Conclusion": lambda case: case.get_conclusion_display(),
    "Rationale": lambda case: case.rationale,
    "Misstatement": lambda case: case.misstated,
    "Corrected": _corrected,
    "Account": lambda case: case.account,
    "Assertion": lambda case: case.get_assertion_display(),
    "Management's response": lambda case: case.management_response,
    "Submitted by": lambda case: names_in(case).of(case.submitted_by),
    "Submitted": lambda case: _local(case.submitted_at),
    "Approved by": lambda case: names_in(case).of(case.approved_by),
    "Approved": lambda case: _local(case.approved_at),
    "Self-review": lambda case: case.self_review,
    "Outcome": lambda case: case.outcome,
    "Area": lambda case: case.get_area_display(),
}

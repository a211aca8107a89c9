"""The trail as a spreadsheet."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from finaudit.spreadsheets import Sheet
from finaudit.trail.forms import EventFilter
from finaudit.trail.models import Event, EventQuerySet

HEADER = ["Event", "When", "Who", "What", "Summary", "Subject", "Before", "After", "Previous hash", "Hash"]
HEADER += ["Erased in event"]


def events_for(user: Any, portfolio: Any, filters: Mapping[str, str]) -> EventQuerySet:
    return EventFilter(filters).apply(Event.objects.visible_to(user).filter(portfolio=portfolio))


def sheet(events: EventQuerySet) -> Sheet:
    rows = (
        [
            event.number,
            timezone.localtime(event.at),
            event.user_name,
            event.action,
            event.summary,
            f"{event.subject_type} {event.subject_id}".strip(),
            event.before_json,
            event.after_json,
            event.previous_hash,
            event.hash,
            event.erased_in,
        ]
        for event in events.order_by("number").iterator(chunk_size=2000)
    )
    return Sheet("Trail", HEADER, rows)


def title(portfolio: Any) -> str:
    return f"{portfolio or 'Users and sign-in'} trail"

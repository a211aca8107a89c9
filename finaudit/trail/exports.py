"""The trail as a spreadsheet."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from finaudit.jobs.exporting import Export, export_kind
from finaudit.spreadsheets import Sheet
from finaudit.trail.forms import EventFilter
from finaudit.trail.models import Event, EventQuerySet

HEADER = ["Event", "When", "Who", "What", "Summary", "Subject", "Before", "After", "Previous hash", "Hash"]
HEADER += ["Erased in event"]


@export_kind("trail.export", label="Exporting the trail")
def events(user: Any, portfolio: Any, *, filters: Mapping[str, str], last: int) -> Export:
    found = EventFilter(filters).apply(
        Event.objects.visible_to(user).filter(portfolio=portfolio, number__lte=last)
    )
    # The search words stay out of the event: they may name something in a closed engagement.
    after = {"filtered": bool(filters), "up_to_event": last}
    event = {"action": "trail.exported", "summary": "Exported the trail", "after": after}
    return Export(f"{portfolio or 'Users and sign-in'} trail", _sheet(found), [event], found)


def _sheet(events: EventQuerySet) -> Sheet:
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

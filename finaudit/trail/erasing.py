"""Taking text out of the trail. An event keeps its place, time, user and hash, so noted heads still hold."""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

from finaudit.errors import Conflict
from finaudit.trail.models import Event, describe

ERASED = "event.erased"


@dataclass(frozen=True)
class Wording:
    """The parts of an event that an erasure may change."""

    action: str
    summary: str
    before: dict[str, Any]
    after: dict[str, Any]

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls(event.action, event.summary, event.before, event.after)

    def blank(self) -> Self:
        """Under another action, so that no check looks for the rows that it recorded."""
        summary = self.summary if self.action == ERASED else f"{describe(self.action)} (details erased)"
        return replace(self, action=ERASED, summary=summary, before={}, after={})


def reword(event: Event, wording: Wording, *, erasure: Event) -> None:
    if not event.is_intact:
        raise Conflict(
            f"Event {event.number} of the trail was altered, and an erasure would hide that. "
            "An administrator can look into it with finaudit verify."
        )
    event.action, event.summary, event.erased_in = wording.action, wording.summary, erasure.number
    event.before_json = json.dumps(wording.before, ensure_ascii=False)
    event.after_json = json.dumps(wording.after, ensure_ascii=False)
    event.erasure_proof = event.expected_proof()
    event.save(update_fields=["action", "summary", "before_json", "after_json", "erased_in", "erasure_proof"])

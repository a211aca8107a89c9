"""What `finaudit verify` checks: the hash chain, whatever other apps register, and the stored files."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from django.conf import settings
from django.db import connection

from finaudit.errors import UserError
from finaudit.trail.models import FIRST_LINK, Event
from finaudit.trail.services import Head, head
from finaudit.trail.stored_files import file_faults
from finaudit.trail.triggers import missing_triggers

Check = Callable[[], Iterable[str]]

_checks: list[Check] = []


def register_check(check: Check) -> Check:
    """Add a function that yields a sentence for each fault. Call this from `AppConfig.ready`."""
    _checks.append(check)
    return check


def faults(heads: Iterable[Head] = ()) -> Iterator[str]:
    """Yield a sentence for each fault, the chain's first break first. `heads` were noted earlier."""
    if sentence := _first_break():
        yield sentence
    for noted in heads:
        if not holds(noted):
            yield f"Event {noted.number} is gone or has another hash than the one given."
    if (witnessed := _witnessed()) and not holds(witnessed):
        yield f"Event {witnessed.number} is gone or was rewritten since it was noted in {_witness_file()}."
    for name in missing_triggers():
        yield f"The trigger {name}, which keeps the trail append-only, is missing."
    for check in _checks:
        yield from check()
    yield from file_faults()


def holds(noted: Head) -> bool:
    """Whether the chain still passes through a head that was noted earlier."""
    return noted == (0, FIRST_LINK) or Event.objects.filter(number=noted.number, hash=noted.hash).exists()


def parse_head(text: str) -> Head:
    number, _, digest = text.strip().partition(":")
    if not (number.isdecimal() and len(number) < 19 and len(digest) == len(FIRST_LINK)):
        raise UserError("A head is an event's number, a colon and its hash of 64 characters.")
    return Head(int(number), digest.lower())


def witness() -> None:
    """Note the head outside the database, where someone who can only edit tables cannot follow."""
    witnessed, current = _witnessed(), head()
    # A note that no longer holds is evidence, and stays.
    if witnessed != current and (witnessed is None or holds(witnessed)):
        draft = _witness_file().with_suffix(".new")
        draft.write_text(str(current))
        draft.replace(_witness_file())


def forget_witness() -> None:
    """After a restore, which puts an earlier chain back on purpose."""
    _witness_file().unlink(missing_ok=True)


def _witness_file() -> Path:
    database = f"{connection.settings_dict['HOST']}/{Path(connection.settings_dict['NAME']).name}"
    return settings.HOME / f"trail-head-{hashlib.sha256(database.encode()).hexdigest()[:8]}"


def _witnessed() -> Head | None:
    try:
        return parse_head(_witness_file().read_text())
    except (FileNotFoundError, UserError):
        return None


def _first_break() -> str | None:
    end = head()  # read first, so that events appended meanwhile do no harm
    last = Head(0, FIRST_LINK)
    for event in Event.objects.order_by("number").iterator(chunk_size=2000):
        if event.number != last.number + 1:
            return f"Event {last.number + 1} is missing from the trail."
        if event.erased_in is not None and not event.is_intact:
            return f"Event {event.number} was altered: no erasure under this secret key left it as it is."
        if event.erased_in is not None and event.erased_in > end.number and event.erased_in > head().number:
            return f"Event {event.erased_in}, which erased text of event {event.number}, is missing."
        if not event.is_intact:
            return f"Event {event.number} was altered: it no longer matches its hash."
        if event.previous_hash != last.hash:
            return f"Event {last.number} was rewritten: event {event.number} does not follow from it."
        last = Head(event.number, event.hash)
    if last.number < end.number:
        return f"Event {last.number + 1} is missing: the trail should run to event {end.number}."
    if not holds(end):
        return f"Event {end.number} was rewritten: it is not the one that ended the trail."
    if last.number > head().number:
        return f"Event {head().number + 1} was not written by FinAudit."
    return None

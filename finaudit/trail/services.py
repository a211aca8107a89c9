"""Writing to the trail."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models, transaction
from django.utils import timezone

from finaudit.trail.models import ChainEnd, Event, describe


class Head(NamedTuple):
    """The last event of the chain. Once printed, it shows whether the chain was rewritten later."""

    number: int
    hash: str

    def __str__(self) -> str:
        return f"{self.number}:{self.hash}"


def head() -> Head:
    end = ChainEnd.objects.first() or ChainEnd()
    return Head(end.number, end.hash)


@transaction.atomic
def wait_for_writer() -> None:
    """Return when a change whose event is recorded already has been committed, or rolled back."""
    ChainEnd.objects.select_for_update().first()


def record(
    *,
    user: Any,
    action: str,
    summary: str = "",
    portfolio: Any = None,
    subject: models.Model | None = None,
    before: Mapping[str, Any] | None = None,
    after: Mapping[str, Any] | None = None,
    engagement_id: int | None = None,
) -> Event:
    """Append an event. Call it inside the transaction that makes the change.

    `action` is "noun.verb", such as "case.opened", and `summary` the sentence that the trail shows.
    `user` is None for what FinAudit does by itself. Without a portfolio, only administrators see the event.
    Dates and decimals in `before` and `after` are kept as text, and so are models, by their `str`.

    The chain stays locked until the transaction ends. So do slow work first, and lock other rows before
    this call, with `select_for_update(no_key=True)`: a plain FOR UPDATE can deadlock with foreign keys.
    """
    with transaction.atomic(savepoint=False):
        end, _ = ChainEnd.objects.select_for_update().get_or_create(id=1)
        words = describe(action)
        event = Event(
            number=end.number + 1,
            at=timezone.now(),
            user_id=user.pk if user else None,
            user_name=user.signature if user else "FinAudit",
            portfolio_id=portfolio.pk if portfolio else None,
            engagement_id=engagement_id,
            action=action,
            summary=(summary or (f"{words}: {subject}" if subject else words)).replace("\0", ""),
            subject_type=subject._meta.label_lower if subject else "",
            subject_id=str(subject.pk) if subject else "",
            before_json=json.dumps(dict(before or {}), cls=_Encoder, ensure_ascii=False),
            after_json=json.dumps(dict(after or {}), cls=_Encoder, ensure_ascii=False),
            previous_hash=end.hash,
        )
        event.hash = event.expected_hash()
        event.save(force_insert=True)
        ChainEnd.objects.update(number=event.number, hash=event.hash)
    return event


class _Encoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        return str(o) if isinstance(o, models.Model) else super().default(o)

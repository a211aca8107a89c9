"""Signing and sending deliveries, by the Standard Webhooks specification."""

import base64
import hmac
import ssl
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from http.client import HTTPException

import orjson
from django.db.models import F, Min, Q, QuerySet
from django.utils import timezone

from finaudit.api.models import Delivery
from finaudit.api.webhooks.destinations import Destination
from finaudit.api.webhooks.services import DELIVER, SECRET_PREFIX, secret_of, switch_off
from finaudit.errors import UserError
from finaudit.jobs.services import enqueue

BACK_OFF = [timedelta(seconds=seconds) for seconds in (5, 60, 300, 1800, 7200, 18_000, 36_000, 86_400)]
REST = timedelta(seconds=30)
TURN_SECONDS = 3
MOST_IN_A_TURN = 1_000
EVER = datetime(2000, 1, 1, tzinfo=UTC)  # SQLite looks up a range in the index, and scans for "not null"


def send_due(beat: Callable[[], None]) -> None:
    """Send for one short turn, so that imports on the same queue need not wait for a slow receiver."""
    ends = time.monotonic() + TURN_SECONDS
    # Ordered by the bare id, either database would walk through all that was ever delivered.
    for pk in list(_due().order_by(F("pk") + 0).values_list("pk", flat=True)[:MOST_IN_A_TURN]):
        if time.monotonic() >= ends:
            break
        # An earlier one may have found that the receiver needs a rest.
        if delivery := _due().select_related("webhook__owner", "webhook__token").filter(pk=pk).first():
            beat()
            _attempt(delivery)
    schedule_next()


def _due() -> QuerySet[Delivery]:
    """One that was never put off is due even if the clock has been set back since."""
    waiting = Delivery.objects.filter(next_attempt_at__gt=EVER)
    return waiting.filter(Q(next_attempt_at__lte=timezone.now()) | Q(next_attempt_at__lte=F("created_at")))


def schedule_next() -> None:
    if due := Delivery.objects.aggregate(first=Min("next_attempt_at"))["first"]:
        delay = timedelta() if _due().exists() else max(due - timezone.now(), timedelta())
        enqueue(DELIVER, arguments={"due": due.isoformat()}, delay=delay)


def _attempt(delivery: Delivery) -> None:
    webhook, status, error, final = delivery.webhook, None, "", False
    try:
        if not (webhook.is_on and Delivery.objects.visible_to(webhook.owner).contains(delivery)):
            raise UserError("The webhook is switched off, or its owner can no longer see this.")
        body = orjson.dumps(delivery.payload)
        status = Destination.of(webhook.url).post(body, _headers(delivery, body))
    except UserError as refusal:
        error, final = str(refusal), True
    except (OSError, HTTPException, ValueError) as fault:
        error = _in_words(fault)
        # Its other deliveries would each wait as long, for nothing.
        rested = timezone.now() + REST
        webhook.deliveries.filter(next_attempt_at__lt=rested).update(next_attempt_at=rested)
    now, tried = timezone.now(), len(delivery.attempts)
    if status == 410:  # by which a receiver says that it wants no more
        final = True
        switch_off(webhook)
    if status and 200 <= status < 300:
        state, again = Delivery.State.DELIVERED, None
    elif final or tried >= len(BACK_OFF):
        state, again = Delivery.State.FAILED, None
    else:
        state, again = Delivery.State.PENDING, now + BACK_OFF[tried]
    attempts = [*delivery.attempts, {"at": now.isoformat(), "status": status, "error": error}]
    row = Delivery.objects.filter(pk=delivery.pk)
    row.update(state=state, next_attempt_at=again, attempts=attempts, updated_at=now)


def _in_words(fault: Exception) -> str:
    if isinstance(fault, ssl.SSLCertVerificationError):
        return f"The receiver's certificate was refused: {fault.verify_message.rstrip('.')}."
    return getattr(fault, "strerror", None) or "No HTTP answer came in time."


def _headers(delivery: Delivery, body: bytes) -> dict[str, str]:
    name, moment = str(delivery.message_id), str(int(time.time()))
    key = base64.b64decode(secret_of(delivery.webhook).removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{name}.{moment}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "User-Agent": "FinAudit",
        "webhook-id": name,
        "webhook-timestamp": moment,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }

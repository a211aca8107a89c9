"""Keeping webhooks, and queueing what they are to hear."""

import base64
import secrets
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.utils import timezone

from finaudit.accounts.encryption import cipher
from finaudit.accounts.models import User
from finaudit.api.models import Delivery, Token, Topic, Webhook
from finaudit.api.webhooks.destinations import Destination
from finaudit.cases.models import Engagement
from finaudit.errors import Conflict, NotPermitted
from finaudit.jobs.services import enqueue
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Portfolio, Role
from finaudit.trail.services import record

DELIVER = "api.deliver"
SECRET_PREFIX = "whsec_"
MOST_WEBHOOKS = 20


def create_webhook(
    *, user: User, portfolio: Portfolio, url: str, events: Collection[str] = (), token: Token | None = None
) -> Webhook:
    """Without `events` it hears all of them. It stops when `token` is revoked or expires."""
    require_role(user, portfolio, Role.AUDITOR)
    if portfolio.webhooks.count() >= MOST_WEBHOOKS:
        raise Conflict(f"A portfolio has at most {MOST_WEBHOOKS} webhooks.")
    with suppress(OSError):  # A name may come to be known. Each delivery judges it afresh.
        Destination.of(url).addresses()
    secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    with transaction.atomic():
        webhook = portfolio.webhooks.create(
            owner=user,
            token=token,
            url=url,
            events=sorted(set(events or Topic.values)),
            encrypted_secret=cipher("webhook").encrypt(secret.encode()).decode(),
        )
        _record(user, webhook, "created")
    return webhook


def secret_of(webhook: Webhook) -> str:
    return cipher("webhook").decrypt(webhook.encrypted_secret).decode()


@transaction.atomic
def change_webhook(
    *,
    user: User,
    webhook: Webhook,
    token: Token | None,
    events: Collection[str] = (),
    active: bool | None = None,
) -> Webhook:
    """Only by its owner, in whose name it hears. The address stays: another one needs another secret.

    Switching it on hands it from its token to this one or, on the page, frees it of any.
    """
    require_role(user, webhook.portfolio, Role.AUDITOR)
    if user != webhook.owner:
        raise NotPermitted("Only its owner can change a webhook. A manager can delete it.")
    webhook.events = sorted(set(events or webhook.events))
    webhook.active = webhook.active if active is None else active
    if active and webhook.token:
        webhook.token = token
    webhook.save(update_fields=["events", "active", "token", "updated_at"])
    _record(user, webhook, "changed")
    return webhook


@transaction.atomic
def switch_off(webhook: Webhook) -> None:
    """At its receiver's wish, so in no user's name."""
    if Webhook.objects.filter(pk=webhook.pk, active=True).update(active=False, updated_at=timezone.now()):
        webhook.active = False
        _record(None, webhook, "stopped")


@transaction.atomic
def delete_webhook(*, user: User, webhook: Webhook) -> None:
    require_role(user, webhook.portfolio, Role.VIEWER if user == webhook.owner else Role.MANAGER)
    _record(user, webhook, "deleted")
    webhook.delete()


@transaction.atomic
def replay_delivery(*, user: User, delivery: Delivery) -> Delivery:
    """Send the same message again, as a new line of the log."""
    require_role(user, delivery.portfolio, Role.AUDITOR)
    if not delivery.webhook.is_on:
        raise Conflict("This webhook is switched off.")
    same = ("portfolio_id", "engagement_id", "message_id", "event", "payload")
    again = delivery.webhook.deliveries.create(**{name: getattr(delivery, name) for name in same})
    enqueue(DELIVER)
    _record(user, delivery.webhook, "replayed", delivery.engagement_id)
    return again


def listeners(portfolio_id: int, topic: Topic) -> list[Webhook]:
    hooks = Webhook.objects.filter(
        portfolio=portfolio_id, active=True, owner__is_active=True, owner__memberships__portfolio=portfolio_id
    )
    return [
        webhook
        for webhook in hooks.select_related("owner", "token")
        if webhook.is_on and topic in webhook.events
    ]


def announce(
    portfolio_id: int, topic: Topic, data: Mapping[str, Any], engagement_id: int | None = None
) -> None:
    """Call it in the transaction of the change, so that the two are kept or lost together."""
    payload = {
        "type": topic,
        "timestamp": timezone.now().isoformat(),
        "data": {"portfolio": portfolio_id, **data},
    }
    for webhook in listeners(portfolio_id, topic):
        if engagement_id and Engagement.objects.hidden_from(webhook.owner).filter(pk=engagement_id).exists():
            continue
        webhook.deliveries.create(
            portfolio_id=portfolio_id, engagement_id=engagement_id, event=topic, payload=payload
        )
        enqueue(DELIVER)


def _record(user: User | None, webhook: Webhook, verb: str, engagement_id: int | None = None) -> None:
    # Only the host, since the rest of an address is often a secret.
    record(
        user=user,
        action=f"webhook.{verb}",
        summary=f"{verb.capitalize()} a webhook to {Destination.of(webhook.url).host}",
        portfolio=webhook.portfolio,
        subject=webhook,
        after={"events": webhook.events, "active": webhook.active},
        engagement_id=engagement_id,
    )

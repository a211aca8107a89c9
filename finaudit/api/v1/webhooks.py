from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers as s

from finaudit.api.models import Delivery, Topic, Webhook
from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import OpenObject, choice, gives, takes
from finaudit.api.webhooks import services
from finaudit.portfolios.models import Portfolio, Role


def _events() -> s.ListField:
    return s.ListField(child=s.ChoiceField(Topic.values), required=False, min_length=1)


def _shape(title: str, **more: s.Field) -> Any:
    active = s.BooleanField(source="is_on", help_text="False too once its token is revoked or has expired.")
    names = "id portfolio owner url created_at updated_at"
    return gives(title, Webhook, names, active=active, events=_events(), **more)


Shown, Created = _shape("Webhook"), _shape("WebhookWithSecret", secret=s.CharField(help_text="Shown once."))
New = takes("NewWebhook", Webhook, "url", events=_events())
Changes = takes("WebhookChanges", events=_events(), active=s.BooleanField(required=False))
Attempt = gives("Attempt", at=s.DateTimeField(), status=s.IntegerField(allow_null=True), error=s.CharField())
Logged = gives(
    "Delivery",
    Delivery,
    "id webhook message_id event state next_attempt_at created_at updated_at",
    payload=OpenObject(),
    attempts=Attempt(many=True),
)


@listing("portfolios/{portfolio}/webhooks/", Shown, "updated_at")
def list_webhooks(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    """Your own and, for a manager, everyone's."""
    return call.visible("webhook").select_related("token")


@operation("POST portfolios/{portfolio}/webhooks/", Created, New, status=201)
def create_webhook(call: Call, portfolio: Portfolio) -> Webhook:
    """Without `events` it hears all of them. Messages are signed as Standard Webhooks specifies."""
    webhook: Any = services.create_webhook(user=call.user, portfolio=portfolio, token=call.token, **call.data)
    webhook.secret = services.secret_of(webhook)
    return webhook


@operation("GET webhooks/{webhook}/", Shown)
def get_webhook(call: Call, webhook: Webhook) -> Webhook:
    return webhook


@operation("PATCH webhooks/{webhook}/", Shown, Changes)
def update_webhook(call: Call, webhook: Webhook) -> Webhook:
    """`active: true` also hands a webhook from the token that made it to the one that calls."""
    return services.change_webhook(user=call.user, webhook=webhook, token=call.token, **call.data)


@operation("DELETE webhooks/{webhook}/", role=Role.VIEWER)
def delete_webhook(call: Call, webhook: Webhook) -> None:
    services.delete_webhook(user=call.user, webhook=webhook)


@listing(
    "webhooks/{webhook}/deliveries/",
    Logged,
    "updated_at",
    state=choice(Delivery.State.values),
    event=choice(Topic.values),
)
def list_deliveries(call: Call, webhook: Webhook) -> QuerySet[Any]:
    return call.visible("delivery").filter(webhook=webhook, **call.query)


@operation("POST deliveries/{delivery}/replay/", Logged, status=201)
def replay_delivery(call: Call, delivery: Delivery) -> Delivery:
    """Send the same message again, under the same `webhook-id`."""
    return services.replay_delivery(user=call.user, delivery=delivery)

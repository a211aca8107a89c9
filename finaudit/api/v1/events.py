from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import serializers as s

from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import OpenObject, gives, whole
from finaudit.cases.models import Notification
from finaudit.portfolios.models import Portfolio
from finaudit.trail.models import Event

Shown = gives(
    "Event",
    Event,
    "number at user user_name engagement_id action summary subject_type subject_id previous_hash hash "
    "erased_in",
    before=OpenObject(),
    after=OpenObject(),
)
Notice = gives("Notification", Notification, "id engagement case text created_at read_at")


@listing(
    "portfolios/{portfolio}/events/",
    Shown,
    "at",
    action=s.CharField(required=False, help_text="Such as `case.approved`."),
    user=whole(required=False),
    engagement_id=whole(required=False),
)
def list_events(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    """The trail, oldest first."""
    return Event.objects.visible_to(call.user).filter(portfolio=portfolio, **call.query)


@listing("notifications/", Notice, "created_at read_at")
def list_notifications(call: Call) -> QuerySet[Any]:
    return call.visible("notification")


@operation("POST notifications/read/")
def mark_notifications_read(call: Call) -> None:
    """All that this token can see."""
    call.visible("notification").filter(read_at=None).update(read_at=timezone.now())

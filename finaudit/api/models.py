from typing import Any, Self
from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.portfolios.models import MemberQuerySet, Portfolio, Role
from finaudit.trail.visibility import open_to


class TokenQuerySet(models.QuerySet["Token"]):
    def visible_to(self, user: User) -> Self:
        """One's own and, for an administrator, those of service accounts."""
        managed = Q(user__is_service_account=True) if user.is_administrator else Q()
        return self.filter(Q(user=user) | managed)

    def usable(self) -> Self:
        return self.filter(revoked_at=None, expires_at__gt=timezone.now(), user__is_active=True)


class Token(models.Model):
    """It acts as its user, and can only narrow what that user may do."""

    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True, help_text="The SHA-256 of its secret.")
    ending = models.CharField(max_length=4, help_text="The secret's last characters, to tell tokens apart.")
    can_write = models.BooleanField()
    limited = models.BooleanField(help_text="It reaches only `portfolios`.")
    portfolios = models.ManyToManyField(Portfolio, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    objects = TokenQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Receipt(models.Model):
    """The answer given under an Idempotency-Key. It has no status while the first call is at work."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    portfolio = models.ForeignKey(Portfolio, models.CASCADE, null=True, related_name="+")
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(null=True)
    body = models.BinaryField(help_text="Encrypted, since it may hold a webhook's secret.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_receipt_per_key")]

    def __str__(self) -> str:
        return self.key


class Topic(models.TextChoices):
    IMPORT_FINISHED = "import.finished"
    RUN_FINISHED = "run.finished"
    BAND_CHANGED = "band.changed"
    CASE_CHANGED = "case.changed"


class WebhookQuerySet(MemberQuerySet["Webhook"]):
    def visible_to(self, user: Any) -> Self:
        """One's own, and all in the portfolios that one manages. An address can itself be a secret."""
        managed = user.memberships.filter(role=Role.MANAGER).values("portfolio")
        return super().visible_to(user).filter(Q(owner=user) | Q(portfolio__in=managed))


class Webhook(models.Model):
    """It hears only of what its owner can see, and no longer than the token that made it works."""

    portfolio = models.ForeignKey(Portfolio, models.CASCADE, related_name="webhooks")
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    token = models.ForeignKey(Token, models.CASCADE, null=True, related_name="+")
    url = models.CharField(max_length=2000)
    events = models.JSONField()
    active = models.BooleanField(default=True)
    encrypted_secret = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    objects = WebhookQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Webhook {self.pk}"

    @property
    def has_lapsed(self) -> bool:
        return bool(self.token and (self.token.revoked_at or self.token.has_expired))

    @property
    def is_on(self) -> bool:
        return self.active and not self.has_lapsed


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def visible_to(self, user: Any) -> Self:
        return self.filter(open_to(user), webhook__in=Webhook.objects.visible_to(user))


class Delivery(models.Model):
    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", db_index=False)
    portfolio = models.ForeignKey(Portfolio, models.CASCADE, related_name="+")
    engagement_id = models.BigIntegerField(null=True)
    message_id = models.UUIDField(default=uuid4, help_text="The `webhook-id` header. A replay keeps it.")
    event = models.CharField(max_length=20, choices=Topic)
    payload = models.JSONField()
    state = models.CharField(max_length=9, choices=State, default=State.PENDING)
    attempts = models.JSONField(default=list)
    next_attempt_at = models.DateTimeField(null=True, default=timezone.now)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["webhook", "id"], name="delivery_log"),
            models.Index(fields=["webhook", "state", "id"], name="delivery_state"),
            models.Index(fields=["webhook", "event", "id"], name="delivery_event"),
            models.Index(fields=["webhook", "updated_at"], name="delivery_updated"),
            models.Index(fields=["next_attempt_at", "id"], name="delivery_due"),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"

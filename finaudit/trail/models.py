import hashlib
import json
from dataclasses import dataclass
from datetime import UTC
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models.expressions import RawSQL
from django.utils.crypto import salted_hmac

from finaudit.accounts.models import name_in
from finaudit.trail.visibility import open_to

FIRST_LINK = "0" * 64

# One event of each action. It hops along the index from one action to the next, where DISTINCT reads it all.
ONE_OF_EACH_ACTION = """
    WITH RECURSIVE known(name) AS (
        SELECT min(action) FROM trail_event
        UNION ALL
        SELECT (SELECT min(action) FROM trail_event WHERE action > name) FROM known WHERE name IS NOT NULL
    )
    SELECT (SELECT number FROM trail_event WHERE action = name LIMIT 1) FROM known
"""


def describe(name: str) -> str:
    """An action such as "case.opened", or a field such as "due_date", in words."""
    return name.replace(".", " ").replace("_", " ").capitalize()


@dataclass(frozen=True)
class FieldChange:
    """One field of an event, as text for a page."""

    field: str
    before: str
    after: str


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_text(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "" if value is None else str(value)


class EventQuerySet(models.QuerySet["Event"]):
    def visible_to(self, user: Any) -> Self:
        """Members see their portfolios' events; administrators, those that belong to no portfolio."""
        if not user.is_authenticated:
            return self.none()
        condition = open_to(user)
        return self.filter(condition | models.Q(portfolio=None) if user.is_administrator else condition)

    def actions(self) -> list[str]:
        """The actions that occur among these events, at a cost that does not grow with their number."""
        occurs = models.Exists(self.filter(action=models.OuterRef("action")))
        examples = Event.objects.filter(occurs, number__in=RawSQL(ONE_OF_EACH_ACTION, []))
        return sorted(examples.values_list("action", flat=True))

    def about(self, subject: models.Model) -> Self:
        return self.filter(subject_type=subject._meta.label_lower, subject_id=str(subject.pk))


class Event(models.Model):
    """One change or export. Written only by `services.record`; triggers refuse all else but an erasure."""

    number = models.BigIntegerField(primary_key=True, help_text="The position in the chain, from 1.")
    at = models.DateTimeField()
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    user_name = models.TextField(help_text="The user's name and email at the time.")
    # The hash covers the id, so it outlives an erased portfolio.
    portfolio = models.ForeignKey(
        "portfolios.Portfolio",
        models.DO_NOTHING,
        null=True,
        related_name="events",
        db_index=False,
        db_constraint=False,
    )
    engagement_id = models.BigIntegerField(null=True)
    action = models.CharField(max_length=80)
    summary = models.TextField()
    subject_type = models.CharField(max_length=80, blank=True)
    subject_id = models.CharField(max_length=80, blank=True)
    # Text, because PostgreSQL's jsonb rewrites numbers and key order, and the hash covers the bytes.
    before_json = models.TextField()
    after_json = models.TextField()
    previous_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)
    erased_in = models.BigIntegerField(null=True, help_text="The last event that erased some of its text.")
    erasure_proof = models.CharField(max_length=64, db_default="", default="")

    objects = EventQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        indexes = [
            models.Index(fields=["portfolio", "number"], name="event_portfolio"),
            models.Index(fields=["action", "portfolio", "number"], name="event_action"),
            models.Index(fields=["user", "portfolio", "number"], name="event_user"),
            models.Index(fields=["subject_type", "subject_id"], name="event_subject"),
            models.Index(fields=["engagement_id", "number"], name="event_engagement"),
        ]

    def __str__(self) -> str:
        return self.summary

    @property
    def who(self) -> str:
        return name_in(self.user_name)

    @property
    def before(self) -> dict[str, Any]:
        return json.loads(self.before_json)

    @property
    def after(self) -> dict[str, Any]:
        return json.loads(self.after_json)

    @property
    def changes(self) -> list[FieldChange]:
        before, after = self.before, self.after
        return [
            FieldChange(describe(key), _text(before.get(key)), _text(after.get(key)))
            for key in before | after
        ]

    def content(self) -> list[Any]:
        """Everything that the hash covers, in order."""
        return [
            self.previous_hash,
            self.number,
            self.at.astimezone(UTC).isoformat(timespec="microseconds"),
            self.user_id,
            self.user_name,
            self.portfolio_id,
            self.engagement_id,
            self.action,
            self.summary,
            self.subject_type,
            self.subject_id,
            self.before_json,
            self.after_json,
        ]

    def expected_hash(self) -> str:
        return hashlib.sha256(json.dumps(self.content(), separators=(",", ":")).encode()).hexdigest()

    def expected_proof(self) -> str:
        """Made with the secret key, so that whoever can only edit the database cannot pose as an erasure."""
        left = json.dumps([self.erased_in, self.hash, *self.content()])
        return salted_hmac("erasure", left, algorithm="sha256").hexdigest()

    @property
    def is_intact(self) -> bool:
        if self.erased_in is None:
            return self.hash == self.expected_hash()
        return self.erasure_proof == self.expected_proof()


class ChainEnd(models.Model):
    """The one row that names the last event. Locking it puts concurrent writers in order."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    number = models.BigIntegerField(default=0)
    hash = models.CharField(max_length=64, default=FIRST_LINK)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_chain_end")]

    def __str__(self) -> str:
        return f"{self.number}:{self.hash}"

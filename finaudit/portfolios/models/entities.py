"""Entities, and what is known of each: observations, outcomes from cases, and notes."""

from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from finaudit.portfolios.models.portfolio import MemberQuerySet, Portfolio
from finaudit.portfolios.search.searchable_text import FoldedField


def _added_by(version: int | F) -> Q:
    # Written as a negation, which SQLite cannot look up. It would otherwise prefer the index on `added_in`,
    # which is there to find a draft's few rows, to the one on the key or the entity.
    return ~Q(added_in__gt=version)


class EntityQuerySet(MemberQuerySet["Entity"]):
    def published(self, version: int | None = None) -> Self:
        """Without the entities of unpublished or undone imports. Passing the version saves a join."""
        current = F("portfolio__version") if version is None else version
        return self.filter(
            Q(removed_in=None) | Q(removed_in__gt=current) | Q(removed_in__lt=F("added_in")),
            _added_by(current),
        )

    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user).published()


class Entity(models.Model):
    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="entities", db_index=False)
    key = models.TextField()
    name = models.TextField(blank=True, default="", db_default="")
    folded = FoldedField(blank=True, db_default="")
    exclusion = models.TextField(blank=True, db_default="", help_text="Why analyses leave it out.")
    # An entity that an undo removed keeps its row, notes and cases. A later import raises `added_in`.
    added_in = models.PositiveIntegerField(default=0)
    removed_in = models.PositiveIntegerField(null=True)
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="merged", db_index=False)

    objects = EntityQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "entities"
        constraints = [models.UniqueConstraint(fields=["portfolio", "key"], name="one_entity_per_key")]
        indexes = [
            models.Index(fields=["portfolio", "added_in"], name="entity_added"),
            models.Index(
                fields=["portfolio", "removed_in"],
                name="entity_removed",
                condition=Q(removed_in__isnull=False),
            ),
            models.Index(
                fields=["merged_into"], name="entity_merged", condition=Q(merged_into__isnull=False)
            ),
        ]

    def __str__(self) -> str:
        return self.name or self.key

    def get_absolute_url(self) -> str:
        return reverse("risk:entity", args=[self.merged_into_id or self.pk])

    def with_merged(self) -> list[int]:
        """Its id and those of the entities merged into it, which keep their signed work."""
        return [self.pk, *self.merged.values_list("pk", flat=True)]


class ObservationQuerySet(MemberQuerySet["Observation"]):
    def published(self, version: int | None = None) -> Self:
        """The observations as they stood in a version, by default each portfolio's latest."""
        current = F("portfolio__version") if version is None else version
        return self.filter(Q(replaced_in=None) | Q(replaced_in__gt=current), _added_by(current))

    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user).published()


class Observation(models.Model):
    """One entity's values for one period. A change adds a row and sets `replaced_in` on the old one."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="observations", db_index=False)
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="observations", db_index=False)
    period_end = models.DateField(null=True)
    period_months = models.PositiveSmallIntegerField(default=0)
    period_label = models.TextField(blank=True)
    outcome = models.FloatField(null=True)
    loss = models.FloatField(null=True)
    figures = models.BinaryField(help_text="Little-endian float64 by column position; NaN is blank.")
    texts = models.TextField(blank=True, help_text="The items of a JSON array, by column position.")
    added_in = models.PositiveIntegerField()
    replaced_in = models.PositiveIntegerField(null=True)

    objects = ObservationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["entity", "period_end", "added_in"], name="one_observation")
        ]
        indexes = [
            models.Index(fields=["portfolio", "id"], name="observation_order"),
            models.Index(fields=["portfolio", "added_in", "id"], name="observation_added"),
            models.Index(
                fields=["portfolio", "replaced_in"],
                name="observation_replaced",
                condition=Q(replaced_in__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.entity} {self.period_label}".strip()


class CaseOutcome(models.Model):
    """An outcome that a reviewer recorded in a case. It never replaces an imported one."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="case_outcomes")
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="case_outcomes")
    period_end = models.DateField(null=True)
    outcome = models.BooleanField(null=True, help_text="Blank withdraws an earlier one.")
    added_in = models.PositiveIntegerField()

    objects = MemberQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Outcome of {self.entity}"


class EntityNoteQuerySet(MemberQuerySet["EntityNote"]):
    portfolio_path = "entity__portfolio"

    def with_authors(self) -> Self:
        return self.select_related("author")


class EntityNote(models.Model):
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="notes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField(max_length=10_000)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = EntityNoteQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Note on {self.entity}"

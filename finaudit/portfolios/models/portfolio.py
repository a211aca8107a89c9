"""A portfolio, its members and its versions."""

from functools import cached_property
from typing import Any, Self, TypeVar

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce
from django.urls import reverse

from finaudit.portfolios.data.schema import Schema

M = TypeVar("M", bound=models.Model)


class Role(models.IntegerChoices):
    """Ordered: each role may do all that the lower ones may."""

    VIEWER = 1
    AUDITOR = 2
    MANAGER = 3


class Concern(models.TextChoices):
    """What a ranking without outcomes looks for."""

    AUTOMATIC = "automatic", "Whatever suits the data"
    DISTRESS = "distress", "Financial distress"
    MISSTATEMENT = "misstatement", "Misstatement"
    UNUSUAL = "unusual", "Anything unusual"


class EntityKind(models.TextChoices):
    COMPANY = "company", "Companies"
    PERSON = "person", "People"
    LOAN = "loan", "Loans"
    OTHER = "other", "Other"


class MemberQuerySet(models.QuerySet[M]):
    """Rows that every member of their portfolio may see. Other apps subclass it for their models."""

    portfolio_path = "portfolio"

    def visible_to(self, user: Any) -> Self:
        own = Membership.objects.filter(user_id=user.pk or 0).values("portfolio_id")
        return self.filter(**{f"{self.portfolio_path}__in": own})


class PortfolioQuerySet(MemberQuerySet["Portfolio"]):
    portfolio_path = "pk"

    def lock(self, pk: int) -> "Portfolio":
        """The row as it is now, held until the transaction ends."""
        return self.select_for_update(no_key=True).get(pk=pk)


class Portfolio(models.Model):
    name = models.CharField(max_length=120)
    description = models.TextField(blank=True, max_length=2000)
    entity_kind = models.CharField(max_length=10, choices=EntityKind, default=EntityKind.COMPANY)
    concern = models.CharField(max_length=12, choices=Concern, default=Concern.AUTOMATIC)
    generated = models.BooleanField(default=False, help_text="The data is made up, for demonstration.")
    created_at = models.DateTimeField(auto_now_add=True)
    archived_at = models.DateTimeField(null=True, help_text="From then on it is read-only.")

    # Written only when a version is published. Save other changes with `update_fields`.
    version = models.PositiveIntegerField(default=0)
    changed_at = models.DateTimeField(null=True)
    currency = models.CharField(max_length=3, blank=True)
    unit = models.FloatField(null=True)
    entity_count = models.PositiveIntegerField(default=0)
    observation_count = models.PositiveIntegerField(default=0)
    outcome_count = models.PositiveIntegerField(default=0)

    # The lease of the one writer that is preparing the next version.
    writer = models.CharField(max_length=80, blank=True)
    writer_seen_at = models.DateTimeField(null=True)

    objects = PortfolioQuerySet.as_manager()

    # The role of the user who asked for the page, set by `access.get_portfolio`.
    role: Role = Role.VIEWER

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("portfolios:open", args=[self.pk])

    @property
    def can_edit(self) -> bool:
        return self.is_audited_by_user and not self.archived_at

    @property
    def can_manage(self) -> bool:
        return self.is_managed_by_user and not self.archived_at

    @property
    def is_audited_by_user(self) -> bool:
        return self.role >= Role.AUDITOR

    @property
    def is_managed_by_user(self) -> bool:
        return self.role >= Role.MANAGER

    @property
    def schema(self) -> Schema:
        return self.schema_at(self.version)

    def schema_at(self, version: int) -> Schema:
        if version not in self._schemas:
            same = Cast(KT("schema__same_as"), models.PositiveIntegerField())
            holder = self.versions.filter(number=version).values(holder=Coalesce(same, "number"))
            self._schemas[version] = self.schema_of(self.versions.get(number__in=holder))
        return self._schemas[version]

    def schema_of(self, version: "Version") -> Schema:
        same = version.schema.get("same_as")
        return self.schema_at(same) if same else Schema.from_json(version.schema)

    @cached_property
    def _schemas(self) -> dict[int, Schema]:
        return {0: Schema()}


class Membership(models.Model):
    portfolio = models.ForeignKey(Portfolio, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    objects = MemberQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "portfolio"], name="one_membership"),
            models.CheckConstraint(condition=Q(role__in=Role.values), name="membership_role_known"),
        ]

    def __str__(self) -> str:
        return f"{self.user} ({self.get_role_display()})"


class Version(models.Model):
    """One published change of a portfolio's data: who made it, why, and the schema that it left.

    Read that by `Portfolio.schema_at`: an unchanged one only names the version that holds it.
    """

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    summary = models.TextField()
    schema = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    objects = MemberQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["portfolio", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"Version {self.number}"

"""Segmentations, and the peer groups that outlive them.

A job stores everything that the pages show, so no page reads more than a few hundred rows, or a map's worth.
"""

from functools import cached_property
from typing import Any, Self

import orjson
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from clustering.figure import Figure
from clustering.settings import NOISE, ClusterMethod, MapProjection, Settings, Structure
from finaudit.portfolios.models import Entity, MemberQuerySet, Portfolio

METHODS = {
    ClusterMethod.KMEANS: "k-means",
    ClusterMethod.HIERARCHICAL: "Hierarchical",
    ClusterMethod.DBSCAN: "DBSCAN",
    ClusterMethod.SOM: "Self-organising map",
}
PROJECTIONS = {MapProjection.PCA: "PCA", MapProjection.TSNE: "t-SNE", MapProjection.UMAP: "UMAP"}


class PeerBasis(models.TextChoices):
    """Who counts as an entity's peers."""

    GROUP = "group", "Peer group"
    INDUSTRY = "industry", "Industry"
    PORTFOLIO = "portfolio", "Whole portfolio"


class SegmentationQuerySet(MemberQuerySet["Segmentation"]):
    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user).active()

    def active(self) -> Self:
        """Without the long fields, which load when they are read."""
        return self.filter(state=Segmentation.State.ACTIVE).defer("diagnostics", "findings_json")

    def active_in(self, portfolio: Portfolio) -> "Segmentation | None":
        return self.active().filter(portfolio=portfolio).first()


class Segmentation(models.Model):
    class State(models.TextChoices):
        BUILDING = "building"
        ACTIVE = "active"
        REPLACED = "replaced"

    portfolio = models.ForeignKey(Portfolio, models.CASCADE, related_name="segmentations")
    state = models.CharField(max_length=8, choices=State, default=State.BUILDING)
    version = models.PositiveIntegerField(help_text="The version of the portfolio's data that it read.")
    snapshot_sha256 = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    method = models.CharField(max_length=12, choices=[(str(key), text) for key, text in METHODS.items()])
    requested_k = models.PositiveSmallIntegerField(null=True)
    columns = models.JSONField(default=list, help_text="The user's choice; empty for the default.")
    projection = models.CharField(max_length=4, choices=[(str(k), text) for k, text in PROJECTIONS.items()])

    k = models.PositiveSmallIntegerField()
    suggested_k = models.PositiveSmallIntegerField()
    stability = models.FloatField(null=True)
    structure = models.CharField(max_length=10)
    entity_count = models.PositiveIntegerField()
    row_count = models.PositiveIntegerField()
    moved_count = models.PositiveIntegerField()
    misfit_count = models.PositiveIntegerField()
    has_industries = models.BooleanField()
    has_outcomes = models.BooleanField()
    outdated = models.BooleanField(
        default=False, help_text="Formed by a release whose profiles used means and left out categories."
    )
    layout = models.JSONField(help_text="The figures in the order of Placement.values, and those used.")
    diagnostics = models.JSONField(help_text="The curves of k, the dendrogram and the map's loadings.")
    # Text, so that the API can pass on thousands of them without the database or Python parsing any.
    findings_json = models.TextField(help_text="Members that do not fit, and the check of industries.")

    objects = SegmentationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["portfolio"], condition=Q(state="active"), name="one_active_segmentation"
            )
        ]

    def __str__(self) -> str:
        return f"Segmentation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("peers:overview", args=[self.portfolio_id])

    @property
    def settings(self) -> Settings:
        return Settings(ClusterMethod(self.method), self.requested_k, tuple(self.columns))

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return {each["name"]: Figure(**each) for each in self.layout["figures"]}

    @property
    def findings(self) -> dict[str, Any]:
        return orjson.loads(self.findings_json)

    @property
    def has_periods(self) -> bool:
        """Whether any entity has observations of several."""
        return self.row_count > self.entity_count

    @property
    def verdict(self) -> str:
        return self.settings.verdict(Structure(self.structure), self.suggested_k)

    @property
    def stability_in_words(self) -> str:
        """What came of forming the groups afresh on resamples; empty for one group."""
        if self.stability is None:
            return ""
        how = (
            "much the same"
            if self.stability >= 0.8
            else "partly the same"
            if self.stability >= 0.5
            else "other"
        )
        return f"Samples of the data give {how} groups."

    def members(self, group: "PeerGroup | None" = None) -> "models.QuerySet[Placement]":
        """Each entity's latest placement, in one group or in all."""
        members = self.placements.filter(latest=True).select_related("entity").order_by("row")
        return members.filter(number=group.number) if group else members

    def movers(self) -> "models.QuerySet[Placement]":
        """The entities that were members of another group before this segmentation."""
        return self.placements.filter(moved_from__isnull=False).select_related("entity").order_by("row")

    def group_names(self) -> dict[int, str]:
        """Number to name, for every group that the portfolio has had."""
        return dict(PeerGroup.objects.filter(portfolio=self.portfolio_id).values_list("number", "name"))


class PeerGroup(models.Model):
    """A group's identity, name and notes. It is kept when a later segmentation no longer has the group."""

    portfolio = models.ForeignKey(Portfolio, models.CASCADE, related_name="peer_groups", db_index=False)
    number = models.PositiveIntegerField()
    name = models.TextField()
    notes = models.TextField(blank=True)
    revision = models.PositiveIntegerField(default=0, help_text="How often auditors have edited it.")
    edited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    memories = models.JSONField(
        default=list, help_text="If auditors have edited it, a sample of its rows under each recent setting."
    )

    objects = MemberQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["portfolio", "number"], name="one_group_per_number")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("peers:group", args=[self.portfolio_id, self.pk])

    @property
    def is_noise(self) -> bool:
        return self.number == NOISE


class SegmentedQuerySet(MemberQuerySet[Any]):
    portfolio_path = "segmentation__portfolio"

    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user).filter(segmentation__state=Segmentation.State.ACTIVE)


class Profile(models.Model):
    """A peer group as one segmentation found it."""

    segmentation = models.ForeignKey(Segmentation, models.CASCADE, related_name="profiles")
    group = models.ForeignKey(PeerGroup, models.CASCADE, related_name="profiles")
    description = models.TextField(help_text="The name generated from what sets it apart now.")
    size = models.PositiveIntegerField()
    high_risk = models.PositiveIntegerField(null=True, help_text="Members in the active run's high band.")
    outcomes = models.TextField(blank=True, help_text="Its known outcomes, over all periods, in words.")
    traits = models.JSONField()
    categories = models.JSONField(default=list, help_text="The share of each level, here and in all groups.")
    typical = models.JSONField(help_text="Entity ids.")
    industries = models.JSONField()

    objects = SegmentedQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.description

    @property
    def high_risk_share(self) -> float | None:
        return self.high_risk / self.size if self.size and self.high_risk is not None else None


class Placement(models.Model):
    """Where one observation lies. An entity is a member of the group of its `latest` placement."""

    segmentation = models.ForeignKey(Segmentation, models.CASCADE, related_name="placements", db_index=False)
    row = models.PositiveIntegerField()
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="placements", db_index=False)
    period_end = models.DateField(null=True)
    period_label = models.TextField(blank=True)
    period = models.TextField(blank=True, help_text="The calendar period in which it is compared.")
    latest = models.BooleanField()
    number = models.PositiveIntegerField(help_text="The number of its peer group.")
    moved_from = models.PositiveIntegerField(null=True)
    industry = models.TextField(blank=True)
    outcome = models.TextField(blank=True)
    x = models.FloatField()
    y = models.FloatField()
    on_map = models.BooleanField()
    on_outcome_map = models.BooleanField(
        help_text="In the sample of latest observations with a known outcome."
    )
    values = models.BinaryField(help_text="Little-endian float64, one per figure; NaN is blank.")
    neighbours = models.BinaryField(help_text="Little-endian int32 rows, nearest first; -1 is none.")

    objects = SegmentedQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["segmentation", "row"], name="one_placement")]
        indexes = [
            models.Index(fields=["entity", "segmentation"], name="placement_entity"),
            models.Index(
                fields=["segmentation", "number", "row"], condition=Q(latest=True), name="placement_member"
            ),
            models.Index(
                fields=["segmentation", "row"], condition=Q(moved_from__isnull=False), name="placement_moved"
            ),
            models.Index(fields=["segmentation"], condition=Q(on_map=True), name="placement_on_map"),
            models.Index(fields=["segmentation"], condition=Q(on_outcome_map=True), name="placement_judged"),
        ]

    def __str__(self) -> str:
        return f"{self.entity} {self.period_label}".strip()


class Cohort(models.Model):
    """The spread of every figure among the entities of one period and one group or industry."""

    segmentation = models.ForeignKey(Segmentation, models.CASCADE, related_name="cohorts", db_index=False)
    period = models.TextField(blank=True)
    basis = models.CharField(max_length=9, choices=PeerBasis)
    key = models.TextField()
    size = models.PositiveIntegerField()
    spreads = models.BinaryField(help_text="As `packing.pack_spreads` writes them.")

    objects = SegmentedQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["segmentation", "period", "basis", "key"], name="one_cohort")
        ]

    def __str__(self) -> str:
        return f"{self.key} {self.period}".strip()

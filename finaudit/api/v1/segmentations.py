from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers as s
from rest_framework.exceptions import NotFound

from clustering.settings import ClusterMethod, MapProjection
from finaudit.api.operations import Call, listing, operation
from finaudit.api.paging import Listing
from finaudit.api.shapes import StoredDocument, choice, gives, takes, whole
from finaudit.api.v1.jobs import Started
from finaudit.jobs.models import Job
from finaudit.peers import services
from finaudit.peers.comparison import PeerComparison, compare
from finaudit.peers.models import PeerBasis, PeerGroup, Placement, Profile, Segmentation
from finaudit.portfolios.models import Entity, Portfolio

_FIELDS = "id portfolio method k suggested_k stability structure entity_count snapshot_sha256 created_at"
Listed = gives("ListedSegmentation", Segmentation, _FIELDS)
Shown = gives(
    "Segmentation",
    Segmentation,
    f"{_FIELDS} columns projection outdated",
    verdict=s.CharField(help_text="What `structure` says of these groups, in words."),
    findings=StoredDocument(
        source="findings_json",
        help_text="The `misfits`, and the `lookalikes` under `industries`. Each names its member's `row`.",
    ),
)
Request = takes(
    "SegmentationSettings",
    method=choice(ClusterMethod),
    k=whole(required=False, help_text="The number of peer groups. By default the data decide."),
    columns=s.ListField(child=s.CharField(), required=False),
    projection=choice(MapProjection),
)
Group = gives("PeerGroup", PeerGroup, "id number name notes revision")
Profiled = gives(
    "Profile", Profile, "description size high_risk outcomes traits categories typical", group=Group()
)
GroupEdit = takes("GroupEdit", name=s.CharField(), notes=s.CharField(allow_blank=True), revision=whole())
Placed = gives(
    "Placement",
    Placement,
    "row entity period_end moved_from x y",
    key=s.CharField(source="entity.key"),
    group_number=s.IntegerField(source="number"),
)
Standing = gives(
    "Standing",
    figure=s.CharField(source="figure.label"),
    peers=s.IntegerField(help_text="How many have this figure. The entity itself is never one."),
    **{name: s.FloatField(allow_null=True) for name in ("value", "percentile", "median", "low", "high")},
)
Neighbour = gives("Neighbour", Placement, "entity period_end outcome", key=s.CharField(source="entity.key"))
Compared = gives(
    "Comparison",
    group=Group(),
    basis=s.CharField(help_text="Unless one is asked for, the narrowest that gives ten peers."),
    peers=s.CharField(source="peers_name"),
    peer_count=s.IntegerField(),
    period=s.CharField(source="placement.period_label"),
    standings=Standing(many=True),
    neighbours=Neighbour(many=True),
)


@listing("portfolios/{portfolio}/segmentations/", Listed, "created_at")
def list_segmentations(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    """Only the active one is kept."""
    return call.visible("segmentation").defer("layout")


@operation("POST portfolios/{portfolio}/segmentations/", Started, Request, status=202)
def segment(call: Call, portfolio: Portfolio) -> Job:
    return services.request_segmentation(user=call.user, portfolio=portfolio, **call.data)


@operation("GET segmentations/{segmentation}/", Shown)
def get_segmentation(call: Call, segmentation: Segmentation) -> Segmentation:
    return segmentation


@listing("segmentations/{segmentation}/peer-groups/", Profiled)
def list_peer_groups(call: Call, segmentation: Segmentation) -> QuerySet[Any]:
    return segmentation.profiles.select_related("group")


@listing("segmentations/{segmentation}/members/", Placed, group_number=whole(required=False, source="number"))
def list_peer_group_members(call: Call, segmentation: Segmentation) -> Listing:
    """Each entity's latest place."""
    return Listing(segmentation.members().filter(**call.query), "row")


@operation("PUT peer-groups/{group}/", Group, GroupEdit)
def edit_peer_group(call: Call, group: PeerGroup) -> PeerGroup:
    return services.edit_group(user=call.user, group=group, **call.data)


@operation(
    "GET entities/{entity}/peers/",
    Compared,
    query={"period_end": s.DateField(required=False), "basis": choice(PeerBasis)},
)
def compare_with_peers(call: Call, entity: Entity) -> PeerComparison:
    """The entity's figures and ratios against its peers', and the entities most like it."""
    if (comparison := compare(entity, **call.query)) is None:
        raise NotFound(
            "This entity is in no peer group for that period. It may be excluded, or not grouped yet."
        )
    return comparison
